//! Rechecks the facts in `tables/spec` by running the oracles, and reports each difference.

mod sass;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;

/// Rechecks one vendor's spec, and describes each fact on which the oracle disagrees.
type Recheck = fn() -> Result<Vec<String>>;

#[rustfmt::skip]
const VENDORS: &[(&str, Recheck)] = &[
    ("sass", sass::recheck),
];

/// Rechecks the ISA specs against llvm-mc and nvdisasm
#[derive(Parser)]
struct Options {
    /// Recheck this spec alone
    #[arg(value_parser = PossibleValuesParser::new(VENDORS.iter().map(|(name, _)| name)))]
    vendor: Option<String>,
}

fn main() -> Result<ExitCode> {
    let chosen = Options::parse().vendor;
    let mut status = ExitCode::SUCCESS;
    for (name, recheck) in VENDORS {
        if chosen.as_ref().is_some_and(|chosen| chosen != name) {
            continue;
        }
        let differences = recheck()?;
        for difference in &differences {
            println!("{name}: {difference}");
            status = ExitCode::FAILURE;
        }
        println!("{name}: {} differences from the oracle", differences.len());
    }
    Ok(status)
}
