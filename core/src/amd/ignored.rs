//! The bits of an instruction that mean nothing, and how it keeps them in 128.
//!
//! Only an address list makes an instruction longer than that. Its fourth word is then all addresses,
//! and lends its place to the fifth.

use gpuisa_tables::amd::{Codec, Isa, Slot, Words};

use super::form;
use super::width::{self, Widths};
use crate::Instruction;

const KEPT_BYTES: u8 = 16;

/// Adds these to the ignored bits of `instruction`.
pub(super) fn keep(instruction: &mut Instruction, bits: &Words) {
    let &[a, b, c, d, e, ..] = &bits.0;
    let [low, high] = &mut instruction.ignored;
    *low |= u64::from(b) << 32 | u64::from(a);
    *high |= u64::from(d | e) << 32 | u64::from(c);
}

/// The ignored bits of one of its words.
pub(super) fn in_word(instruction: &Instruction, index: usize) -> u32 {
    let last = if instruction.length > KEPT_BYTES { 4 } else { 3 };
    let [low, high] = instruction.ignored;
    match index {
        0 => low as u32,
        1 => (low >> 32) as u32,
        2 => high as u32,
        _ if index == last => (high >> 32) as u32,
        _ => 0,
    }
}

/// Gives an instruction those that its words have.
#[inline(never)]
pub(super) fn read(isa: &Isa, words: &Words, instruction: &mut Instruction) {
    let (first, second) =
        (form::shape(isa, instruction.form.id), form::modified_shape(isa, instruction));
    for &shape in &[first, second] {
        let mut bits = Words::default();
        add_possible(isa, &width::widths(instruction, shape), words, &mut bits);
        for index in 0..bits.0.len() {
            let is_framed = shape.framed_words().contains(&index);
            bits[index] &= words[index] ^ if is_framed { shape.frame(index).blank() } else { 0 };
        }
        keep(instruction, &bits);
    }
}

/// Adds all that an operation with these words may have in them: what its form ignores, and the bits of
/// its operands' fields that their values leave without meaning.
pub(super) fn add_possible(isa: &Isa, widths: &Widths, words: &Words, bits: &mut Words) {
    for slot in widths.shape.operands() {
        add_spare_bits(isa, widths, slot, words, bits);
    }
    widths
        .shape
        .framed_words()
        .for_each(|index| bits[index] |= widths.shape.frame(index).ignored());
}

fn add_spare_bits(isa: &Isa, widths: &Widths, slot: Slot, words: &Words, spare: &mut Words) {
    let is_on = |other: Slot| {
        other.field.bits == slot.field.bits
            && matches!(other.codec, Codec::Enabled(bit) if words.has(bit))
    };
    match slot.codec {
        Codec::Wait => spare.set(slot.field.bits, !isa.symbols.wait_bits(0).unwrap_or(0)),
        Codec::Code if widths.count(slot) == 0 => spare.set(slot.field.bits, u32::MAX),
        Codec::Enabled(_) if !widths.shape.operands().any(is_on) => {
            spare.set(slot.field.bits, u32::MAX)
        }
        Codec::Addresses(bytes) => {
            let used = widths.list_length(bytes).saturating_sub(1);
            let unused = used..widths.free_bytes(bytes).min(bytes.count);
            unused.for_each(|index| spare.set(bytes.field(index), u32::MAX));
        }
        _ => {}
    }
}
