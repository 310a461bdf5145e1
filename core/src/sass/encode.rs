//! From an instruction to bytes.

use gpuisa_tables::sass::{Isa, Row, Slot, Word, common};

use super::fault::refuse;
use super::{Control, Guard, NOT_SASS, codec, form};
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand, RegisterFile};

pub(crate) fn encode(
    isa: &'static Isa,
    instruction: &Instruction,
    code: &mut [u8],
) -> Result<(), Error> {
    let mut word = Word::ZERO;
    assemble(form::row(isa, instruction).ok_or(NOT_SASS)?, instruction, &mut word)?;
    store(&word, code);
    Ok(())
}

pub(super) fn store(word: &Word, code: &mut [u8]) {
    code.as_chunks_mut()
        .0
        .iter_mut()
        .zip(word.0)
        .for_each(|(place, part)| *place = part.to_le_bytes());
}

/// A word with the fixed bits of a form, and those that NVIDIA's compiler sets though they are ignored.
pub(super) fn blank(row: Row) -> Word {
    let mut word = row.fixed().1.or(row.defaults());
    let variant = row.code() >> common::OPCODE.width();
    common::OPCODE.set(&mut word, row.code());
    common::VARIANT_LOW.set(&mut word, variant);
    common::VARIANT_HIGH.set(&mut word, variant >> common::VARIANT_LOW.width());
    word
}

/// Puts `instruction`, which is of this form, into `word`.
pub(super) fn assemble(row: Row, instruction: &Instruction, word: &mut Word) -> Result<(), Error> {
    begin(row, instruction, word)?;
    for (index, (slot, &operand)) in row.slots().zip(instruction.operands()).enumerate() {
        codec::write(slot, operand, word).map_err(|fault| fault.error(slot).at_operand(index))?;
    }
    match row.excepts(word) {
        true => Err(EXCEPTED),
        false => Ok(()),
    }
}

/// Puts in all but the operands.
#[inline(never)]
fn begin(row: Row, instruction: &Instruction, word: &mut Word) -> Result<(), Error> {
    let (guard, control) = instruction.scheduling().ok_or(NOT_SASS)?;
    let (ignored, held) = (Word::from_halves(instruction.ignored), form::held(instruction));
    if ignored != Word::ZERO && ignored.without(row.ignored()) != Word::ZERO {
        return Err(Error::new(
            ErrorKind::BadModifier,
            "this form does not ignore all of these bits",
        ));
    }
    *word = blank(row).xor(ignored).or(held);
    if !write_guard(row, guard, word) {
        return Err(bad_guard(row));
    }
    // The bits of a wide value are still held after another operand has taken its place.
    let is_stale = |(slot, operand): (Slot, &Operand)| {
        operand.tag() != tag::WIDE && held.and(slot.value().mask()) != Word::ZERO
    };
    if held.without(row.modifier_mask()) != Word::ZERO
        && row.slots().zip(instruction.operands()).any(is_stale)
    {
        return Err(refuse("only building and patching can replace a wide value"));
    }
    write_control(control, word)
}

pub(super) const EXCEPTED: Error =
    refuse("this form does not have these operands together with these modifiers");

pub(super) fn write_guard(row: Row, guard: Guard, word: &mut Word) -> bool {
    let Guard { predicate, negated } = guard;
    let Some(file) = row.guard() else { return guard == Guard::ALWAYS };
    common::GUARD.set(word, predicate.first.into());
    common::GUARD_NOT.set(word, negated.into());
    let is_always = !negated && u32::from(predicate.first) == common::GUARD.maximum();
    let fits = predicate.file.0 == file
        && predicate.count == 1
        && u32::from(predicate.first) <= common::GUARD.maximum();
    if is_always { guard == Guard::ALWAYS } else { fits }
}

#[cold]
pub(super) fn bad_guard(row: Row) -> Error {
    refuse(match row.guard().map(RegisterFile) {
        Some(RegisterFile::P) => "a guard must be one of P0 to P6, or PT",
        Some(_) => "the guard of a uniform instruction must be one of UP0 to UP6, or !UPT",
        None => "this instruction cannot have a guard",
    })
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn write_control(control: Control, word: &mut Word) -> Result<(), Error> {
    // All ones stands for no barrier.
    let limits: [(&'static &str, u8, u32); 4] = [
        (&"the stall", control.stall, common::STALL.maximum()),
        (&"the wait mask", control.wait_mask, common::WAIT_MASK.maximum()),
        (&"a barrier", control.write_barrier.unwrap_or(0), common::WRITE_BARRIER.maximum() - 1),
        (&"a barrier", control.read_barrier.unwrap_or(0), common::READ_BARRIER.maximum() - 1),
    ];
    if let Some((what, _, most)) = limits.into_iter().find(|&(_, value, most)| most < value.into())
    {
        let error = Error::new(ErrorKind::BadModifier, "{} must be from 0 to {}");
        return Err(error.with(what).with(most));
    }
    put_control(&control, word);
    Ok(())
}

/// Gives an instruction's `bytes` other control bits, which are known to fit.
#[cfg(feature = "hazard")]
#[inline(always)]
pub(crate) fn replace_control(control: &Control, bytes: &mut [u8; super::LENGTH]) {
    let mut word = u128::from_le_bytes(*bytes).into();
    put_control(control, &mut word);
    *bytes = u128::from(word).to_le_bytes();
}

#[inline(always)]
fn put_control(control: &Control, word: &mut Word) {
    let barrier = |barrier: Option<u8>| barrier.unwrap_or(u8::MAX).into();
    common::STALL.set(word, control.stall.into());
    common::NO_YIELD.set(word, (!control.yields).into());
    common::WRITE_BARRIER.set(word, barrier(control.write_barrier));
    common::READ_BARRIER.set(word, barrier(control.read_barrier));
    common::WAIT_MASK.set(word, control.wait_mask.into());
}
