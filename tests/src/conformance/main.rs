//! Compares gpuisa with the vendors' tools, and fails on any difference outside a documented class.

mod amd_hazards;
mod amd_sweep;
mod containers;
mod cubins;
mod descriptors;
mod grown_amd;
mod grown_dwarf;
mod grown_sass;
mod hazards_sass;
mod inspect;
mod libclc;
mod limits;
mod listings;
mod lit;
mod loadable;
mod manual;
mod objects;
mod patched;
mod pins;
mod reference;
mod report;
mod resources;
mod sass;
mod symbolic;
mod tally;
mod vectors;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use gpuisa::Target;

use pins::Pins;
use tally::Tally;

const PINNED_SEED: u64 = 1;

type Check = fn(&Options) -> Result<Vec<Tally>>;

const CHECKS: &[(&str, Check)] = &[
    ("amd-core", vectors::amd_core),
    ("amd-inspect", inspect::amd),
    ("amd-kernel", descriptors::check),
    ("amd-loadable", loadable::check),
    ("amd-manual", manual::check),
    ("amd-resources", resources::check),
    ("amd-symbolic", symbolic::check),
    ("amd-sweep", amd_sweep::check),
    ("amd-written", vectors::amd_written),
    ("containers", containers::check),
    ("cubins", cubins::check),
    ("grown-amd", grown_amd::check),
    ("grown-dwarf", grown_dwarf::check),
    ("grown-sass", grown_sass::check),
    ("hazards-sass", hazards_sass::check),
    ("libclc", libclc::check),
    ("hazards-amd", amd_hazards::check),
    ("hazards-amd-pairs", amd_hazards::pairs),
    ("limits", limits::check),
    ("listings", listings::check),
    ("lit", lit::check),
    ("noise", listings::noise),
    ("objects", objects::check),
    ("patched", patched::check),
    ("reference", reference::check),
    ("sass-control", sass::control),
    ("sass-core", vectors::sass_core),
    ("sass-inspect", inspect::sass),
    ("sass-kernels", sass::kernels),
    ("sass-libraries", sass::libraries),
    ("sass-live", sass::live),
    ("sass-sweep", sass::sweep),
];

/// Compares gpuisa with llvm-mc, llvm-objdump and nvdisasm, which it installs if need be
#[derive(Parser)]
struct Options {
    /// The folder that holds vectors/
    shared: PathBuf,
    /// Try fewer cases in the sweeps
    #[arg(long)]
    quick: bool,
    /// In the AMD sweep, take one form in N, and one in N of the million random words. In
    /// grown-amd and grown-sass, show the vendors' tools one code object in N
    #[arg(long, value_name = "N", conflicts_with = "quick")]
    stride: Option<NonZeroUsize>,
    /// Run this check alone; may be repeated
    #[arg(long, value_parser = PossibleValuesParser::new(CHECKS.iter().map(|(name, _)| name)))]
    only: Vec<String>,
    /// Check this chip alone; may be repeated
    #[arg(long)]
    target: Vec<Target>,
    /// Another seed draws other words for the sweeps and the noise
    #[arg(long, default_value_t = PINNED_SEED)]
    seed: u64,
    /// Pin the counts of the classes that this run finds, in tests/classes
    #[arg(long, conflicts_with_all = ["stride", "seed"])]
    pin: bool,
    /// Write every difference to FILE, those in classes too
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
}

impl Options {
    /// Whether the checks are to cover this chip.
    fn wants(&self, target: Target) -> bool {
        self.target.is_empty() || self.target.iter().any(|wanted| wanted.name() == target.name())
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut tallies = Vec::new();
    for (name, check) in CHECKS {
        if options.only.is_empty() || options.only.iter().any(|only| only == name) {
            eprintln!("checking {name}");
            tallies.extend(check(&options).with_context(|| format!("cannot check {name}"))?);
        }
    }
    let pins = Pins::read(options.quick)?;
    if options.pin {
        pins.update(&tallies)?;
    } else if options.stride.is_none() && options.seed == PINNED_SEED {
        tallies.iter_mut().for_each(|tally| pins.check(tally));
    }
    report::print(&tallies);
    if let Some(path) = &options.dump {
        fs::write(path, report::every_difference(&tallies))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(if tallies.iter().all(Tally::passed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
