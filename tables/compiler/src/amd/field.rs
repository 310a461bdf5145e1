//! Fields: ranges of an instruction's bits.

use std::fmt;

/// One range of bits, or two with the low part first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    /// The lowest bit.
    pub(super) start: u32,
    /// How many bits follow from there.
    pub width: u32,
    pub(super) high_start: u32,
    pub(super) high_width: u32,
}

impl Field {
    pub(super) fn new(start: u32, width: u32) -> Self {
        Self { start, width, ..Self::default() }
    }

    pub(super) fn then(self, high: Self) -> Self {
        Self { high_start: high.start, high_width: high.width, ..self }
    }

    /// The width of both parts.
    pub fn total_width(self) -> u32 {
        self.width + self.high_width
    }

    /// A word with the low bits of `value` in this field.
    pub fn place(self, value: u32) -> u128 {
        let part = |value: u128, width: u32| value & ((1 << width) - 1);
        let value = u128::from(value);
        // Only address lists reach past these 128 bits.
        part(value, self.width).unbounded_shl(self.start)
            | part(value >> self.width, self.high_width) << self.high_start
    }

    /// A word with ones in this field.
    pub fn mask(self) -> u128 {
        self.place(u32::MAX)
    }
}

/// As a Rust expression.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { start, width, high_start, high_width } = self;
        write!(
            f,
            "Bits {{ start: {start}, width: {width}, high_start: {high_start}, high_width: {high_width} }}"
        )
    }
}
