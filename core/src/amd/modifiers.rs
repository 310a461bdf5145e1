//! The values of an instruction's modifiers, and the numbers that fit a field.

use gpuisa_tables::amd::{
    Bits, Immediate, Isa, ModifierField, PLACES, Reading, Rules, Shape, Sign, Style, ones,
};

use super::symbolic;
use crate::{Instruction, Modifier, OperandFlags};

/// The SDWA select of a whole register.
pub(crate) const DWORD: i32 = 6;

/// Modifier values, each in its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Values(pub u64);

impl Values {
    pub fn defaults(shape: Shape) -> Self {
        Self(shape.modifier_defaults())
    }

    pub fn of(instruction: &Instruction) -> Self {
        let [bits, _] = instruction.modifiers;
        Self(bits)
    }

    /// Adds them to those of the other half of VOPD, if there is one.
    pub fn add_to(self, instruction: &mut Instruction) {
        instruction.modifiers = [Self::of(instruction).0 | self.0, 0];
    }

    /// The value of a modifier that some form of this encoding has, or 0 if this form lacks it.
    pub fn get(self, modifier: Modifier) -> i32 {
        let Some(place) = PLACES.get(usize::from(modifier.0)) else { return 0 };
        let bits = self.0.wrapping_shr(place.start.into()) as u32 & ones(place.width.into());
        if place.signed { sign_extend(bits, place.width.into()) } else { bits as i32 }
    }

    pub fn is_set(self, modifier: Modifier) -> bool {
        self.get(modifier) != 0
    }

    /// The bits that hold these modifiers. Those of other encodings may share them.
    #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub const fn mask(modifiers: &[Modifier]) -> u64 {
        let [first, rest @ ..] = modifiers else { return 0 };
        let place = &PLACES[first.0 as usize];
        (ones(place.width as u32) as u64) << place.start | Self::mask(rest)
    }

    pub fn set(&mut self, modifier: Modifier, value: i32) {
        if let Some(place) = PLACES.get(usize::from(modifier.0)) {
            let mask = u64::from(ones(place.width.into())).wrapping_shl(place.start.into());
            self.0 = self.0 & !mask | (value as u64).wrapping_shl(place.start.into()) & mask;
        }
    }
}

pub(super) fn name(field: &ModifierField) -> Modifier {
    Modifier(field.modifier.into())
}

pub(super) fn find(shape: Shape, modifier: Modifier) -> Option<&'static ModifierField> {
    shape.modifiers().find(|field| name(field) == modifier)
}

/// Whether this is the `op_sel` that only shows the operands' HIGH flags.
pub(super) fn shows_halves(field: &ModifierField) -> bool {
    matches!(field.format.style, Style::Halves | Style::HalvesOrWhole | Style::QuietHalves)
}

pub(super) fn value(instruction: &Instruction, shape: Shape, field: &ModifierField) -> i32 {
    if !shows_halves(field) {
        return Values::of(instruction).get(name(field));
    }
    let entries = instruction.operands.iter().zip(op_sel_entries(shape));
    entries.fold(0, |all, (operand, entry)| {
        all | i32::from(operand.flags().contains(OperandFlags::HIGH)) << entry
    })
}

/// For each operand, its entry in `op_sel`: the sources come first, and then the result.
pub(super) fn op_sel_entries(shape: Shape) -> impl Iterator<Item = usize> {
    let (results, last) = (shape.result_count(), result_entry(shape));
    (0..shape.operand_count()).map(move |index| index.checked_sub(results).unwrap_or(last))
}

/// How many entries `op_sel` prints.
#[cfg(feature = "text")]
pub(super) fn op_sel_length(shape: Shape) -> usize {
    result_entry(shape)
        + usize::from(shape.result_count() != 0 && !shape.has(Rules::NO_RESULT_IN_OP_SEL))
}

fn result_entry(shape: Shape) -> usize {
    shape.operand_count() - shape.result_count() + usize::from(shape.has(Rules::ACCUMULATES))
}

fn sign_extend(bits: u32, width: u32) -> i32 {
    let spare = 32u32.wrapping_sub(width);
    (bits.wrapping_shl(spare) as i32).wrapping_shr(spare)
}

/// The number that a field's bits stand for.
pub(super) fn number(format: Immediate, field: Bits, bits: u32) -> i32 {
    match format.sign {
        Sign::Signed => sign_extend(bits, field.total_width()),
        Sign::Rotated => (bits as u8).rotate_right(2).into(),
        _ => bits as i32,
    }
}

/// The inverse of [`number`].
pub(super) fn bits(format: Immediate, number: i32) -> u32 {
    if format.sign == Sign::Rotated { (number as u8).rotate_left(2).into() } else { number as u32 }
}

pub(super) fn keeps_frozen_bits(field: &ModifierField, value: i32) -> bool {
    (value as u8 ^ field.default) & field.frozen == 0
}

/// The least and the greatest number that fits a field.
pub(super) fn range(sign: Sign, field: Bits) -> (i32, i32) {
    let all = field.maximum() as i32;
    match sign {
        Sign::Unsigned | Sign::Rotated => (0, all),
        Sign::Signed => (!(all >> 1), all >> 1),
        Sign::Either(_) => (!(all >> 1), all),
    }
}

/// The same for a typed number, which the chip must read as that number.
pub(super) fn typed_range(sign: Sign, field: Bits) -> (i32, i32) {
    match sign {
        Sign::Either(Reading::SignExtended) => range(Sign::Signed, field),
        Sign::Either(low_bits) => (0, (field.maximum() & ones(low_bits as u32)) as i32),
        _ => range(sign, field),
    }
}

/// Whether a number that fits its field also means something.
pub(super) fn has_meaning(isa: &Isa, format: Immediate, bits: u32) -> bool {
    match format.style {
        Style::Symbolic(syntax) => symbolic::is_valid(isa.symbols, syntax, bits),
        _ => true,
    }
}
