//! The line on which every register has a place, and the sides of a rule on it.

use bitflags::bitflags;

use super::registers;

bitflags! {
    /// What a register is to an instruction.
    #[derive(Clone, Copy)]
    pub struct Parts: u16 {
        const SRC0 = 1;
        const SRC1 = 1 << 1;
        const SRC2 = 1 << 2;
        const SOURCE = 1 << 3;
        const RESULT = 1 << 4;
        /// A result whose old value the vector ALU reads.
        const KEPT = 1 << 5;
        /// It is read without being named.
        const IMPLIED = 1 << 6;
        const IMPLIED_RESULT = 1 << 7;
        /// What is stored.
        const DATA = 1 << 8;
        const ADDEND = 1 << 9;
        /// Any other source.
        const FACTOR = 1 << 10;
        const READ = Self::SOURCE.bits() | Self::KEPT.bits() | Self::IMPLIED.bits();
        const WRITTEN = Self::RESULT.bits() | Self::IMPLIED_RESULT.bits();
        const ANY = Self::READ.bits() | Self::WRITTEN.bits();
    }
}

/// Some of an instruction's registers.
#[derive(Clone, Copy)]
pub struct Side {
    /// It has a bit in common with the [`Parts::marks`] of any registers on this side. It is 0 for none.
    pub marks: u64,
    pub within: Span,
}

impl Side {
    pub const fn new(parts: Parts, within: Span) -> Self {
        let (mut marks, mut own) = (0, region(within.start));
        while own <= region(within.end - 1) {
            (marks, own) = (marks | parts.marks(own), own + PARTS);
        }
        Self { marks, within }
    }

    /// Its part in the regions that `other` reaches.
    pub const fn beside(self, other: Self) -> Self {
        let marks = self.marks & Self::new(Parts::all(), other.within).marks;
        assert!(marks != 0, "a line's registers are never those of its rule");
        Self { marks, ..self }
    }
}

/// They cut the line into five regions, and no operand lies in two.
const REGIONS: [u16; 4] =
    [registers::SGPR.end, registers::SCALAR.end, registers::V.start, registers::A.start];
/// How many bits of marks each region has.
const PARTS: u8 = 12;
/// The marks from this bit on are of no region.
pub const NOWHERE: u8 = PARTS * (REGIONS.len() as u8 + 1);

/// The first bit of the marks of the region that `place` is in.
#[inline]
pub const fn region(place: u16) -> u8 {
    let [a, b, c, d] = REGIONS;
    PARTS * ((place >= a) as u8 + (place >= b) as u8 + (place >= c) as u8 + (place >= d) as u8)
}

impl Parts {
    /// Its bits, among those of a [`region`].
    #[inline]
    pub const fn marks(self, region: u8) -> u64 {
        (self.bits() as u64).wrapping_shl(region as u32)
    }
}

/// Places on the line that all registers have. The end is not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u16,
    pub end: u16,
}

impl Span {
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// What the two have in common.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// The least that covers both.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// For two that are not empty.
    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        (self.start < other.end) & (other.start < self.end)
    }

    /// Spans that overlap have a bit in common here, so most need no closer look.
    #[inline]
    pub const fn sketch(self) -> u64 {
        let length = self.end.wrapping_sub(self.start);
        (!u64::MAX.unbounded_shl(length as u32)).rotate_left(self.start as u32)
    }

    /// The same for fewer than 64 places.
    #[inline]
    pub const fn short_sketch(start: u16, count: u8) -> u64 {
        (!u64::MAX.wrapping_shl(count as u32)).rotate_left(start as u32)
    }

    #[inline]
    pub const fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}
