//! A shape: all of a form but its opcode. `tables/src/amd` documents each field.

use std::cmp::Reverse;
use std::rc::Rc;

pub use super::vocabulary::Set;
use super::vocabulary::Type;
use super::{Field, Format};

#[derive(Clone, Default)]
pub struct Shape {
    pub format: Format,
    pub paired: Option<Format>,
    /// The name and the bits of each field of its layout.
    pub fields: Rc<[(String, u128)]>,
    pub length: u32,
    pub encoding: u16,
    pub select_mask: u128,
    pub blank: u128,
    pub reserved: u128,
    pub ignored: u128,
    pub slots: Vec<Slot>,
    pub modifiers: Vec<Modifier>,
    pub rules: Vec<String>,
    pub effects: Vec<String>,
    pub space: Option<String>,
    /// Whether it is missing in wave32, and in wave64.
    pub lacks_wave: [bool; 2],
    /// Holds the bits of the opcode that its format's field has no room for.
    pub op_high: Field,
    pub scalar_limit: u8,
    /// In VOPD, how many banks the VGPRs at each source position fall into, and otherwise zeros.
    pub banks: [u8; 3],
    pub implicit_scalar: Option<u16>,
    pub flow: Option<String>,
    /// The suffix, and whether it shows.
    pub suffix: Option<(String, bool)>,
    pub usage: Usage,
    pub is_alternative: bool,
}

impl Shape {
    pub fn is_extended(&self) -> bool {
        self.length > self.format.length
    }

    /// Orders a row's shapes: the shortest first, and among those the most specific.
    pub fn rank(&self) -> impl Ord + use<> {
        let set_bits = (self.blank & self.select_mask).count_ones();
        let specificity = Reverse(self.select_mask.count_ones());
        let is_last_resort = self.usage == Usage::Spelling && self.paired.is_some();
        let length = (is_last_resort, self.is_extended(), self.format.length);
        (length, self.is_alternative, specificity, set_bits)
    }

    /// Its word with opcode 0, all operands zero, and the default modifiers.
    pub fn blank_word(&self) -> u128 {
        let defaults = self.modifiers.iter().map(|modifier| modifier.field.place(modifier.default));
        defaults.fold(self.blank, |word, bits| word | bits)
    }

    /// Makes it the shape of those words alone that have `value` in `field`.
    pub fn select(&mut self, field: Field, value: u32) {
        self.select_mask |= field.mask();
        self.blank |= field.place(value);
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
    pub agpr_bit: Option<u32>,
    /// NEG, ABS, SEXT and HIGH.
    pub flag_bits: [Option<u32>; 4],
    pub traits: Vec<&'static str>,
}

impl Slot {
    pub fn is_result(&self) -> bool {
        self.traits.contains(&"RESULT")
    }

    /// Whether a code in its field can stand for the literal.
    pub fn may_call_for_literal(&self) -> bool {
        matches!(self.codec, Codec::Code | Codec::HalfCode)
            && self.field.width != 0
            && self.set.accepts.contains("literal")
    }
}

#[derive(Clone, Default)]
pub enum Codec {
    #[default]
    Code,
    HalfCode,
    Opposite,
    Enabled(u32),
    Addresses {
        start: u32,
        last: u32,
        count: u32,
    },
    Immediate(Immediate),
}

#[derive(Clone)]
pub struct Immediate {
    pub style: String,
    pub sign: String,
    /// The low bits that it may set and still validate, unless it may set all.
    pub legal: Option<u32>,
}

#[derive(Clone)]
pub struct Modifier {
    pub number: u16,
    pub field: Field,
    pub format: Immediate,
    pub default: u32,
    pub frozen: u32,
    pub fixed: bool,
    pub required: bool,
    pub always: bool,
    pub policy: bool,
}
