//! From a request straight to bytes. The compact build fits the operands that a layout cannot.

use gpuisa_tables::fast::{Encoded, Miss, Operands};
use gpuisa_tables::members;
use gpuisa_tables::sass::fast::{Candidate, Index, Plan, Schedule, Signature};
use gpuisa_tables::sass::{Row, Word};

use super::codec::{assembled, decode};
use crate::sass::build::{operand, select::is_bare_uniform};
use crate::sass::{Control, Guard, form, schedule, validate};
use crate::types::instruction::Decoding;
use crate::{Argument, Builder, Instruction, Operand};
#[cfg(feature = "hazard")]
use {super::codec::read, crate::sass::coded::Coded, gpuisa_tables::sass::fast::INDEXES};

/// The operands, and the arguments that they come from if some may not be settled.
type Given<'a> = (&'a Operands, Option<&'a [Argument]>);

#[inline(always)]
pub(crate) fn build(index: &Index, builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    Some(choose(index, builder, arguments, &mut Operands::default(), builder.control)?.0)
}

#[inline(always)]
pub(crate) fn build_in(
    index: &Index,
    builder: &Builder,
    arguments: &[Argument],
    instruction: &mut Instruction,
) -> Option<Encoded> {
    let (target, mut operands) = (builder.target, Operands::default());
    let (encoded @ Encoded { bits, .. }, form) =
        choose(index, builder, arguments, &mut operands, builder.control)?;
    *instruction = match form.filter(|(_, plan)| plan.is_straight) {
        Some(form) => assembled(target, form, bits, operands),
        None => decode(index, &bits.to_le_bytes(), &mut Decoding::new(target)).ok()?,
    };
    Some(encoded)
}

/// For a tracker: an instruction that goes straight on, with `control` in place of its own control bits, since the
/// default ones take long to find. It fills in `operands`, and gives those that the instruction has.
#[cfg(feature = "hazard")]
#[inline(always)]
pub(crate) fn build_straight<'a>(
    builder: &Builder,
    arguments: &[Argument],
    control: Control,
    operands: &'a mut Operands,
) -> Option<(Coded, &'a [u64])> {
    let index = (*INDEXES.get(builder.target.fast_number())?)?;
    let (Encoded { bits, .. }, form) = choose(index, builder, arguments, operands, Some(control))?;
    let (row, plan) = form.or_else(|| index.by_word(bits)).filter(|(_, plan)| plan.is_straight)?;
    if form.is_none() {
        *operands = read(index, row, plan, bits)?;
    }
    let coded = Coded { row: index.isa.row(row.into())?, word: bits.into() };
    Some((coded, operands.get(..plan.operand_count.into())?))
}

/// It fills in `operands`, and gives the row and the plan too if the instruction has just those.
#[inline(always)]
fn choose(
    index: &Index,
    builder: &Builder,
    arguments: &[Argument],
    operands: &mut Operands,
    control: Option<Control>,
) -> Option<(Encoded, Option<(u16, &'static Plan)>)> {
    (builder.paired.is_none() && builder.encoding.is_none()).then_some(())?;
    let mut signature = Signature::EMPTY;
    for (place, argument) in operands.get_mut(..arguments.len())?.iter_mut().zip(arguments) {
        (*place, signature) = (argument.operand.bits(), signature.and(argument.operand.bits()));
    }
    let given @ (operands, _) = (&*operands, Some(arguments));
    let write = |candidate: &_, plan: &_, start| write(index, (candidate, plan), given, start);
    index.build(
        builder.opcode.0,
        (operands, signature),
        builder.settings(),
        write,
        #[inline(always)]
        |row, word| {
            let control = match control {
                Some(given) => bytes(given),
                None => bytes(default_control(index, row, operands, word)?),
            };
            let Guard { predicate: it, negated } = builder.guard.unwrap_or(Guard::ALWAYS);
            Some(Schedule::new([it.file.0, it.count], it.first, negated.into(), control))
        },
    )
}

#[inline(always)]
fn bytes(Control { stall, yields, write_barrier, read_barrier, wait_mask }: Control) -> u64 {
    Schedule::control(stall, yields, [write_barrier, read_barrier], wait_mask)
}

/// Unless it may need no-ops behind it. Where a result is left out, a source counts in its place.
#[inline(never)]
fn default_control(index: &Index, row: u16, operands: &Operands, bits: u128) -> Option<Control> {
    let row = index.isa.row(row.into())?;
    let control = schedule::default_control(row, &bits.into(), false);
    (schedule::latency(row, operands.iter().copied().map(Operand::from_bits)) <= control.stall)
        .then_some(control)
}

/// Adds the operands to `start`, with a default for each that is left out.
#[inline(never)]
pub fn write(
    index: &Index,
    form: (&Candidate, &Plan),
    given: Given,
    start: u128,
) -> Result<u128, Miss> {
    let (&Candidate { row, omitted, .. }, plan) = form;
    let row = index.isa.row(row.into()).ok_or(Miss::Unsure)?;
    let is_bare = |&bits: &u64| is_bare_uniform(&Operand::from_bits(bits).into());
    (!plan.hides_width || !given.0.iter().any(is_bare)).then_some(()).ok_or(Miss::Unsure)?;
    let mut own = given.0.iter().copied();
    let (bits, left) = plan.write(&core::array::from_fn(|at| match omitted >> at & 1 {
        0 => own.next().unwrap_or(0),
        _ => row.slot(at).and_then(form::default).map_or(0, Operand::bits),
    }))?;
    let mut word = Word::from(start | bits);
    let each = || {
        members(left)
            .map(usize::from)
            .map(|at| Some((at, row.slot(at)?, argument(row, given, omitted, at)?)))
    };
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

/// The argument for the operand at `at`, or its default.
fn argument(row: Row, (operands, arguments): Given, omitted: u16, at: usize) -> Option<Argument> {
    let bit = 1u16.wrapping_shl(at as u32);
    let own = at.wrapping_sub((omitted & (bit - 1)).count_ones() as usize);
    match (omitted & bit, arguments) {
        (0, Some(arguments)) => arguments.get(own).copied(),
        (0, None) => operands.get(own).map(|&bits| Operand::from_bits(bits).into()),
        _ => form::default(row.slot(at)?).map(Argument::from),
    }
}
