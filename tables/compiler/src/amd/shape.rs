//! A shape: all of a form but its opcode. `tables/src/amd.rs` documents each field.

use super::vocabulary::{Set, Type};
use super::{Field, Format};

#[derive(Clone, Default)]
pub struct Shape {
    pub format: Format,
    pub paired: Option<Format>,
    pub length: u32,
    pub encoding: u16,
    pub select_mask: u128,
    pub usual: u128,
    pub reserved: u128,
    pub ignored: u128,
    pub slots: Vec<Slot>,
    pub modifiers: Vec<Modifier>,
    pub rules: Vec<String>,
    pub needs: u16,
    pub lacks: u16,
    pub scalar_limit: u8,
    pub implicit_read: Option<u16>,
    pub flow: Option<String>,
    /// The suffix, and whether it shows.
    pub suffix: Option<(String, bool)>,
    pub usage: Usage,
}

impl Shape {
    pub fn is_extended(&self) -> bool {
        self.length > self.format.length
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Form,
    SecondHalf,
    Spelling,
}

#[derive(Clone, Default)]
pub struct Slot {
    pub role: String,
    pub field: Field,
    pub codec: Codec,
    pub ty: Type,
    pub set: Set,
    pub base: u32,
    pub scale: u32,
    pub width: Option<String>,
    /// NEG, ABS, SEXT and HIGH.
    pub flag_bits: [Option<u32>; 4],
    pub traits: Vec<&'static str>,
}

#[derive(Clone, Default)]
pub enum Codec {
    #[default]
    Code,
    HalfCode,
    Opposite,
    Enabled(u32),
    Addresses(Field),
    Immediate(Immediate),
}

#[derive(Clone)]
pub struct Immediate {
    pub style: String,
    pub sign: String,
    pub legal: u32,
}

#[derive(Clone)]
pub struct Modifier {
    pub number: u16,
    pub field: Field,
    pub format: Immediate,
    pub default: u32,
    pub fixed: bool,
    pub required: bool,
    pub always: bool,
    pub policy: bool,
}
