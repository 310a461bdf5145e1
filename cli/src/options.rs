//! The options that several commands share.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use gpuisa::Target;
use gpuisa::text::{Printer, Style};
use gpuisa_program::object::Options;
use gpuisa_program::source::{Listing, target_named};

use crate::failure::Failure;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Target")]
pub struct TargetOptions {
    /// The chip: gfx1100, tonga, sm_90a... An ELF file or a listing states its own
    #[arg(long, value_name = "T", value_parser = TargetName, hide_possible_values = true)]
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

/// Reads any spelling of a target, and gives shell completions each chip's own name.
#[derive(Clone)]
pub struct TargetName;

impl TypedValueParser for TargetName {
    type Value = Target;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Target, clap::Error> {
        target_named.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(Target::all().map(|target| target.name().into())))
    }
}

/// A number in decimal, or in hex after `0x`.
pub fn number(text: &str) -> Result<u64, String> {
    let parsed = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    parsed.map_err(|_| format!("`{text}` is not a number, such as 64 or 0x40"))
}

impl TargetOptions {
    /// What the library needs of them.
    pub fn library(&self) -> Result<Options, Failure> {
        self.target.map(|target| self.in_wave_size(target)).transpose().map(|_| self.unchecked())
    }

    fn unchecked(&self) -> Options {
        let mut options = Options::of(self.target);
        options.wave64 = self.wave64;
        options
    }

    /// The target, for input that does not state one.
    pub fn required(&self) -> Result<Target, Failure> {
        self.in_wave_size(self.target.ok_or_else(Failure::no_target)?)
    }

    /// `target` in the wave size that the command line asks for.
    pub fn in_wave_size(&self, target: Target) -> Result<Target, Failure> {
        self.unchecked()
            .in_wave_size(target)
            .map_err(|error| Failure::Usage(format!("--wave64: {error}")))
    }

    pub fn listing(&self, style: Style) -> Listing {
        let mut listing = Listing::default();
        (listing.style, listing.true16) =
            (style, (self.true16 || self.no_true16).then_some(self.true16));
        listing
    }

    pub fn printer(&self, style: Style) -> Printer<'static> {
        self.listing(style).printer()
    }
}
