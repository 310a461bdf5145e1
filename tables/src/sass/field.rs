//! An instruction's 128 bits, and the numbers and names in them.

use super::{Isa, List, common, list_at, word_at};

/// An instruction's bits, in parts that a small processor holds in its registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word(pub [u32; 4]);

#[allow(missing_docs)]
impl Word {
    pub const ZERO: Self = Self([0; 4]);

    #[inline]
    pub fn from_halves([low, high]: [u64; 2]) -> Self {
        Self([low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32])
    }

    #[inline]
    pub fn halves(self) -> [u64; 2] {
        let [a, b, c, d] = self.0;
        [u64::from(a) | u64::from(b) << 32, u64::from(c) | u64::from(d) << 32]
    }

    /// The value of its variant field.
    #[inline]
    pub fn variant(&self) -> u32 {
        common::VARIANT_LOW.get(self)
            | common::VARIANT_HIGH.get(self) << common::VARIANT_LOW.width()
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(u32, u32) -> u32) -> Self {
        let (Self([a, b, c, d]), Self([e, f, g, h])) = (self, other);
        Self([join(a, e), join(b, f), join(c, g), join(d, h)])
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        self.zip(other, |one, other| one & other)
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        self.zip(other, |one, other| one | other)
    }

    #[inline]
    pub fn xor(self, other: Self) -> Self {
        self.zip(other, |one, other| one ^ other)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        self.zip(other, |one, other| one & !other)
    }
}

impl From<u128> for Word {
    #[inline]
    fn from(bits: u128) -> Self {
        Self::from_halves([bits as u64, (bits >> 64) as u64])
    }
}

impl From<Word> for u128 {
    #[inline]
    fn from(word: Word) -> Self {
        let [low, high] = word.halves();
        Self::from(high) << 64 | Self::from(low)
    }
}

/// Consecutive bits within one part of a [`Word`]: the start, plus 256 times the width.
#[derive(Clone, Copy)]
pub struct Run(pub u16);

impl Run {
    /// How many bits it has.
    #[inline]
    pub const fn width(self) -> u32 {
        self.0 as u32 >> 8 & 63
    }

    /// The largest value.
    #[inline]
    pub const fn maximum(self) -> u32 {
        !u32::MAX.unbounded_shl(self.width())
    }

    /// Its value in `word`.
    #[inline]
    pub fn get(self, word: &Word) -> u32 {
        word.0[usize::from(self.0 >> 5 & 3)] >> (self.0 & 31) & self.maximum()
    }

    /// A word that holds only the low bits of `value`.
    #[inline]
    pub fn place(self, value: u32) -> u128 {
        u128::from(value & self.maximum()) << (self.0 & 127)
    }

    /// Gives it as much of `value` as fits.
    #[inline(always)]
    pub fn set(self, word: &mut Word, value: u32) {
        let (part, shift) = (&mut word.0[usize::from(self.0 >> 5 & 3)], self.0 & 31);
        *part = *part & !(self.maximum() << shift) | (value & self.maximum()) << shift;
    }
}

/// A number in a word. Most are a plain [`Run`]. The others are a list of atoms: how the bits scale, a
/// constant that they are XORed with, and the runs.
#[derive(Clone, Copy)]
pub struct Field {
    isa: &'static Isa,
    code: u16,
}

const COMPOUND: u16 = 1 << 15;
const SIGNED: u16 = 1 << 6;
/// The bits above these are a number to add.
const BIAS_SHIFT: u32 = 7;

impl Field {
    /// The field with this code. 0 is one without bits.
    #[inline]
    pub fn new(isa: &'static Isa, code: u16) -> Self {
        Self { isa, code }
    }

    #[inline(always)]
    fn atoms(self) -> Option<List> {
        Some(list_at(self.isa.atoms, self.code.checked_sub(COMPOUND)?))
    }

    fn scaling(self) -> u16 {
        self.atoms().and_then(|atoms| atoms.at(0)).unwrap_or(0)
    }

    /// Its runs, from the lowest bits of the value.
    #[inline(always)]
    pub fn runs(self) -> impl Iterator<Item = Run> {
        let plain = (self.code < COMPOUND).then_some(self.code);
        let listed = self.atoms().and_then(|atoms| atoms.0.get(2..)).unwrap_or(&[]);
        plain.into_iter().chain(List(listed).items()).map(Run)
    }

    /// How many low bits of the value it lacks.
    pub fn shift(self) -> u32 {
        u32::from(self.scaling() & 63)
    }

    /// How many bits the value has.
    pub fn reach(self) -> u32 {
        self.runs().map(Run::width).sum::<u32>() + self.shift()
    }

    /// Whether its top bit is a sign.
    pub fn is_signed(self) -> bool {
        self.scaling() & SIGNED != 0
    }

    /// Its value in `word`.
    #[inline]
    pub fn get(self, word: &Word) -> i64 {
        match self.code {
            ..COMPOUND => Run(self.code).get(word).into(),
            _ => self.get_compound(word),
        }
    }

    fn get_compound(self, word: &Word) -> i64 {
        let Some(List([scaling, flip, runs @ ..])) = self.atoms() else { return 0 };
        let scaling = u16::from_le_bytes(*scaling);
        let (mut value, mut reach) = (0, u32::from(scaling & 63));
        for run in List(runs).items().map(Run) {
            value |= i64::from(run.get(word)).wrapping_shl(reach);
            reach += run.width();
        }
        if scaling & SIGNED != 0 {
            let spare = 64u32.wrapping_sub(reach);
            value = value.wrapping_shl(spare).wrapping_shr(spare);
        }
        (value ^ i64::from(u16::from_le_bytes(*flip))).wrapping_add((scaling >> BIAS_SHIFT).into())
    }

    /// Gives it `value`, and says whether that fits.
    #[inline(always)]
    pub fn set(self, word: &mut Word, value: i64) -> bool {
        match self.code {
            ..COMPOUND => {
                Run(self.code).set(word, value as u32);
                value as u64 <= Run(self.code).maximum().into()
            }
            _ => self.set_compound(word, value),
        }
    }

    #[inline(never)]
    fn set_compound(self, word: &mut Word, value: i64) -> bool {
        let Some(List([scaling, flip, runs @ ..])) = self.atoms() else { return false };
        let scaling = u16::from_le_bytes(*scaling);
        let unbiased = value.wrapping_sub((scaling >> BIAS_SHIFT).into());
        let raw = unbiased ^ i64::from(u16::from_le_bytes(*flip));
        let (mut rest, mut sign, mut reach) = (raw >> (scaling & 63), 0, u32::from(scaling & 63));
        let is_multiple = rest << (scaling & 63) == raw;
        for run in List(runs).items().map(Run) {
            run.set(word, rest as u32);
            sign = rest >> (run.width().wrapping_sub(1) & 63) & 1;
            (rest, reach) = (rest >> run.width(), reach + run.width());
        }
        is_multiple && (reach == 64 || rest == if scaling & SIGNED != 0 { -sign } else { 0 })
    }

    /// Sets its bits in `mask`.
    pub(super) fn mark(self, mask: &mut Word) {
        for run in self.runs() {
            run.set(mask, u32::MAX);
        }
    }

    /// A word with its bits set.
    pub fn mask(self) -> Word {
        let mut mask = Word::ZERO;
        self.mark(&mut mask);
        mask
    }
}

/// What a value of a [`Table`] is, where it is not one name's number.
pub mod entry {
    /// It has no spelling: it is the default.
    pub const EMPTY: u16 = 0;
    /// The form does not have it.
    pub const ILLEGAL: u16 = 0x7fff;
}

/// A field whose values are spelled as names: its code, and a list of entries.
#[derive(Clone, Copy)]
pub struct Table {
    isa: &'static Isa,
    at: u16,
}

impl Table {
    #[inline]
    pub(super) fn new(isa: &'static Isa, at: u16) -> Self {
        Self { isa, at }
    }

    /// Where it is.
    #[inline]
    pub fn field(self) -> Field {
        Field::new(self.isa, word_at(self.isa.records, self.at.into()))
    }

    /// The entry of each value, but for the last illegal ones.
    #[inline]
    pub fn entries(self) -> List {
        list_at(self.isa.records, self.at.wrapping_add(1))
    }

    /// The entry of its value in `word`.
    #[inline]
    pub fn get(self, word: &Word) -> u16 {
        self.entries().at(self.field().get(word) as usize).unwrap_or(entry::ILLEGAL)
    }

    /// The modifiers that an entry of a modifier's table stands for: none, one, or a list of atoms.
    #[inline]
    pub fn phrase(self, entry: u16) -> impl Iterator<Item = u16> + Clone {
        let is_one = entry >= crate::SASS_BASE;
        let listed = list_at(self.isa.atoms, if is_one { 0 } else { entry });
        is_one.then_some(entry).into_iter().chain(listed.items())
    }
}
