//! The fast build's tables.
//!
//! A target's [`Index`] leads from a first word, an opcode or a form to an [`Entry`], whose [`Plan`] has
//! every field in place. A plan vouches only for what is surely legal.

#![allow(missing_docs, reason = "the arrays are those of the records")]

use super::{Flow, Isa, Suffix};

/// One instruction set in one wave size. Its arrays hold indices of entries.
pub struct Index {
    /// Its compact tables.
    pub isa: &'static Isa,
    prefixes: &'static [Prefix; 512],
    codes: &'static [u16; 64 * 256],
    by_key: &'static [u16],
    /// Where each opcode's entries start in `candidates`, and where its shape 0 would be in `by_form`.
    by_opcode: &'static [[u16; 2]],
    candidates: &'static [u16],
    by_form: &'static [u16],
}

#[inline]
fn entry(indices: &[u16], at: u16) -> Option<&'static Entry> {
    ENTRIES.get(usize::from(*indices.get(usize::from(at))?))
}

impl Index {
    /// What the top bits of a first word tell.
    #[inline]
    pub fn prefix(&self, word: u64) -> &'static Prefix {
        &self.prefixes[(word as u32 >> 23) as usize]
    }

    /// The first entry that has the opcode of a first word.
    #[inline]
    pub fn by_word(&self, word: u64) -> Option<&'static Entry> {
        let Prefix { first_key, key_mask, key_shift, .. } = *self.prefix(word);
        let key = (word as u32).wrapping_shr(key_shift.into()) as u16 & key_mask;
        entry(self.by_key, first_key.wrapping_add(key))
    }

    /// The first entry of a shape that the opcode has on this target.
    #[inline]
    pub fn by_form(&self, opcode: u16, shape: u16) -> Option<&'static Entry> {
        entry(self.by_form, self.by_opcode.get(usize::from(opcode))?[1].wrapping_add(shape))
    }

    /// The entries of an opcode, in the order in which the compact build tries its forms.
    #[inline]
    pub fn by_opcode(&self, opcode: u16) -> impl Iterator<Item = &'static Entry> + use<> {
        let start = self.by_opcode.get(usize::from(opcode)).map_or(0, |starts| starts[0]);
        let indices = self.candidates.get(usize::from(start)..).unwrap_or(&[]).iter();
        indices.map_while(|&index| ENTRIES.get(usize::from(index)).filter(|_| index != 0))
    }

    /// The code that would name an operand, with [`IS_LITERAL`] and [`IS_ON_BUS`].
    #[inline]
    pub fn code(&self, operand: u64) -> u16 {
        self.codes[((operand & 63) << 8 | operand >> 32 & 255) as usize]
    }
}

impl Prefix {
    /// The highest bit of each field that holds the literal's code. Adding one to a field carries into
    /// that bit only if all below are set.
    #[inline]
    pub fn literals(&self, word: u64) -> u64 {
        let carried = (word & self.highest.wrapping_sub(self.lowest)).wrapping_add(self.lowest);
        carried & (word ^ self.clear) & self.highest
    }
}

impl Entry {
    #[inline]
    pub fn plan(&self) -> &'static Plan {
        PLANS.get(usize::from(self.plan)).unwrap_or(&PLANS[0])
    }

    /// What text has before the operands of one operation, padded, and its length.
    #[inline]
    pub fn name(&self, operation: usize) -> Option<(&'static [u8; NAME_WIDTH], usize)> {
        let name = NAMES.get(usize::from(*self.names.get(operation).filter(|&&it| it != 0)?))?;
        Some((name, name[NAME_WIDTH - 1].into()))
    }
}

impl Plan {
    #[inline]
    pub fn slots(&self) -> &'static [Slot] {
        SLOTS.get(usize::from(self.slots[0])..usize::from(self.slots[1])).unwrap_or(&[])
    }

    /// Whether another form may take an instruction that starts with `word`.
    #[inline]
    pub fn yields(&self, word: u64) -> bool {
        (word ^ self.blank[0]) & self.yield_mask == self.yield_bits
    }

    /// Whether an instruction has all the bits that the plan does not read.
    #[inline]
    pub fn frames(&self, [low, high]: [u64; 2]) -> bool {
        (low ^ self.blank[0]) & self.frame_mask[0] | (high ^ self.blank[1]) & self.frame_mask[1]
            == 0
    }

    /// The modifier values that hold this one alone, if it is the offset and surely fits.
    #[inline]
    pub fn as_offset(&self, modifier: u16, value: i32) -> Option<u64> {
        let values = u64::from(value as u32).rotate_left(self.offset_mask.trailing_zeros());
        (modifier == self.offset_modifier && values & !self.offset_mask == 0).then_some(values)
    }

    /// The modifier values of an instruction that differs from `blank` only in the offset in this half.
    #[inline]
    pub fn values_with(&self, half: u64) -> u64 {
        self.values | half.rotate_left(self.offset_rotation.into()) & self.offset_mask
    }

    /// The bits of its half that hold the offset among these modifier values.
    #[inline]
    pub fn offset_bits(&self, values: u64) -> u64 {
        (values & self.offset_mask).rotate_right(self.offset_rotation.into())
    }
}

impl Field {
    /// The operand in its half of an instruction, counting the meanings from `step`.
    #[inline]
    pub fn read(&self, half: u64, step: u16) -> u64 {
        let bits = half.rotate_left(self.rotation.into());
        self.meaning((bits >> CODE_PLACE) as u16 & self.code_mask | step) | bits & self.number_mask
    }

    /// The bits of its half that it would have for an operand with this code. Only reading them tells
    /// whether that fits.
    #[inline]
    pub fn place(&self, operand: u64, code: u16) -> u64 {
        let bits = u64::from(code & self.code_mask) << CODE_PLACE | operand & self.number_mask;
        bits.rotate_right(self.rotation.into())
    }

    /// What reading those bits gives, but that a branch seems to go forward.
    #[inline]
    pub fn held(&self, operand: u64, code: u16, step: u16) -> u64 {
        self.meaning(code & self.code_mask | step) | operand & self.number_mask
    }

    #[inline]
    fn meaning(&self, index: u16) -> u64 {
        let index = self.meanings.wrapping_add(index.into());
        MEANINGS.get(index as usize).copied().unwrap_or(UNSURE)
    }
}

impl Slot {
    /// Its operand, without the flags that have bits of their own.
    #[inline]
    pub fn read(&self, words: &[u64; 2]) -> u64 {
        self.field.read(words[usize::from(self.field.half & 1)], self.step(words[0]))
    }

    /// What it would read if its field alone were added to an instruction that starts with `word`.
    #[inline]
    pub fn held(&self, word: u64, operand: u64, code: u16) -> u64 {
        self.field.held(operand, code, self.step(word))
    }

    /// The bits of an instruction with that field.
    #[inline]
    pub fn with_field(&self, [low, high]: [u64; 2], operand: u64, code: u16) -> [u64; 2] {
        let bits = self.field.place(operand, code);
        if self.field.half == 0 { [low | bits, high] } else { [low, high | bits] }
    }

    #[inline]
    fn step(&self, word: u64) -> u16 {
        if word & self.outer_bit == 0 { 0 } else { self.outer_step }
    }

    /// Those flags.
    #[inline]
    pub fn read_flags(&self, word: u64) -> u8 {
        let bits = self.flag_bits.iter().rev().map(|&bit| word.wrapping_shr(bit.into()) as u8 & 1);
        bits.fold(0, |flags, bit| flags << 1 | bit) & self.flags
    }

    /// The bits of the first half that it would have for these flags and this code, beside its field.
    #[inline]
    pub fn place_bits(&self, flags: u8, code: u16) -> u64 {
        let is_set =
            self.outer_code != 0 && (code & self.outer_code == 0) == self.is_outer_inverted;
        let flags = self.flag_bits.iter().enumerate().map(|(flag, &bit)| {
            u64::from((flags & self.flags) >> flag & 1).wrapping_shl(bit.into())
        });
        flags.fold(if is_set { self.outer_bit } else { 0 }, |all, bit| all | bit)
    }
}

include!(concat!(env!("OUT_DIR"), "/amd_fast.rs"));
