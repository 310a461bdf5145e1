//! Rechecks the facts in `tables/spec` by running the oracles, and reports each difference.

mod amd;
mod sass;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use gpuisa_probe::tools;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::source::Sources;

/// Rechecks one vendor's spec, and describes each fact on which the oracle disagrees.
type Recheck = fn(&Shared) -> Result<Vec<String>>;

#[rustfmt::skip]
const VENDORS: &[(&str, Recheck)] = &[
    ("amd", amd::recheck),
    ("sass", sass::recheck),
];

/// Rechecks the ISA specs against llvm-mc and nvdisasm
#[derive(Parser)]
struct Options {
    /// Recheck this spec alone
    #[arg(value_parser = PossibleValuesParser::new(VENDORS.iter().map(|(name, _)| name)))]
    vendor: Option<String>,
    /// Read the specs from this folder in place of tables/spec
    #[arg(long, value_name = "FOLDER")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    learning: sass::Options,
}

fn main() -> Result<ExitCode> {
    let Options { vendor: chosen, spec, learning } = Options::parse();
    let folder = spec.unwrap_or_else(|| tools::workspace().join("tables/spec"));
    let shared = Shared::parse(Sources::read(&folder)?)?;
    if let Some(architecture) = &learning.propose {
        print!("{}", sass::propose(&shared, architecture, &learning)?);
        return Ok(ExitCode::SUCCESS);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, recheck) in VENDORS {
        if chosen.as_ref().is_some_and(|chosen| chosen != name) {
            continue;
        }
        let differences = recheck(&shared)?;
        for difference in &differences {
            println!("{name}: {difference}");
            status = ExitCode::FAILURE;
        }
        println!("{name}: {} differences from the oracle", differences.len());
    }
    Ok(status)
}
