//! The part of a shape that the fast paths of the decoder and the encoder read.

use super::{option, union};
use crate::amd::shape::{Codec, Shape, Slot};
use crate::emit::list;

const LANES: usize = 4;
/// A bit of every format's prefix, and so never a flag.
const NO_SIGN: u32 = 31;

/// `modifiers` has the default modifier values.
pub fn lanes(shape: &Shape, modifiers: u128) -> String {
    let in_lane =
        |index: usize| shape.slots.get(index).filter(|slot| index < LANES && is_plain(slot));
    let lanes = list((0..LANES).map(|index| lane(in_lane(index))));
    let number = shape
        .slots
        .iter()
        .take(2)
        .enumerate()
        .find_map(|(index, slot)| Some((index, number_style(slot)?)));
    let is_held = |index| in_lane(index).is_some() || number.is_some_and(|(at, _)| at == index);
    let number_lane = option(number.map(|(index, style)| {
        format!(
            "crate::lanes::NumberLane {{ is_second: {}, is_branch: {} }}",
            index == 1,
            style == "Branch"
        )
    }));
    let elsewhere = (0..shape.slots.len()).filter(|&index| !is_held(index));
    let elsewhere = elsewhere.fold(0, |all, index| all | 1 << index);
    let is_whole = elsewhere == 0
        && shape.paired.is_none()
        && !shape.is_extended()
        && shape.needs | shape.lacks == 0;
    let flags = shape.slots.iter().flat_map(|slot| slot.flag_bits).flatten().map(|bit| 1 << bit);
    let fields = shape.modifiers.iter().map(|modifier| modifier.field.mask());
    let frame = shape.select_mask | shape.reserved | shape.ignored;
    let defaults = shape.modifiers.iter().map(|modifier| modifier.field.place(modifier.default));
    let mask = flags.chain(fields).fold(frame, |all, bits| all | bits)
        | u128::from(shape.format.prefix_mask());
    let signs = (0..LANES).filter_map(in_lane).flat_map(|slot| &slot.flag_bits[..2]).flatten();
    let signs = signs.fold(0u64, |all, bit| all | 1 << bit);
    format!(
        "Lanes {{ lanes: {lanes}, signs: {signs}, number: {number_lane}, \
         modifiers: {modifiers}, operand_count: {}, elsewhere: {elsewhere}, \
         is_whole: {is_whole}, mask: {}, usual: {} }}",
        shape.slots.len(),
        mask as u64 & !signs,
        defaults.fold(shape.usual, |all, bits| all | bits) as u64,
    )
}

fn lane(slot: Option<&Slot>) -> String {
    let Slot { field, scale, base, set, ty, flag_bits: [neg, abs, ..], .. } =
        slot.cloned().unwrap_or_default();
    let filter = |count| match slot {
        Some(_) => {
            format!("crate::lanes::Filter::new({}, {count})", union("Classes", &set.accepts))
        }
        None => "crate::lanes::Filter::EMPTY".to_owned(),
    };
    format!(
        "crate::lanes::Lane {{ rotation: {}, mask: {}, base: {base}, filters: {}, sign_bits: {:?} }}",
        (field.start + 64 - scale) % 64,
        ((1 << field.width) - 1) << scale,
        list(ty.counts.map(filter)),
        [neg, abs].map(|bit| bit.unwrap_or(NO_SIGN)),
    )
}

fn is_plain(slot: &Slot) -> bool {
    matches!(slot.codec, Codec::Code) && slot.width.is_none() && slot.field.mask() >> 64 == 0
}

/// The style of an operand in the low 16 bits, unless that style gives some values no meaning.
fn number_style(slot: &Slot) -> Option<&str> {
    let Codec::Immediate(format) = &slot.codec else { return None };
    let takes_any = ["Hex", "Small", "Decimal", "Branch", "DelayAlu", "Depctr"]
        .contains(&format.style.as_str());
    (takes_any && slot.field.mask() == 0xffff).then_some(&format.style)
}
