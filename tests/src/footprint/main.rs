//! Measures the flash, static RAM and stack that each family takes on a Cortex-M4.

mod image;
mod stack;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Parser;
use gpuisa_probe::tools;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::source::Sources;
use rayon::prelude::*;

use image::Image;

const KIB: u64 = 1024;
/// All SASS architectures have the same code, and this one has the most tables.
const LARGEST_SASS: &str = "sm_90";

/// Builds each family alone for a Cortex-M4, and fails if one is past its limits
#[derive(Parser)]
struct Options {
    /// Measure this Cargo feature alone; may be repeated
    #[arg(long)]
    family: Vec<String>,
    /// Of SASS, measure only the largest architecture, which alone is also measured with text.
    /// Leave out the builds that have no limit
    #[arg(long)]
    quick: bool,
    /// Also list the largest symbols, and each verb's deepest chain of calls
    #[arg(long)]
    explain: bool,
}

/// One build.
struct Case {
    family: String,
    is_amd: bool,
    /// The Cargo feature beside that of the family, if any.
    option: &'static str,
}

impl Case {
    fn flash_limit(&self) -> Option<u64> {
        match (self.is_amd, self.option) {
            (true, "") => Some(56 * KIB),
            (true, "text") => Some(160 * KIB),
            (false, "") => Some(80 * KIB),
            _ => None,
        }
    }

    fn stack_limit(&self) -> Option<u64> {
        match (self.is_amd, self.option) {
            (true, "") => Some(1008),
            (true, "text") => Some(2048),
            (false, "") => Some(1168),
            (false, "text") => Some(2864),
            // Room for two trackers, since making one takes a copy.
            (_, "hazard") => Some(12 * KIB),
            _ => None,
        }
    }
}

fn cases(options: &Options) -> Result<Vec<Case>> {
    let spec = Shared::parse(Sources::read(&tools::workspace().join("tables/spec"))?)?;
    let mut cases = Vec::<Case>::new();
    for isa in spec.targets.isas {
        let is_wanted = options.family.is_empty() || options.family.contains(&isa.family);
        if is_wanted && cases.iter().all(|case| case.family != isa.family) {
            let is_amd = isa.vendor == "amd";
            cases.extend(["", "text", "hazard"].map(|option| Case {
                family: isa.family.clone(),
                is_amd,
                option,
            }));
        }
    }
    cases.retain(|case| {
        case.is_amd || case.family == LARGEST_SASS || !options.quick && case.option.is_empty()
    });
    cases.retain(|case| !options.quick || case.flash_limit().or(case.stack_limit()).is_some());
    ensure!(!cases.is_empty(), "no family has this name");
    Ok(cases)
}

/// Prints a row of the table, and gives its figures that are over their limits.
fn measure(case: &Case, folder: &Path, explain: bool) -> Result<Vec<String>> {
    let image = Image::build(&case.family, case.option, folder)?;
    let (sizes, chains) = (image.sizes()?, stack::deepest_chains(&image.disassembly()?)?);
    let stack = chains.iter().map(stack::Chain::bytes).max().unwrap_or(0);
    let figures = [
        ("flash", sizes.flash(), case.flash_limit()),
        ("RAM", sizes.ram, Some(0)),
        ("stack", stack, case.stack_limit()),
    ];
    let missed =
        figures.into_iter().filter(|&(_, size, limit)| limit.is_some_and(|limit| size > limit));
    let verdict: String = missed.clone().map(|(what, ..)| format!("  {what} MISSED")).collect();
    let limit = |limit: Option<u64>| limit.map_or("-".into(), |limit| limit.to_string());
    let mut report = format!(
        "{:10}{:7}{:8}{:8}{:8}{:>8}{:5}{stack:7}{:>7}{verdict}",
        case.family,
        case.option,
        sizes.code,
        sizes.constants,
        sizes.flash(),
        limit(case.flash_limit()),
        sizes.ram,
        limit(case.stack_limit()),
    );
    if explain {
        report.extend(image.largest_symbols()?.iter().map(|symbol| format!("\n    {symbol}")));
        report.extend(chains.iter().map(|chain| format!("\n    {chain}")));
    }
    println!("{report}");
    let build = format!("{} {}", case.family, case.option);
    Ok(missed.map(|(what, ..)| format!("{build} {what}")).collect())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let cases = cases(&options)?;
    tools::rust_target(image::TRIPLE)?;
    println!("family    option     code  tables   flash   limit  RAM  stack  limit");
    // Cargo locks its folder, so each line of work has its own. The second must build the spec's compiler again.
    let folders = if options.quick { &["target"][..] } else { &["target", "target/footprint"] };
    let halves = cases.par_chunks(cases.len().div_ceil(folders.len())).zip(folders);
    let halves = halves.map(|(cases, folder)| {
        let folder = tools::workspace().join(folder);
        cases.iter().map(|case| measure(case, &folder, options.explain)).collect::<Result<Vec<_>>>()
    });
    let missed = halves.collect::<Result<Vec<_>>>()?.concat().concat();
    ensure!(missed.is_empty(), "past the limit: {}", missed.join(", "));
    Ok(())
}
