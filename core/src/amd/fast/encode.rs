//! From an instruction to bytes. An operand fits if reading its bits gives it back.

use gpuisa_tables::amd::Words;
use gpuisa_tables::amd::fast::{Entry, IS_LITERAL, Index, Plan, Slot, UNSURE};

use super::decode::is_of;
use crate::amd::modifiers::{self, Values};
use crate::amd::scan::WORD;
use crate::amd::symbolic::wait;
use crate::amd::{WaitCounts, form};
use crate::types::encoded::{Encoded, Miss};
use crate::types::form::FormId;
use crate::types::operand::tag;
use crate::{Flow, Instruction, Operand, OperandFlags};

/// The first entry of an instruction's form, with its second operation.
#[inline(always)]
pub(super) fn entry_of(index: &Index, instruction: &Instruction) -> Option<&'static Entry> {
    match instruction.paired_id() {
        None => index.by_form(instruction.opcode().0, instruction.form.id.shape),
        Some(_) => entries_of(index, instruction).next(),
    }
}

#[inline]
fn entries_of(
    index: &Index,
    instruction: &Instruction,
) -> impl Iterator<Item = &'static Entry> + use<> {
    let ids = [instruction.form.id, instruction.paired_id().unwrap_or(FormId::NONE)];
    let all = index.by_opcode(instruction.opcode().0);
    all.filter(move |entry| [entry.id, entry.paired_id].map(FormId::from) == ids)
}

#[inline]
pub(crate) fn flow(index: &Index, instruction: &Instruction) -> Option<Flow> {
    Some(form::flow(index.by_form(instruction.opcode().0, instruction.form.id.shape)?.plan().flow))
}

/// Adds the literal behind the words. `codes` has the marks of all operands.
#[inline(always)]
pub(super) fn finish(plan: &Plan, [low, high]: [u64; 2], codes: u16, literal: u32) -> Encoded {
    let second = if usize::from(plan.length) == WORD { u64::from(literal) << 32 } else { 0 };
    let length = plan.length + WORD as u8 * u8::from(codes & IS_LITERAL != 0);
    Encoded { halves: [low | second, high | u64::from(literal)], length, is_plain: true }
}

#[inline(always)]
pub(crate) fn encode_directly(index: &Index, instruction: &Instruction) -> Option<Encoded> {
    let entry = index.by_form(instruction.opcode().0, instruction.form.id.shape)?;
    let (plan, [values, _], [low, high]) =
        (entry.plan(), instruction.modifiers, instruction.ignored);
    let mut word = plan.blank[0] | u64::from(entry.op_bits) | plan.offset_bits(values);
    let (mut wrong, mut codes) = ((values ^ plan.values) & !plan.offset_mask | low | high, 0);
    for (field, operand) in plan.fields.iter().zip(instruction.operands.map(Operand::bits)) {
        let code = index.code(operand);
        wrong |= field.held(operand, code, 0) ^ operand;
        (word, codes) = (word | field.place(operand, code), codes | code);
    }
    let encoded = finish(plan, [word, 0], codes, instruction.literal_bits() as u32);
    (wrong == 0 && encoded.length == instruction.length).then_some(encoded)
}

pub(crate) fn encode(index: &Index, instruction: &Instruction) -> Option<Encoded> {
    (instruction.ignored_bits() == 0).then_some(())?;
    let first = entry_of(index, instruction)?;
    let others =
        || entries_of(index, instruction).skip(1).find_map(|it| encode_as(index, it, instruction));
    encode_as(index, first, instruction).or_else(others)
}

fn encode_as(index: &Index, entry: &Entry, instruction: &Instruction) -> Option<Encoded> {
    let (plan, [values, _]) = (entry.plan(), instruction.modifiers);
    let (mut halves, mut codes) = (start(entry, values), 0);
    if (values ^ plan.values) & !plan.offset_mask != 0 {
        let mut words = Words::from_halves(halves);
        for field in form::modified_shape(index.isa, instruction).modifiers() {
            let value = Values::of(instruction).get(modifiers::name(field));
            words.set(field.bits, modifiers::bits(field.format, value));
        }
        halves = words.halves();
    }
    for (slot, &operand) in plan.slots().iter().zip(instruction.operands()) {
        codes |= put(index, slot, operand, &mut halves).ok()?;
    }
    let encoded = finish(plan, halves, codes, instruction.literal_bits() as u32);
    (is_of(entry, halves) && encoded.length == instruction.length).then_some(encoded)
}

/// The bits of an entry with the offset among `values`, and no operands.
#[inline(always)]
pub(super) fn start(entry: &Entry, values: u64) -> [u64; 2] {
    let plan = entry.plan();
    let ([low, high], offset) = (plan.blank, plan.offset_bits(values));
    let (in_low, in_high) = if plan.offset_half == 0 { (offset, 0) } else { (0, offset) };
    [low | u64::from(entry.op_bits) | in_low, high | in_high]
}

/// Adds an operand to the bits of those before it, and gives its code. A miss leaves them as they were.
#[inline(always)]
pub(super) fn put(
    index: &Index,
    slot: &Slot,
    operand: Operand,
    halves: &mut [u64; 2],
) -> Result<u16, Miss> {
    let (bits, code) = (operand.bits(), index.code(operand.bits()));
    if slot.held(halves[0], bits, code) == bits {
        *halves = slot.with_field(*halves, bits, code);
    } else {
        *halves = put_with_bits(index, slot, operand, *halves)?;
    }
    Ok(code)
}

/// The same for an operand that needs more than its field, or does not fit.
#[inline(never)]
fn put_with_bits(
    index: &Index,
    slot: &Slot,
    operand: Operand,
    halves: [u64; 2],
) -> Result<[u64; 2], Miss> {
    let (bits, flags) = (operand.bits(), operand.flags());
    if slot.is_wait {
        (operand.tag() == tag::WAIT && flags.is_empty()).then_some(()).ok_or(Miss::Unsure)?;
        let counts = wait::encode(index.isa.symbols, WaitCounts::unpack(operand.payload()));
        let number = Operand::pack(tag::WAIT, 0, counts.ok_or(Miss::Unsure)?);
        return Ok(slot.with_field(halves, number.bits(), 0));
    }
    let code =
        index.code(bits) | if flags.contains(OperandFlags::HIGH) { slot.high_code } else { 0 };
    let own_flags = flags & OperandFlags::from_bits_retain(slot.flags.into());
    let [low, high] = slot.with_field(halves, bits, code);
    let halves = [low | slot.place_bits(own_flags.bits() as u8, code), high];
    match slot.read(&halves) ^ operand.with_flags(flags - own_flags).bits() {
        0 => Ok(halves),
        UNSURE => Err(Miss::Unsure),
        _ => Err(Miss::Refused),
    }
}
