//! The fast paths of decoding and encoding. See [`gpuisa_tables::lanes`].

use gpuisa_tables::amd::Isa;
use gpuisa_tables::lanes::{Lane, LaneCode, Lanes, NumberKind, NumberLane};

use super::registers::code_of;
use super::scan::WORD;
use super::symbolic::wait;
use super::width::for_wave;
use super::{WaitCounts, form};
use crate::instruction::MAX_OPERANDS;
use crate::{Instruction, Operand, OperandFlags, Value};

/// What the lanes make of a word.
pub(super) struct Reading {
    pub operands: [Operand; MAX_OPERANDS],
    pub has_literal: bool,
    /// Whether every lane vouches for its operand.
    pub is_sure: bool,
}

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
        let [first, ..] = isa.lane_codes;
        let index = (u32::from(lane.base) + field) as usize % isa.lane_codes.len();
        let code = isa.lane_codes.get(index).unwrap_or(first);
        let bits = code.filtered(for_wave(&lane.filters, conditions));
        self.all_bits |= bits;
        self.literal_bit |= code.literal_bit();
        Operand::from_bits(bits)
    }

    #[inline(always)]
    fn is_sure(&self) -> bool {
        self.all_bits & LaneCode::DOUBTS == 0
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
    Some(wait::decode(isa.symbols, bits))
        .filter(|&counts| wait::encode(isa.symbols, counts) == Some(bits))
}

/// The modifier values of a word whose other modifiers are the usual ones.
#[inline(always)]
pub(super) fn modifiers(lanes: &Lanes, word: u64) -> [u64; 2] {
    [
        lanes.modifiers
            | (word & u64::from(lanes.offset_mask)).wrapping_shl(lanes.offset_place.into()),
        0,
    ]
}

#[inline(always)]
pub(super) fn read(isa: &Isa, lanes: &Lanes, conditions: u16, word: u64) -> Reading {
    // Four variables stay in registers, where an array would go through memory and stall.
    let mut tally = Tally::default();
    let mut read = |lane: &Lane| {
        let field = word.rotate_right(lane.rotation.into()) as u32 & u32::from(lane.mask);
        tally.add(isa, lane, conditions, field)
    };
    let [lane_a, lane_b, lane_c, lane_d] = &lanes.lanes;
    let (mut a, mut b, mut c, mut d) = (read(lane_a), read(lane_b), read(lane_c), read(lane_d));
    if let signs @ 1.. = word & lanes.signs {
        let signed = |operand: Operand, lane: &Lane| {
            let [neg, abs] = lane.sign_bits.map(|bit| signs.wrapping_shr(bit.into()) as u16 & 1);
            operand.with_flags(OperandFlags::from_bits_retain(neg | abs << 1))
        };
        (a, b, c, d) = (signed(a, lane_a), signed(b, lane_b), signed(c, lane_c), signed(d, lane_d));
    }
    if let Some(lane) = lanes.number {
        let number = number_operand(isa, lane, word as u16);
        tally.all_bits |= if number.is_some() { 0 } else { LaneCode::DOUBTS };
        let number = number.unwrap_or(Operand::OFF);
        (a, b) = if lane.is_second { (a, number) } else { (number, b) };
    }
    let operands = [a, b, c, d, Operand::OFF, Operand::OFF, Operand::OFF, Operand::OFF];
    Reading { operands, has_literal: tally.literal_bit != 0, is_sure: tally.is_sure() }
}

/// The word of an instruction that is only operands that surely fit.
#[inline]
pub(super) fn write(isa: &Isa, instruction: &Instruction) -> Option<u128> {
    let (id, conditions) = (instruction.form.id, instruction.target().conditions());
    let shape = form::shape(isa, id);
    let lanes = isa.lanes.get(usize::from(shape.lanes)).filter(|lanes| lanes.is_whole)?;
    let op = u64::from(id.row.wrapping_sub(shape.format.first_row));
    let mut word = lanes.usual | op.wrapping_shl(shape.format.op.start.into());
    let [values, _] = instruction.modifiers;
    word |= values.wrapping_shr(lanes.offset_place.into()) & u64::from(lanes.offset_mask);
    let mut is_sure =
        (instruction.modifiers == modifiers(lanes, word)) & (instruction.ignored_bits() == 0);
    let mut tally = Tally::default();
    let mut number_index = usize::MAX;
    if let Some(lane) = lanes.number {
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
    for (index, (lane, &given)) in lanes.lanes.iter().zip(&instruction.operands).enumerate() {
        // Bits that the field cannot hold drop out here, and the operand then reads as another.
        let field = code_of(isa, given).wrapping_sub(lane.base.into()) & u32::from(lane.mask);
        is_sure &= (tally.add(isa, lane, conditions, field) == given) | (index == number_index);
        word |= u64::from(field).rotate_left(lane.rotation.into());
    }
    let has_literal = tally.literal_bit != 0;
    let literal = u128::from(instruction.literal_word());
    let literal = if shape.length == WORD as u8 { literal << 32 } else { literal << 64 };
    (is_sure & tally.is_sure() & (has_literal == (instruction.length > shape.length)))
        .then_some(u128::from(word) | literal)
}
