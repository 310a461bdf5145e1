//! Modifiers, and the numbers that they and immediate operands hold.

use core::ops::Range;

use super::{Bits, Syntax, ones};

/// How a number in a field reads and prints.
#[derive(Clone, Copy)]
pub struct Immediate {
    /// How it prints.
    pub style: Style,
    /// Which numbers fit.
    pub sign: Sign,
    /// How many of its low bits it may set and still validate, or `u8::MAX` for all.
    pub legal: u8,
}

impl Immediate {
    /// The bits that it may set and still validate.
    #[inline]
    pub const fn legal_bits(self) -> u32 {
        if self.legal == u8::MAX { u32::MAX } else { ones(self.legal as u32) }
    }
}

/// Which numbers fit a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// From zero up.
    Unsigned,
    /// Two's complement.
    Signed,
    /// Both in text, where it prints as unsigned. A typed number must be one that the chip reads so.
    Either(Reading),
    /// From zero up, and the field holds its top two bits at the bottom.
    Rotated,
}

/// How the chip reads a field that text fills with a number of either sign.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reading {
    SignExtended = 0,
    // Only so many of its low bits count.
    Low2 = 2,
    Low3,
    Low4,
    Low5,
    Low6,
    Low7,
    Whole = 16,
}

/// How a number prints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The modifier's bare name.
    Flag,
    /// `16`
    Decimal,
    /// `0x10`
    Hex,
    /// Decimal up to 64, and hex above.
    Small,
    /// `[0,1,0]`, an entry for each bit.
    List,
    /// The same, with a last entry that has no bit.
    ListOfThree,
    /// Decimal up to 10, and hex above.
    TruthTable,
    /// `mul:2`, `mul:4` or `div:2`.
    Omod,
    /// `1`, which text may also write as `0`.
    BoundControl,
    /// A list that shows the operands' HIGH flags, beside `.h`.
    Halves,
    /// The same, and enough without `.h`.
    HalvesOrWhole,
    /// The same, but only in exact text.
    QuietHalves,
    /// By name.
    Symbolic(Syntax),
}

/// A summary of a shape's modifiers.
pub struct ModifierSet {
    /// Its first index in [`Family::modifier_lists`](super::Family::modifier_lists) times 32, plus how many
    /// they are.
    list: u16,
    /// Its index in [`Family::modifier_defaults`](super::Family::modifier_defaults).
    pub(super) defaults: u8,
}

impl ModifierSet {
    pub(super) const NONE: Self = Self::new(0, 0, u8::MAX);

    pub(super) const fn new(first: u16, count: u16, defaults: u8) -> Self {
        assert!(count < 32);
        Self { list: first * 32 + count, defaults }
    }

    #[inline]
    pub(super) fn list(&self) -> Range<usize> {
        let first = usize::from(self.list / 32);
        first..first + usize::from(self.list % 32)
    }
}

/// How a modifier is held.
pub struct ModifierField {
    /// The modifier's number.
    pub modifier: u8,
    /// Its field.
    pub bits: Bits,
    /// How it reads and prints.
    pub format: Immediate,
    /// Its value when it is not given.
    pub default: u8,
    /// The bits of its value that must be as in that.
    pub frozen: u8,
    /// What else is known of it.
    pub traits: ModifierTraits,
}

impl ModifierField {
    pub(super) const NONE: Self = Self {
        modifier: u8::MAX,
        bits: Bits::new(0, 0),
        format: Immediate { style: Style::Flag, sign: Sign::Unsigned, legal: 0 },
        default: 0,
        frozen: 0,
        traits: ModifierTraits::empty(),
    };

    /// Whether it has any of these traits.
    #[inline]
    pub const fn is(&self, traits: ModifierTraits) -> bool {
        self.traits.intersects(traits)
    }
}

bitflags::bitflags! {
    /// Facts about a modifier.
    #[derive(Clone, Copy)]
    pub struct ModifierTraits: u8 {
        /// The form is only for the default value.
        const FIXED = 1;
        /// It prints even with the default value.
        const ALWAYS = 1 << 1;
        /// It is part of the cache policy, which text gives in any order.
        const POLICY = 1 << 2;
        /// It cannot be left out.
        const REQUIRED = 1 << 3;
    }
}

/// Where an instruction keeps a modifier's value. Modifiers that never meet can share bits.
#[derive(Clone, Copy)]
pub struct Place {
    /// The lowest bit.
    pub start: u8,
    /// How many bits.
    pub width: u8,
    /// Whether they are two's complement.
    pub signed: bool,
}
