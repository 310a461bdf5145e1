//! Const lookup tables for `gpuisa`, compiled from `spec/` by the build script.
//!
//! Internal: any item here can change in any release.

#![no_std]
#![forbid(unsafe_code)]

pub mod amd;
pub mod cubin;
#[cfg(feature = "fast")]
pub mod fast;
pub mod names;
pub mod reference;
pub mod sass;
mod sets;
pub mod symbols;

pub use sets::{members, picked};

/// The low byte of an operand, which says what its payload means.
pub mod tag {
    include!(concat!(env!("OUT_DIR"), "/tag.rs"));
}

/// The most operands that an instruction of a built-in family has.
#[allow(clippy::absurd_extreme_comparisons, reason = "a build may lack a vendor")]
pub const MOST_OPERANDS: usize =
    if sass::MOST_OPERANDS > amd::MOST_OPERANDS { sass::MOST_OPERANDS } else { amd::MOST_OPERANDS };

/// One processor. Its instruction set and its names have arrays of their own, so that firmware links only
/// what it asks for.
pub struct Chip {
    /// Its number in an ELF header's flags.
    pub elf_number: u8,
    /// Bits of [`feature`].
    pub features: u16,
}

include!(concat!(env!("OUT_DIR"), "/shared.rs"));
