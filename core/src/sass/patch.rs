//! SASS's part in patching.

use gpuisa_tables::sass::{Isa, Row, Table, Word, entry, traits};

use super::build::operand;
use super::{Control, LENGTH, NOT_SASS, decode, encode, form, op, scan, schedule, validate};
use crate::types::change::{Change, PINNED};
use crate::{Argument, Error, ErrorKind, Instruction, Modifier, Target};

/// The stalls that NVIDIA's compiler gives a no-op and a branch.
const NO_OP_STALL: u8 = 1;
const JUMP_STALL: u8 = 5;

/// Lets `change` edit the word of an instruction, which must stay in its form.
fn edit(
    isa: &'static Isa,
    instruction: &mut Instruction,
    change: impl FnOnce(Row, &mut Word) -> Result<(), Error>,
) -> Result<(), Error> {
    let (row, mut word) = (form::row(isa, instruction).ok_or(NOT_SASS)?, Word::ZERO);
    encode::assemble(row, instruction, &mut word)?;
    change(row, &mut word)?;
    if !row.matches(&word) {
        return Err(encode::EXCEPTED);
    }
    decode::fill(instruction, row, &word);
    Ok(())
}

pub(crate) fn set_operand(
    isa: &'static Isa,
    instruction: &mut Instruction,
    index: usize,
    argument: &Argument,
) -> Result<(), Error> {
    edit(isa, instruction, |row, word| {
        let (slot, before) = (row.slot(index).ok_or(NOT_SASS)?, *word);
        let fitted = operand::fit(slot, argument, 0, word)
            .and_then(|_| operand::check_count(slot, argument, word));
        fitted.map_err(|fault| fault.error(slot))?;
        let mut others = Word::ZERO;
        let slots = row.slots().enumerate().filter(|&(at, _)| at != index);
        slots.for_each(|(_, other)| other.mark(&mut others));
        match word.xor(before).and(others) != Word::ZERO {
            true => Err(super::fault::Fault::Echo.error(slot)),
            false => Ok(()),
        }
    })
}

pub(crate) fn set_modifier(
    isa: &'static Isa,
    instruction: &mut Instruction,
    modifier: Modifier,
    value: i32,
) -> Result<(), Error> {
    edit(isa, instruction, |row, word| {
        let is_set = match form::wholes(row).find(|(number, _)| *number == modifier.0) {
            Some((_, field)) => field.set(word, value.into()),
            None => matches!(value, 0 | 1) && set_flag(row, modifier.0, value == 1, word),
        };
        let message = "{} cannot be {} with this opcode, these operands and the other modifiers";
        is_set
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::BadModifier, message).with(modifier).with(value))
    })
}

/// Changes the first table that has `modifier`, and keeps as many of its other modifiers as it can.
#[inline(never)]
fn set_flag(row: Row, modifier: u16, wanted: bool, word: &mut Word) -> bool {
    let has = |table: Table, name: u16, modifier: u16| {
        name != entry::ILLEGAL && table.phrase(name).any(|known| known == modifier)
    };
    let holder = |word: &Word| row.modifiers().find(|&table| has(table, table.get(word), modifier));
    let first = row
        .modifiers()
        .find(|&table| table.entries().items().any(|name| has(table, name, modifier)));
    let Some(table) = holder(word).or(first) else { return false };
    let (current, before) = (table.get(word), *word);
    let mut best = if has(table, current, modifier) == wanted { 0 } else { usize::MAX };
    for (name, value) in table.entries().items().zip(0..) {
        let mut changed = before;
        table.field().set(&mut changed, value);
        if name != entry::ILLEGAL && has(table, name, modifier) == wanted && !row.excepts(&changed)
        {
            let added = table
                .phrase(name)
                .filter(|&other| other != modifier && !has(table, current, other))
                .count();
            let lost = table.phrase(current).filter(|&other| !has(table, name, other)).count();
            // Clearing a flag does not say which other is meant.
            if 1 + added + lost < best && (wanted || added == 0) {
                (best, *word) = (1 + added + lost, changed);
            }
        }
    }
    holder(word).is_some() == wanted
}

pub(crate) fn control(code: &[u8]) -> Result<Control, Error> {
    Ok(decode::control(&scan::require_word(code)?))
}

pub(crate) fn set_control(
    isa: &'static Isa,
    code: &mut [u8],
    control: Control,
) -> Result<(), Error> {
    let mut word = scan::require_word(code)?;
    encode::write_control(control, &mut word)?;
    match scan::identify(isa, &word) {
        Some((_, row)) => validate::check(row, &word)?,
        None => validate::check_unknown(isa, control)?,
    }
    encode::store(&word, code);
    Ok(())
}

pub(crate) fn no_op(isa: &'static Isa, target: Target) -> Result<Instruction, Error> {
    form::plainest(isa, target, op::NOP, Control::stalling(NO_OP_STALL))
}

pub(crate) fn jump(isa: &'static Isa, target: Target) -> Result<Instruction, Error> {
    form::plainest(isa, target, op::BRA, Control::stalling(JUMP_STALL))
}

pub(crate) fn check_site(
    isa: &'static Isa,
    _: Target,
    code: &[u8],
    change: &Change,
) -> Result<(), Error> {
    let word = scan::require_word(code.get(change.offset..).unwrap_or(&[]))?;
    let is_pinned =
        |(_, row): (usize, Row)| row.traits() & traits::READS_PC != 0 && !row.roles().has_target();
    let first = scan::require_word(change.detour.after).ok().filter(|_| change.is_in_place);
    let cannot_wait = |first: Word| {
        scan::identify(isa, &first).and_then(|(_, row)| row.control()).is_some_and(|it| !it.wait)
    };
    if change.detour.keeps_original && scan::identify(isa, &word).is_some_and(is_pinned) {
        Err(PINNED)
    } else if decode::control(&word).wait_mask != 0 && first.is_some_and(cannot_wait) {
        let message = "the site waits for a barrier, and the new instruction cannot: divert it";
        Err(Error::new(ErrorKind::BadSite, message))
    } else {
        Ok(())
    }
}

/// Makes the instruction that is now at the site wait for what the `old` one did. A no-op or a branch
/// that takes its place also stalls as long, since earlier results may count on that.
pub(crate) fn keep_waits(isa: &'static Isa, code: &mut [u8], change: &Change, old: Control) {
    let is_callers = change.is_in_place && !change.detour.after.is_empty();
    reschedule(isa, code, change.offset, |new| {
        let keeps_stall = !is_callers && !change.detour.keeps_original && old.stall > new.stall;
        let new = if keeps_stall { new.with_stall(old.stall).with_yield(old.yields) } else { new };
        new.with_wait_mask(new.wait_mask | old.wait_mask)
    });
    if is_callers {
        await_barriers(isa, code, change.offset.saturating_add(LENGTH), change.detour.after);
    }
}

/// In a trampoline, the moved instruction and the branch back wait for the code before them.
pub(crate) fn await_detour(isa: &'static Isa, trampoline: &mut [u8], change: &Change) {
    let (before, after) = (change.detour.before, change.detour.after);
    await_barriers(isa, trampoline, before.len(), before);
    await_barriers(isa, trampoline, trampoline.len().saturating_sub(LENGTH), after);
}

/// Default code leaves its last barriers to the next instruction, which is at `next`.
fn await_barriers(isa: &'static Isa, code: &mut [u8], next: usize, new_code: &[u8]) {
    let last = new_code.last_chunk::<LENGTH>().and_then(|last| scan::require_word(last).ok());
    let left = last.map_or(0, |last| schedule::barriers_left(&last));
    reschedule(isa, code, next, |it| it.with_wait_mask(it.wait_mask | left));
}

/// An instruction that does not allow the new control bits keeps its own.
fn reschedule(isa: &'static Isa, code: &mut [u8], at: usize, new: impl FnOnce(Control) -> Control) {
    let word = code.get_mut(at..).unwrap_or_default();
    control(word).and_then(|old| set_control(isa, word, new(old))).ok();
}
