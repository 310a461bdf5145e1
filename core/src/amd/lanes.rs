//! The fast paths of decoding and encoding. See [`Lanes`].

use gpuisa_tables::amd::{Isa, Lane, Lanes, NumberKind, NumberLane, PackedCode, Row, UsualWord};

use super::registers::code_of;
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::for_wave;
use super::{WaitCounts, form};
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{Form, Instruction, Opcode, Operand, OperandFlags, Target, Value};

/// The operands of some lanes, as far as they go.
#[derive(Default)]
struct Tally {
    all_bits: u64,
    literal_bit: u32,
}

impl Tally {
    /// The operand that `field` means in `lane`.
    #[inline(always)]
    fn add(&mut self, isa: &Isa, lane: &Lane, conditions: u16, field: u32) -> Operand {
        let codes @ [first, ..] = &isa.codes.packed;
        let code =
            codes.get((u32::from(lane.base) + field) as usize % codes.len()).unwrap_or(first);
        let bits = code.filtered(for_wave(&lane.filters, conditions));
        self.all_bits |= bits;
        self.literal_bit |= code.literal_bit();
        Operand::from_bits(bits)
    }

    #[inline(always)]
    fn is_sure(&self) -> bool {
        self.all_bits & PackedCode::DOUBTS == 0
    }
}

/// `None` for wait counts beside ignored bits.
#[inline(always)]
fn number_operand(isa: &Isa, lane: NumberLane, bits: u16) -> Option<Operand> {
    Some(Operand::new(match lane.kind {
        NumberKind::Immediate => Value::Immediate(bits.into()),
        NumberKind::Branch => Value::Branch(i32::from(bits as i16) * WORD as i32),
        NumberKind::Wait => Value::Wait(wait_counts(isa, bits.into())?),
    }))
}

#[inline(never)]
fn wait_counts(isa: &Isa, bits: u32) -> Option<WaitCounts> {
    let counters = isa.symbols.wait_counters.iter().fold(0, |all, field| all | field.mask());
    (bits & !counters == 0).then(|| wait::decode(isa.symbols, bits))
}

/// The modifier values of a word whose other modifiers are the usual ones.
#[inline(always)]
fn modifiers(usual: &UsualWord, word: u64) -> [u64; 2] {
    let offset = (word & u64::from(usual.offset_mask)).wrapping_shl(usual.offset_place.into());
    [u64::from(usual.modifiers) | offset, 0]
}

#[inline(always)]
fn single_lanes(isa: &Isa, lanes: &Lanes) -> Option<[&'static Lane; 4]> {
    let [a, b, c, d] = lanes.lanes;
    let lane = |index| isa.single_lanes.get(usize::from(index));
    Some([lane(a)?, lane(b)?, lane(c)?, lane(d)?])
}

/// The first of a row's lanes, from the one at `start`, that `accepts` likes.
#[inline(always)]
fn find(
    isa: &Isa,
    row: Row,
    start: u8,
    accepts: impl Fn(&Lanes, &UsualWord) -> bool,
) -> Option<(&'static Lanes, &'static UsualWord)> {
    let mut index = row.lanes() + usize::from(start);
    loop {
        let lanes = isa.lanes.get(index)?;
        let usual = isa.usual_words.get(usize::from(lanes.usual))?;
        if accepts(lanes, usual) {
            return Some((lanes, usual));
        } else if lanes.audience & Lanes::LAST != 0 {
            return None;
        }
        index += 1;
    }
}

/// The instruction, if it is only operands that the lanes vouch for. Each load here waits for the one
/// before, so the shape itself is left alone.
#[inline(always)]
pub(super) fn decode(isa: &Isa, target: Target, bytes: &[u8; 3 * WORD]) -> Option<Instruction> {
    let (word, conditions) = (u64::from_le_bytes(*bytes.first_chunk()?), target.conditions());
    let format = scan::format(isa, scan::format_index(isa, word as u32))?;
    let index = scan::row_of(format, word as u32)?;
    let (row, presence) = (*isa.rows.get(usize::from(index))?, form::presence(isa, conditions));
    let (lanes, usual) = find(isa, row, format.first_lanes, |lanes, usual| {
        presence.includes(lanes.audience) & (word & usual.mask == usual.bits)
    })?;

    // Four variables stay in registers, where an array would go through memory and stall.
    let mut tally = Tally::default();
    let mut read = |lane: &Lane| {
        let field = word.rotate_right(lane.rotation.into()) as u32 & u32::from(lane.mask);
        tally.add(isa, lane, conditions, field)
    };
    let [lane_a, lane_b, lane_c, lane_d] = single_lanes(isa, lanes)?;
    let (mut a, mut b, mut c, mut d) = (read(lane_a), read(lane_b), read(lane_c), read(lane_d));
    if !tally.is_sure() {
        return None;
    }
    if let signs @ 1.. = word & usual.signs {
        let signed = |operand: Operand, lane: &Lane| {
            let [neg, abs] = lane.sign_bits.map(|bit| signs.wrapping_shr(bit.into()) as u16 & 1);
            operand.with_flags(OperandFlags::from_bits_retain(neg | abs << 1))
        };
        (a, b, c, d) = (signed(a, lane_a), signed(b, lane_b), signed(c, lane_c), signed(d, lane_d));
    }
    if let Some(lane) = usual.number {
        let number = number_operand(isa, lane, word as u16)?;
        (a, b) = if lane.is_second { (a, number) } else { (number, b) };
    }
    let (mut literal, mut length) = (0, format.length);
    if tally.literal_bit != 0 {
        // As a branch, this lets the next instruction start before the lanes are done.
        core::hint::cold_path();
        literal = u32::from_le_bytes(*bytes.get(length.into()..)?.first_chunk()?);
        length += WORD as u8;
    }
    let id = FormId { row: index, shape: row.shape() + u16::from(lanes.shape) };
    let form = Form { target, opcode: Opcode(row.opcode()), id };
    Some(Instruction {
        operands: [a, b, c, d, Operand::OFF, Operand::OFF, Operand::OFF, Operand::OFF],
        modifiers: modifiers(usual, word),
        operand_count: lanes.operand_count,
        ..Instruction::blank(form, length, Extra::Amd { literal: [literal, 0], paired: None })
    })
}

/// The words of an instruction that is only operands that surely fit.
#[inline]
pub(super) fn encode(isa: &Isa, instruction: &Instruction) -> Option<[u32; 3]> {
    let (id, conditions) = (instruction.form.id, instruction.target().conditions());
    let row = *isa.rows.get(usize::from(id.row))?;
    let is_for_shape = |lanes: &Lanes| {
        (row.shape() + u16::from(lanes.shape) == id.shape) & (lanes.audience & !Lanes::LAST != 0)
    };
    // Short and long forms follow each other at random, so that choice takes no branch.
    let first = isa.lanes.get(row.lanes())?;
    let start = u8::from(!is_for_shape(first) & (first.audience & Lanes::LAST == 0));
    let (lanes, usual) = find(isa, row, start, |lanes, _| is_for_shape(lanes))?;
    let format = scan::format(isa, usual.format)?;
    let op = form::place_of(isa, id.row).wrapping_sub(format.first_row);
    let mut word = usual.bits | u64::from(format.place(op));
    let [values, _] = instruction.modifiers;
    word |= values.wrapping_shr(usual.offset_place.into()) & u64::from(usual.offset_mask);
    let mut is_sure =
        (instruction.modifiers == modifiers(usual, word)) & (instruction.ignored_bits() == 0);
    let mut tally = Tally::default();
    let mut number_index = usize::MAX;
    if let Some(lane) = usual.number {
        number_index = lane.is_second.into();
        let given = *instruction.operands.get(number_index)?;
        let bits = match given.value() {
            Value::Branch(offset) => (offset / WORD as i32) as u16,
            Value::Wait(counts) => wait::encode(isa.symbols, counts)? as u16,
            _ => given.payload() as u16,
        };
        is_sure &= number_operand(isa, lane, bits) == Some(given);
        word |= u64::from(bits);
    }
    for (index, (lane, &given)) in
        single_lanes(isa, lanes)?.iter().zip(&instruction.operands).enumerate()
    {
        // Bits that the field cannot hold drop out here, and the operand then reads as another.
        let field = code_of(isa, given).wrapping_sub(lane.base.into()) & u32::from(lane.mask);
        is_sure &= (tally.add(isa, lane, conditions, field) == given) | (index == number_index);
        word |= u64::from(field).rotate_left(lane.rotation.into());
    }
    let length = format.length + WORD as u8 * u8::from(tally.literal_bit != 0);
    let literal = instruction.literal_bits() as u32;
    let second = if format.length == WORD as u8 { literal } else { (word >> 32) as u32 };
    (is_sure & tally.is_sure() & (length == instruction.length)).then_some([
        word as u32,
        second,
        literal,
    ])
}
