//! `gpuisa targets`

use std::io::Write;

use anyhow::Result;
use gpuisa::{Target, Vendor, WaveSize};

use crate::output;

pub fn run() -> Result<()> {
    let mut targets = Vec::from_iter(Target::all());
    targets.sort_by_key(|&target| (target.vendor() != Vendor::Amd, age(target), target.name()));
    output::to_stdout(|out| {
        for target in targets {
            let vendor = if target.vendor() == Vendor::Amd { "AMD" } else { "NVIDIA" };
            let sizes = [(WaveSize::Wave32, "wave32"), (WaveSize::Wave64, "wave64")];
            let sizes = sizes.iter().filter(|(size, _)| target.with_wave_size(*size).is_ok());
            let sizes = sizes.map(|(_, name)| *name).collect::<Vec<_>>().join(",");
            let aliases = target.aliases().join(",");
            let row = format!("{:17}{vendor:8}{sizes:15}{aliases}", target.name());
            writeln!(out, "{}", row.trim_end())?;
        }
        Ok(())
    })
}

/// The number in its name, which is hexadecimal for `gfx90a`. Generic targets come last.
fn age(target: Target) -> u32 {
    let name = target.name();
    let digits = name
        .strip_prefix("gfx")
        .unwrap_or_else(|| name.trim_matches(|it: char| !it.is_ascii_digit()));
    u32::from_str_radix(digits, 16).unwrap_or(u32::MAX)
}
