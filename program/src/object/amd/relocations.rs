//! The kinds of relocation that AMD's files have.

use crate::model::{BitField, Half, RelocationField};

/// One of the `R_AMDGPU_` numbers that this file knows.
#[derive(Clone, Copy, PartialEq)]
pub struct RelocationKind(&'static Row);

#[derive(PartialEq)]
struct Row {
    number: u32,
    /// What follows the symbol's name in text.
    suffix: &'static str,
    size: usize,
    half: Half,
    value: Filled,
}

#[derive(PartialEq)]
enum Filled {
    Address,
    Distance,
    /// The distance to the entry of the global offset table that has the address.
    EntryDistance,
    /// A branch's distance, in words.
    Branch,
}

const fn row(number: u32, suffix: &'static str, size: usize, half: Half, value: Filled) -> Row {
    Row { number, suffix, size, half, value }
}

static ROWS: [Row; 13] = [
    row(4, "", 4, Half::Whole, Filled::Distance),
    row(5, "@rel64", 8, Half::Whole, Filled::Distance),
    row(10, "@rel32@lo", 4, Half::Low, Filled::Distance),
    row(11, "@rel32@hi", 4, Half::High, Filled::Distance),
    row(1, "@abs32@lo", 4, Half::Low, Filled::Address),
    row(2, "@abs32@hi", 4, Half::High, Filled::Address),
    row(3, "@abs64", 8, Half::Whole, Filled::Address),
    row(6, "@abs32", 4, Half::Whole, Filled::Address),
    row(7, "@gotpcrel", 4, Half::Whole, Filled::EntryDistance),
    row(8, "@gotpcrel32@lo", 4, Half::Low, Filled::EntryDistance),
    row(9, "@gotpcrel32@hi", 4, Half::High, Filled::EntryDistance),
    row(RelocationKind::LOAD_ADDRESS, "", 8, Half::Whole, Filled::Address),
    row(14, "", 2, Half::Whole, Filled::Branch),
];

impl RelocationKind {
    /// `R_AMDGPU_RELATIVE64`, whose addend is an address of the linked file.
    pub const LOAD_ADDRESS: u32 = 13;

    /// `R_AMDGPU_ABS64`
    pub const ADDRESS: u32 = 3;

    pub fn numbered(number: u32) -> Option<Self> {
        ROWS.iter().find(|row| row.number == number).map(Self)
    }

    pub fn spelled(suffix: &str) -> Option<Self> {
        ROWS.iter().find(|row| row.suffix.eq_ignore_ascii_case(suffix)).map(Self)
    }

    /// What a bare name means in a literal of `size` bytes.
    pub fn distance(size: usize) -> Self {
        Self(&ROWS[usize::from(size == 8)])
    }

    /// What a bare name means in data of `size` bytes.
    pub fn address(size: usize) -> Self {
        Self(&ROWS[if size == 8 { 6 } else { 7 }])
    }

    pub fn branch() -> Self {
        Self(&ROWS[12])
    }

    /// The distance of which a literal of `size` bytes holds `half`.
    pub fn distance_in(half: Half, size: usize) -> Self {
        match half {
            _ if size == 8 => Self::distance(size),
            Half::High => Self(&ROWS[3]),
            _ => Self(&ROWS[2]),
        }
    }

    pub fn number(self) -> u32 {
        self.0.number
    }

    pub fn suffix(self) -> &'static str {
        self.0.suffix
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.0.size
    }

    /// Whether it is the distance from its site to the symbol itself.
    pub fn is_distance(self) -> bool {
        self.0.value == Filled::Distance
    }

    pub fn is_branch(self) -> bool {
        self.0.value == Filled::Branch
    }

    pub fn is_through_table(self) -> bool {
        self.0.value == Filled::EntryDistance
    }

    pub fn field(self) -> RelocationField {
        let shift = if self.0.value == Filled::Branch { 2 } else { 0 };
        let bits = BitField { start: 0, width: 8 * self.0.size as u32, shift };
        RelocationField { bits, half: self.0.half, is_relative: self.0.value != Filled::Address }
    }
}
