//! Const lookup tables for `gpuisa`, compiled from `spec/` by the build script.
//!
//! Internal: any item here can change in any release.

#![no_std]
#![forbid(unsafe_code)]

pub mod amd;
pub mod names;
pub mod sass;
pub mod symbols;

/// The tags of the operands that tables can name. `gpuisa` has the others.
pub mod tag {
    /// No operand.
    pub const OFF: u8 = 0;
    /// An inline integer.
    pub const INLINE_INTEGER: u8 = 1;
    /// An inline float.
    pub const INLINE_FLOAT: u8 = 2;
    /// The literal.
    pub const LITERAL: u8 = 3;
    /// A register of file 0. The other files follow.
    pub const REGISTER: u8 = 0x20;

    /// A register of this file.
    pub const fn register(file: u8) -> u8 {
        REGISTER + file
    }
}

/// One processor. Its instruction set and its names have arrays of their own, so that firmware links only
/// what it asks for.
pub struct Chip {
    /// Its number in an ELF header's flags.
    pub elf_number: u8,
    /// Bits of [`feature`].
    pub features: u16,
}

include!(concat!(env!("OUT_DIR"), "/shared.rs"));
