//! A whole word of each form, made from the spec alone, for the probe to show to the oracle.

use super::shape::{Codec, Shape, Slot, Usage};
use super::{Entry, Field, Isa};

/// One form with its default modifiers, and the first vector or else scalar register in each operand.
pub struct Sample {
    /// Its bits, the opcode among them. A literal is zero.
    pub word: u128,
    /// Its size in bytes, with any literal that the form implies.
    pub length: usize,
    /// The bits that can be anything.
    pub ignored: u128,
    /// The bits that must be as they are.
    pub reserved: u128,
    /// The suffix that its mnemonic shows, or an empty string.
    pub suffix: String,
    /// Whether the opcode is the second operation of a VOPD word.
    pub is_second_half: bool,
    /// The field of each operand.
    pub operands: Vec<Field>,
}

impl Isa {
    /// A sample of each form of `entry`, whose opcode is `op`.
    pub fn samples(&self, op: u32, entry: &Entry) -> Vec<Sample> {
        let shapes = entry
            .shapes
            .iter()
            .filter(|shape| shape.usage != Usage::Spelling && !shape.lacks_wave[0]);
        shapes.map(|shape| self.sample(op, shape)).collect()
    }

    fn sample(&self, op: u32, shape: &Shape) -> Sample {
        let operands = shape.slots.iter().map(|slot| slot.field.place(self.first_register(slot)));
        let frame = shape.blank_word() | shape.format.op.place(op);
        let has = |what| {
            shape.slots.iter().any(|slot| Some(slot.base) == self.vocabulary.first_code(what))
        };
        let literal_words = usize::from(has("literal")) + 2 * usize::from(has("literal64"));
        let shown_suffix = shape.suffix.clone().filter(|(_, shows)| *shows);
        Sample {
            word: operands.fold(frame, |word, bits| word | bits),
            length: shape.length as usize + 4 * literal_words,
            ignored: shape.ignored,
            reserved: shape.reserved,
            suffix: shown_suffix.map(|(suffix, _)| suffix).unwrap_or_default(),
            is_second_half: shape.usage == Usage::SecondHalf,
            operands: shape.slots.iter().map(|slot| slot.field).collect(),
        }
    }

    /// The value of the field that names `v0` where it can, and otherwise zero.
    fn first_register(&self, slot: &Slot) -> u32 {
        let takes_vgpr =
            matches!(slot.codec, Codec::Code | Codec::HalfCode) && slot.set.legal.contains("vgpr");
        let first_vgpr = self.vocabulary.first_code("v").filter(|_| takes_vgpr);
        first_vgpr.map_or(0, |code| code.saturating_sub(slot.base))
    }
}
