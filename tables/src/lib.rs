//! Const lookup tables for `gpuisa`, compiled from `spec/` by the build script.
//!
//! Internal: any item here can change in any release.

#![no_std]
#![forbid(unsafe_code)]

pub mod amd;
pub mod names;
pub mod sass;
pub mod symbols;

/// One processor.
pub struct Chip {
    /// The vendor's name for it.
    pub name: &'static str,
    /// Code names and other spellings.
    pub aliases: &'static [&'static str],
    /// Its instruction set.
    pub isa: Isa,
    /// Its number in an ELF header's flags.
    pub elf_number: u8,
    /// Bits of [`feature`].
    pub features: u16,
}

/// A chip's instruction set: `None` when its family's Cargo feature is off.
#[derive(Clone, Copy)]
pub enum Isa {
    /// GCN, RDNA or CDNA.
    Amd(Option<&'static amd::Isa>),
    /// NVIDIA.
    Sass(Option<&'static sass::Isa>),
}

include!(concat!(env!("OUT_DIR"), "/shared.rs"));
