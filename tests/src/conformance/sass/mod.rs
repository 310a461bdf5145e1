//! SASS against nvdisasm: on real code, and on random words.

mod control;
mod live;
mod real_code;
mod reassembling;
mod sweep;

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa::{Error, Target};
use gpuisa_probe::nvdisasm::Word;
use gpuisa_tests::chips;
use gpuisa_tests::dialect::Dialect;

pub use control::check as control;
pub use live::check as live;
pub use real_code::{kernels, libraries};
pub use sweep::check as sweep;

use crate::Options;
use reassembling::reassemble;

/// The architectures to check.
fn architectures(options: &Options) -> impl Iterator<Item = Target> {
    chips::architectures().filter(|&target| options.wants(target))
}

/// The same, of which a quick run takes one for each generation.
pub fn generations(options: &Options) -> impl Iterator<Item = Target> {
    const QUICK: [Target; 4] = [Target::SM_86, Target::SM_90, Target::SM_100, Target::SM_120];
    architectures(options)
        .filter(|target| !options.quick || !options.target.is_empty() || QUICK.contains(target))
}

/// Our vendor text for a word at `address`. nvdisasm refuses one that breaks a rule of the control bits, so
/// that counts too.
fn print(target: Target, word: &Word, address: u32) -> Result<String> {
    let instruction = gpuisa::decode(target, word)?;
    instruction
        .validate()
        .or_else(|error| if is_misaligned(&error) { Ok(()) } else { Err(error) })?;
    Dialect::new(target).print_at(&instruction, Style::Vendor, address.into())
}

/// The one rule that nvdisasm does not check. `validate` comes to it last.
fn is_misaligned(error: &Error) -> bool {
    error.to_string().contains("registers must be a multiple of")
}
