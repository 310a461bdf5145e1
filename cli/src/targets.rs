//! `gpuisa targets`

use std::io::Write;

use anyhow::Result;
use gpuisa::{Target, Vendor, WaveSize};

use crate::output;

pub fn run() -> Result<()> {
    output::to_stdout(|out| {
        for target in Target::all() {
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
