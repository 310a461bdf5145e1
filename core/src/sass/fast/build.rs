//! From an opcode, modifiers and arguments straight to bytes, trying the forms in the compact build's order.

use gpuisa_tables::SASS_BASE;
use gpuisa_tables::sass::fast::{Candidate, Index, Operands, Plan, State, UNSURE, mask, signature};
use gpuisa_tables::sass::{FIRST_INVALID, Row, Word};

use super::codec::{decode_into, members};
use crate::sass::build::operand;
use crate::sass::build::select::is_bare_uniform;
use crate::sass::{Guard, LENGTH, encode, form, schedule, validate};
use crate::types::encoded::{Encoded, Miss};
use crate::types::instruction::MAX_OPERANDS;
use crate::{Argument, Builder, Instruction};

#[inline]
pub(crate) fn build(index: &Index, builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    let signature = signature(arguments.iter().map(|argument| argument.operand.tag()));
    let (candidates, hides_width) = index.by_opcode(builder.opcode.0, signature);
    let is_plain = builder.paired.is_none() && arguments.len() <= MAX_OPERANDS;
    (is_plain && !(hides_width && arguments.iter().any(is_bare_uniform))).then_some(())?;
    for candidate in candidates {
        let (plan, row) = (index.plan(candidate.row)?, index.isa.row(candidate.row.into())?);
        if builder.encoding.is_some_and(|wanted| wanted != form::encoding_of(row)) {
            continue;
        }
        match with_modifiers(plan, builder)
            .and_then(|bits| with_operands(plan, row, candidate, arguments, bits))
        {
            Ok(bits) => return finish(index, builder, plan, row, bits.into()),
            Err(Miss::Unsure) => return None,
            Err(Miss::Refused) => {}
        }
    }
    None
}

#[inline(always)]
fn with_modifiers(plan: &Plan, builder: &Builder) -> Result<u128, Miss> {
    let at = |state| State::at(state).filter(|_| state != UNSURE).ok_or(Miss::Unsure);
    let (mut state, mut bits) = (at(plan.state)?, plan.blank());
    for &(modifier, value) in builder.modifiers {
        match (modifier.0, value) {
            (SASS_BASE.., 0) => {}
            (SASS_BASE..FIRST_INVALID, 1) => {
                let step = state.step(modifier.0).ok_or(Miss::Refused)?;
                (state, bits) = (at(step.state)?, bits ^ mask(step.flips));
            }
            _ => return Err(Miss::Unsure),
        }
    }
    if state.end == u16::MAX { Err(Miss::Refused) } else { Ok(bits ^ mask(state.end)) }
}

#[inline(always)]
fn with_operands(
    plan: &Plan,
    row: Row,
    Candidate { omitted, .. }: Candidate,
    arguments: &[Argument],
    start: u128,
) -> Result<u128, Miss> {
    plan.is_writable.then_some(()).ok_or(Miss::Unsure)?;
    let mut left = Operands::default();
    if omitted == 0 {
        left.iter_mut().zip(arguments).for_each(|(to, argument)| *to = argument.operand.bits());
    } else {
        let each =
            (0..plan.operand_count.into()).map_while(|at| argument(row, omitted, arguments, at));
        left.iter_mut().zip(each).for_each(|(to, argument)| *to = argument.operand.bits());
    }
    let mut bits = start | plan.write(&mut left);
    if left.iter().take(MAX_OPERANDS).fold(plan.intricate.into(), |all: u64, bits| all | bits) != 0
    {
        let is_left = left.iter().rev().fold(0, |set, &bits| set << 1 | u16::from(bits != 0));
        bits = with_others(row, (omitted, arguments), is_left | plan.intricate, bits)?;
    }
    match plan.forbids(bits) {
        true => Err(Miss::Refused),
        false => plan.aligns(bits).then_some(bits).ok_or(Miss::Unsure),
    }
}

/// The argument for the operand at `at`, or its default.
fn argument(row: Row, omitted: u16, arguments: &[Argument], at: usize) -> Option<Argument> {
    let bit = 1u16.wrapping_shl(at as u32);
    match omitted & bit {
        0 => arguments.get(at.wrapping_sub((omitted & (bit - 1)).count_ones() as usize)).copied(),
        _ => form::default(row.slot(at)?).map(Argument::from),
    }
}

/// Has the compact build write the operands in `set` anew.
#[inline(never)]
fn with_others(
    row: Row,
    (omitted, arguments): (u16, &[Argument]),
    set: u16,
    bits: u128,
) -> Result<u128, Miss> {
    let each =
        || members(set).map(|at| Some((at, row.slot(at)?, argument(row, omitted, arguments, at)?)));
    let mut word = Word::from(bits);
    for found in each() {
        let (_, slot, argument) = found.ok_or(Miss::Unsure)?;
        operand::is_of_kind(slot, &argument.given()).then_some(()).ok_or(Miss::Refused)?;
        operand::fit(slot, &argument, 0, &mut word).or(Err(Miss::Refused))?;
    }
    let is_legal = |(at, slot, argument)| {
        operand::check_count(slot, &argument, &word).is_ok()
            && validate::check_alignment(row, at, &word).is_ok()
    };
    each().flatten().all(is_legal).then_some(word.into()).ok_or(Miss::Unsure)
}

/// Adds the guard and the control bits.
#[inline(always)]
fn finish(
    index: &Index,
    builder: &Builder,
    plan: &Plan,
    row: Row,
    mut word: Word,
) -> Option<Encoded> {
    encode::write_guard(row, builder.guard.unwrap_or(Guard::ALWAYS), &mut word).then_some(())?;
    let control = builder.control.unwrap_or_else(|| schedule::default_control(row, &word, false));
    encode::write_control(control, &mut word).ok()?;
    validate::keeps(row.control()?, control, gpuisa_tables::sass::common::REUSE.get(&word)).ok()?;
    let encoded =
        Encoded { halves: word.halves(), length: LENGTH as u8, is_plain: plan.is_straight };
    if builder.control.is_none() {
        let instruction = &mut Instruction::unread(builder.target);
        decode_into(index, &encoded.bytes(), instruction)?;
        schedule::no_ops(row, instruction, false).ok()?;
    }
    Some(encoded)
}
