//! An instruction's bits, and fields within them.

use core::ops::{Index, IndexMut};

/// A field: one range of an instruction's bits, or two with the low part first. No range crosses from
/// one 32-bit word into the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bits {
    /// The lowest bit.
    pub start: u8,
    /// How many bits follow from there.
    pub width: u8,
    /// The lowest bit of the high part.
    pub high_start: u8,
    /// The width of the high part, or 0.
    pub high_width: u8,
}

impl Bits {
    /// A field of one part.
    #[inline]
    pub const fn new(start: u8, width: u8) -> Self {
        Self { start, width, high_start: 0, high_width: 0 }
    }

    /// The width of both parts.
    #[inline]
    pub const fn total_width(self) -> u32 {
        self.width as u32 + self.high_width as u32
    }

    /// The largest value.
    #[inline]
    pub const fn maximum(self) -> u32 {
        ones(self.total_width())
    }
}

/// A number whose low `width` bits are set. No field is as wide as a word.
#[inline]
pub const fn ones(width: u32) -> u32 {
    1u32.wrapping_shl(width).wrapping_sub(1)
}

/// The number of a bit that no instruction has, and that always reads as clear.
pub const NO_BIT: u8 = u8::MAX;

/// An instruction's words, with zeros behind them. Any `u8` numbers one of these bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(8))] // As an instruction is, so that firmware needs only one routine to clear both.
pub struct Words(pub [u32; 8]);

/// The index goes round, so that it cannot panic.
impl Index<usize> for Words {
    type Output = u32;

    #[inline]
    fn index(&self, index: usize) -> &u32 {
        &self.0[index % 8]
    }
}

impl IndexMut<usize> for Words {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut u32 {
        &mut self.0[index % 8]
    }
}

impl From<u128> for Words {
    #[inline]
    fn from(bits: u128) -> Self {
        Self(core::array::from_fn(|index| bits.unbounded_shr(32 * index as u32) as u32))
    }
}

impl Words {
    /// Its first 128 bits.
    #[inline]
    pub fn first_bits(&self) -> u128 {
        (0..4).fold(0, |bits, index| bits | u128::from(self[index]) << (32 * index))
    }

    #[inline]
    fn word(&mut self, bit: u8) -> &mut u32 {
        &mut self.0[usize::from(bit / 32)]
    }

    /// The bits from `start` to the end of their word.
    #[inline]
    pub fn starting_at(&self, start: u8) -> u32 {
        self.0[usize::from(start / 32)] >> (start % 32)
    }

    /// Whether a bit is set.
    #[inline]
    pub fn has(&self, bit: u8) -> bool {
        self.starting_at(bit) & 1 != 0
    }

    /// The value of a field.
    #[inline]
    pub fn get(&self, field: Bits) -> u32 {
        let low = self.starting_at(field.start) & ones(field.width.into());
        if field.high_width == 0 {
            return low;
        }
        let high = self.starting_at(field.high_start) & ones(field.high_width.into());
        low | high.wrapping_shl(field.width.into())
    }

    /// Gives a field the low bits of `value`.
    #[inline]
    pub fn set(&mut self, field: Bits, value: u32) {
        self.set_part(field.start, field.width, value);
        if field.high_width != 0 {
            let high = value.wrapping_shr(field.width.into());
            self.set_part(field.high_start, field.high_width, high);
        }
    }

    #[inline]
    fn set_part(&mut self, start: u8, width: u8, value: u32) {
        let word = self.word(start);
        *word ^= (*word ^ value << (start % 32)) & ones(width.into()) << (start % 32);
    }

    /// Sets a bit if `on`. [`NO_BIT`] stays clear.
    #[inline]
    pub fn raise(&mut self, bit: u8, on: bool) {
        *self.word(bit) |= u32::from(on & (bit != NO_BIT)) << (bit % 32);
    }
}
