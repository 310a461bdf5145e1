//! What only people read: meanings, examples and the names of fields. No library refers to it, so none links it.
//!
//! It is empty without the `text` feature.

/// The block of one SASS mnemonic.
pub struct Instruction {
    /// Its name.
    pub mnemonic: &'static str,
    /// The name of its file.
    pub family: &'static str,
    /// What it does.
    pub meaning: &'static str,
    /// What differs between its architectures.
    pub editions: &'static [Edition],
    /// The fields that it prints on any of them.
    pub fields: &'static [Field],
}

/// What a block says for some architectures.
pub struct Edition {
    /// Their names.
    pub architectures: &'static [&'static str],
    /// A line of text that assembles to it.
    pub example: &'static str,
    /// The name of its class of latency.
    pub latency: &'static str,
}

/// A SASS field whose values have spellings.
pub struct Field {
    /// What its block calls it.
    pub name: &'static str,
    /// Its bits.
    pub mask: u128,
    /// The spellings of its values, between spaces.
    pub values: &'static str,
    /// What it is for, unless its name says enough.
    pub note: &'static str,
}

/// One of the layouts that an AMD encoding has.
pub struct Layout {
    /// The instruction sets in which it does.
    pub isas: &'static [&'static str],
    /// The number of the encoding.
    pub encoding: u16,
    /// The manual's name for each field, and its bits.
    pub fields: &'static [(&'static str, u128)],
}

/// The number that the manuals give an AMD opcode.
pub struct Number {
    /// The library's number for it.
    pub opcode: u16,
    /// An index in [`AMD_TABLES`].
    pub table: u8,
    /// Its number in that table.
    pub number: u16,
    /// A bit for each of [`ISAS`] that has it there.
    pub isas: u64,
}

include!(concat!(env!("OUT_DIR"), "/reference.rs"));
