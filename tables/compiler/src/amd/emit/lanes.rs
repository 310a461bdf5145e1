//! The part of a shape that the fast paths of the decoder and the encoder read.

use super::{Places, option, union};
use crate::amd::shape::{Codec, Shape, Slot};
use crate::emit::list;

const LANES: usize = 4;
/// A bit of every format's prefix, and so never a flag.
const NO_SIGN: u32 = 31;

pub fn lanes(shape: &Shape, places: &Places) -> String {
    let slots = || shape.slots.iter().enumerate();
    let in_lane =
        |index: usize| shape.slots.get(index).filter(|slot| index < LANES && is_plain(slot));
    let number = slots().take(2).find_map(|(index, slot)| Some((index, number_kind(slot)?)));
    let is_number = |index| number.is_some_and(|(at, _)| at == index);
    let is_held =
        |(index, slot)| in_lane(index).is_some() || is_number(index) || is_usually_off(slot);
    let is_whole = slots().all(is_held)
        && shape.paired.is_none()
        && !shape.is_extended()
        && shape.needs | shape.lacks == 0;
    let elsewhere =
        slots().filter(|&(index, slot)| !is_held((index, slot)) || slot.width.is_some());

    let signs = (0..LANES).filter_map(in_lane).flat_map(|slot| &slot.flag_bits[..2]).flatten();
    let signs = signs.fold(0, |all, bit| all | 1 << bit);
    let offset = shape
        .modifiers
        .iter()
        .find(|m| m.field.start == 0 && m.format.style == "Decimal" && !m.fixed);
    // A negative offset needs its sign extended, and takes the slow path.
    let offset_mask = offset.map_or(0, |m| m.field.mask() >> u32::from(m.format.sign == "Signed"));
    let defaults = shape.modifiers.iter().map(|modifier| modifier.field.place(modifier.default));
    format!(
        "Lanes {{ signs: {signs}, mask: {}, usual: {}, modifiers: {}, offset_mask: {offset_mask}, \
         offset_place: {}, lanes: {}, number: {}, operand_count: {}, elsewhere: {}, is_whole: {is_whole} }}",
        (bits_without_operands(shape) & !signs & !offset_mask) as u64,
        defaults.fold(shape.usual, |all, bits| all | bits) as u64,
        places.defaults(&shape.modifiers),
        offset.map_or(0, |modifier| places.start(modifier)),
        list((0..LANES).map(|index| lane(in_lane(index)))),
        option(number.map(|(index, kind)| format!(
            "crate::lanes::NumberLane {{ is_second: {}, kind: crate::lanes::NumberKind::{kind} }}",
            index == 1
        ))),
        shape.slots.len(),
        elsewhere.fold(0, |all, (index, _)| all | 1 << index),
    )
}

fn bits_without_operands(shape: &Shape) -> u128 {
    let flags = shape.slots.iter().flat_map(|slot| slot.flag_bits).flatten().map(|bit| 1 << bit);
    let modifiers = shape.modifiers.iter().map(|modifier| modifier.field.mask());
    let unused =
        shape.slots.iter().filter(|slot| is_usually_off(slot)).map(|slot| slot.field.mask());
    let frame =
        shape.select_mask | shape.reserved | shape.ignored | u128::from(shape.format.prefix_mask());
    flags.chain(modifiers).chain(unused).fold(frame, |all, bits| all | bits)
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

/// Whether it is a code whose width is that of its type, with the usual modifiers.
fn is_plain(slot: &Slot) -> bool {
    matches!(slot.codec, Codec::Code)
        && matches!(slot.width.as_deref(), None | Some("PlusTfe"))
        && slot.field.mask() >> 64 == 0
}

fn is_usually_off(slot: &Slot) -> bool {
    slot.width.as_deref() == Some("BufferAddress")
        || matches!(&slot.codec, Codec::Immediate(format) if format.style == "Off")
}

/// The kind of an operand in the low 16 bits, unless its style gives some values no meaning.
fn number_kind(slot: &Slot) -> Option<&str> {
    let Codec::Immediate(format) = &slot.codec else { return None };
    match format.style.as_str() {
        _ if slot.field.mask() != 0xffff => None,
        "Hex" | "Small" | "Decimal" | "DelayAlu" | "Depctr" => Some("Immediate"),
        kind @ ("Branch" | "Wait") => Some(kind),
        _ => None,
    }
}
