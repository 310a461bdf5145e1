//! The options that several commands share.

use gpuisa::text::{Printer, Style};
use gpuisa::{Target, WaveSize};

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetOptions {
    /// The chip: gfx1100, tonga, sm_90a... An ELF file or a listing states its own
    #[arg(long, value_name = "T", value_parser = target_named)]
    pub target: Option<Target>,
    /// Take waves to have 64 lanes, where the input does not say
    #[arg(long)]
    pub wave64: bool,
    /// Print low halves as v1.l. Both spellings always parse
    #[arg(long, overrides_with = "no_true16")]
    true16: bool,
    /// Print low halves as v1
    #[arg(long)]
    no_true16: bool,
}

/// The target of this name, or a message that tells how to find the right name.
pub fn target_named(name: &str) -> Result<Target, String> {
    Target::from_name(name).map_err(|error| format!("{error}; `gpuisa targets` lists them"))
}

impl TargetOptions {
    /// The target, for input that does not state one.
    pub fn required(&self) -> Result<Target, Failure> {
        self.in_wave_size(self.target.ok_or_else(Failure::no_target)?)
    }

    /// `target` in the wave size that the command line asks for.
    pub fn in_wave_size(&self, target: Target) -> Result<Target, Failure> {
        let size = if self.wave64 { WaveSize::Wave64 } else { target.wave_size() };
        target.with_wave_size(size).map_err(|error| Failure::Usage(format!("--wave64: {error}")))
    }

    pub fn printer(&self, style: Style) -> Printer<'static> {
        match self.true16 || self.no_true16 {
            true => Printer::new(style).true16(self.true16),
            false => Printer::new(style),
        }
    }
}
