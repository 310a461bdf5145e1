//! Between bytes and an instruction, by a plan's moves and cases.

use gpuisa_tables::sass::fast::{Index, Operands, Plan, mask};
use gpuisa_tables::sass::{Word, common};

use crate::sass::{LENGTH, codec, decode, encode, form, scan};
use crate::types::encoded::Encoded;
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::{Flow, Instruction, Opcode, Operand, Scan, Target};

/// The indices of the bits that are set.
#[inline]
pub(super) fn members(set: u16) -> impl Iterator<Item = usize> {
    let sets = core::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)));
    sets.take_while(|&set| set != 0).map(|set| set.trailing_zeros() as usize)
}

#[inline(always)]
fn identify(index: &Index, code: &[u8]) -> Option<(u128, u16, &'static Plan)> {
    let bits = u128::from_le_bytes(*code.first_chunk()?);
    let word = Word::from(bits);
    let code = scan::variant(&word) << common::OPCODE.width() | common::OPCODE.get(&word);
    index.by_word(bits, code).map(|(row, plan)| (bits, row, plan))
}

#[inline]
pub(crate) fn scan(index: &Index, _: Target, code: &[u8]) -> Option<Scan> {
    let (bits, row, plan) = identify(index, code)?;
    let (mut flow, mut may_have_target) = (Flow::Next, false);
    if !plan.is_straight {
        let row = index.isa.row(row.into())?;
        (flow, may_have_target) = (form::flow_of(row, &bits.into()), row.has_target());
    }
    Some(Scan { length: LENGTH, opcode: Opcode(plan.opcode), flow, may_have_target })
}

/// `out` gives the target.
#[inline]
pub(crate) fn decode_into(index: &Index, code: &[u8], out: &mut Instruction) -> Option<()> {
    let (bits, number, plan) = identify(index, code)?;
    let (row, word, mut operands) =
        (index.isa.row(number.into())?, Word::from(bits), Operands::default());
    plan.read(bits, &mut operands);
    out.operands.iter_mut().zip(operands).for_each(|(to, bits)| *to = Operand::from_bits(bits));
    (out.form.opcode, out.form.id) = (Opcode(plan.opcode), FormId { row: number, shape: 0 });
    (out.operand_count, out.length) = (plan.operand_count, LENGTH as u8);
    out.modifiers = Word::from(bits & mask(plan.modifier_mask)).halves();
    out.ignored = Word::from((bits ^ mask(plan.defaults)) & mask(plan.ignored)).halves();
    out.extra = Extra::Sass { guard: form::guard(row, &word), control: decode::control(&word) };
    for at in members(plan.intricate) {
        let slot = row.slot(at)?;
        form::keep(out, at, slot, codec::read(slot, &word), &word);
    }
    Some(())
}

pub(super) fn word_of(index: &Index, instruction: &Instruction) -> Option<Word> {
    let (plan, row) = (index.plan(instruction.form.id.row)?, form::row(index.isa, instruction)?);
    let (held, ignored) = (u128::from(form::held(instruction)), instruction.ignored_bits());
    let is_plain = held & !mask(plan.modifier_mask) | ignored & !mask(plan.ignored) == 0;
    let mut left = Operands::default();
    left.iter_mut().zip(instruction.operands).for_each(|(to, operand)| *to = operand.bits());
    let mut word = Word::from(plan.blank() ^ ignored | held | plan.write(&mut left));
    for at in members(plan.intricate) {
        codec::write(
            row.slot(at)?,
            Operand::from_bits(core::mem::take(left.get_mut(at)?)),
            &mut word,
        )
        .ok()?;
    }
    let (guard, control) = instruction.scheduling()?;
    encode::write_control(control, &mut word).ok()?;
    let fits = left.iter().fold(0, |all, bits| all | bits) == 0
        && encode::write_guard(row, guard, &mut word);
    (is_plain && plan.is_writable && fits && !plan.forbids(word.into())).then_some(word)
}

pub(crate) fn encode(index: &Index, instruction: &Instruction) -> Option<Encoded> {
    let halves = word_of(index, instruction)?.halves();
    Some(Encoded { halves, length: LENGTH as u8, is_plain: false })
}

#[inline]
pub(crate) fn flow(index: &Index, instruction: &Instruction) -> Option<Flow> {
    match index.plan(instruction.form.id.row)?.is_straight {
        true => Some(Flow::Next),
        false => {
            Some(form::flow_of(form::row(index.isa, instruction)?, &word_of(index, instruction)?))
        }
    }
}
