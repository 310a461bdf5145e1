//! Between bytes and an instruction, by a plan.

use gpuisa_tables::fast::{Aim, Encoded, Operands};
use gpuisa_tables::members;
use gpuisa_tables::sass::Word;
use gpuisa_tables::sass::fast::{Index, Plan, REFUSED};

use crate::sass::{LENGTH, codec, decode, encode, form};
use crate::types::instruction::{Decoded, Decoding, Extra};
use crate::types::{form::FormId, operand::tag};
use crate::{Flow, Form, Instruction, Opcode, Operand, Scan, Target};

#[inline(always)]
pub(crate) fn scan(index: &Index, code: &[u8]) -> Option<Scan> {
    let bits = u128::from_le_bytes(*code.first_chunk()?);
    let (row, plan) = index.by_word(bits)?;
    let (flow, may_have_target) =
        if plan.is_straight { (Flow::Next, false) } else { flow(index, row, bits)? };
    Some(Scan { length: LENGTH, opcode: Opcode(plan.opcode), flow, may_have_target })
}

/// The flow of a word, and whether it may have a target.
#[inline(never)]
pub fn flow(index: &Index, row: u16, bits: u128) -> Option<(Flow, bool)> {
    let row = index.isa.row(row.into())?;
    Some((form::flow_of(row, &bits.into()), row.roles().has_target()))
}

/// The operands, unless one is wide. The compact build reads those that the layout leaves out.
#[inline(never)]
pub fn read(index: &Index, row: u16, plan: &Plan, bits: u128) -> Option<Operands> {
    let (row, mut operands) = (index.isa.row(row.into())?, plan.reader()?(bits));
    for at in members(plan.intricate).map(usize::from) {
        *operands.get_mut(at)? = codec::read(row.slot(at)?, &bits.into()).bits();
    }
    operands.iter().all(|&it| it & REFUSED == 0 && it as u8 != tag::WIDE).then_some(operands)
}

#[inline(never)]
pub(crate) fn decode(index: &Index, code: &[u8], call: &mut Decoding) -> Decoded {
    let (target, bits) = (call.target, code.first_chunk().map(|it| u128::from_le_bytes(*it)));
    if let Some(bits) = bits
        && let Some((row, plan)) = index.by_word(bits)
        && let Some(operands) =
            plan.whole_reader().map_or_else(|| read(index, row, plan, bits), |it| Some(it(bits)))
    {
        call.length = LENGTH;
        return Ok(assembled(target, (row, plan), bits, operands));
    }
    call.measure(decode::decode(index.isa, target, code))
}

/// The instruction that has these bits, which hold `operands`.
#[inline(always)]
pub(super) fn assembled(
    target: Target,
    (row, plan): (u16, &Plan),
    bits: u128,
    operands: Operands,
) -> Instruction {
    let ([modifiers, ignored], word) = (plan.held(bits), &bits.into());
    let (guard, control) = (form::guard_of(plan.guard, word), decode::control(word));
    let form = Form { target, opcode: Opcode(plan.opcode), id: FormId { row, shape: 0 } };
    let rest = Instruction::blank(form, LENGTH as u8, Extra::Sass { guard, control });
    let (operands, operand_count) = (operands.map(Operand::from_bits), plan.operand_count);
    Instruction { operands, operand_count, modifiers, ignored, ..rest }
}

pub(crate) fn encode(index: &Index, instruction: &Instruction) -> Option<Encoded> {
    let (plan, row) = (index.plan(instruction.form.id.row)?, form::row(index.isa, instruction)?);
    let start = plan.holding(form::held(instruction).into(), instruction.ignored_bits())?;
    let (bits, left) = plan.write(&instruction.operands.map(Operand::bits)).ok()?;
    let (mut word, (guard, control)) = (Word::from(start | bits), instruction.scheduling()?);
    for at in members(left).map(usize::from) {
        codec::write(row.slot(at)?, instruction.operand(at)?, &mut word).ok()?;
    }
    encode::write_control(control, &mut word).ok()?;
    let fits = left == plan.intricate && encode::write_guard(row, guard, &mut word);
    let encoded = Encoded { bits: word.into(), length: LENGTH as u8, aim: Aim::Anywhere };
    (fits && !plan.forbids(encoded.bits)).then_some(encoded)
}
