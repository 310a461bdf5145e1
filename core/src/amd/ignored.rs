//! The bits of an instruction that mean nothing, and how it keeps them in 128.
//!
//! Only an address list makes an instruction longer than that. Its fourth word is then all addresses,
//! and lends its place to the fifth.

use gpuisa_tables::amd::{Codec, Isa, Slot, Words};

use super::WaitCounts;
use super::symbolic::wait;
use super::width::Widths;
use crate::Instruction;

const KEPT_BYTES: u8 = 16;

/// Makes these the ignored bits of `instruction`.
#[inline]
pub(super) fn keep(instruction: &mut Instruction, bits: &Words) {
    let [a, b, c, d, e, ..] = bits.0.map(u64::from);
    instruction.ignored = [a | b << 32, c | (d | e) << 32];
}

/// Its ignored bits, in their places.
#[inline]
pub(super) fn of(instruction: &Instruction) -> Words {
    let [low, high] = instruction.ignored;
    let last = (high >> 32) as u32;
    let (d, e) = if instruction.length > KEPT_BYTES { (0, last) } else { (last, 0) };
    Words([low as u32, (low >> 32) as u32, high as u32, d, e, 0, 0, 0])
}

/// All that an operation with these words may have in them: what its form ignores, and the bits of
/// its operands' fields that their values leave without meaning.
pub(super) fn possible(isa: &Isa, widths: &Widths, words: &Words) -> Words {
    let mut bits = Words::default();
    for slot in widths.shape.operands() {
        add_spare_bits(isa, widths, slot, words, &mut bits);
    }
    bits.0.iter_mut().zip(widths.shape.frame_words()).for_each(|(to, frame)| *to |= frame.ignored);
    bits
}

fn add_spare_bits(isa: &Isa, widths: &Widths, slot: Slot, words: &Words, spare: &mut Words) {
    let is_on = |other: Slot| {
        other.bits == slot.bits && matches!(other.codec, Codec::Enabled(bit) if words.has(bit))
    };
    match slot.codec {
        Codec::Wait => {
            spare.set(slot.bits, !wait::encode(isa.symbols, WaitCounts::NONE).unwrap_or(0))
        }
        Codec::Code if widths.count(slot) == 0 => spare.set(slot.bits, u32::MAX),
        Codec::Enabled(_) if !widths.shape.operands().any(is_on) => spare.set(slot.bits, u32::MAX),
        Codec::Addresses(bytes) => {
            let used = widths.list_counts(bytes).count().saturating_sub(1);
            bytes
                .fields()
                .take(widths.free_bytes(bytes))
                .skip(used)
                .for_each(|field| spare.set(field, u32::MAX));
        }
        _ => {}
    }
}
