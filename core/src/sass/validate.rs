//! The rules of the control bits, which nvdisasm checks too, and the alignment of wide registers.

use gpuisa_tables::sass::{Control as Rules, Isa, Kind, Row, Word, common, traits};

use super::{Control, NOT_SASS, codec, decode, encode, form, register};
use crate::{Error, ErrorKind, Instruction, RegisterFile};

/// The bits of the reuse field that belong to the three sources.
const SOURCES: u32 = common::REUSE.maximum() >> 1;

pub(crate) fn validate(isa: &'static Isa, instruction: &Instruction) -> Result<(), Error> {
    let (row, mut word) = (form::row(isa, instruction).ok_or(NOT_SASS)?, Word::ZERO);
    encode::assemble(row, instruction, &mut word)?;
    check(row, &word)?;
    (0..row.slot_count()).try_for_each(|index| {
        check_alignment(row, index, &word).map_err(|error| error.at_operand(index))
    })
}

/// What the number of the first of `count` registers must be a multiple of.
pub(super) fn alignment(count: u8) -> u16 {
    match count {
        ..2 => 1,
        2 => 2,
        _ => 4,
    }
}

/// Checks the registers that the operand at `index` has in `word`.
pub(super) fn check_alignment(row: Row, index: usize, word: &Word) -> Result<(), Error> {
    let has_width = index < row.roles().results() || row.traits() & traits::BOUNDED_SOURCES == 0;
    let Some(slot) = row.slot(index).filter(|_| has_width) else { return Ok(()) };
    let files = match slot.kind() {
        Kind::Register(file) => [Some(RegisterFile(file)), None, None],
        Kind::Bindless => [None, Some(RegisterFile::UR), None],
        Kind::Address(mode) => [None, codec::term_files(mode).0, codec::term_files(mode).1],
        _ => return Ok(()),
    };
    let fields = [slot.value(), slot.term(0), slot.term(1)];
    for (part, (file, field)) in files.into_iter().zip(fields).enumerate() {
        let Some(file) = file else { continue };
        let (first, count) = (field.get(word) as u16, slot.width(part, word));
        let alignment = alignment(count);
        if first & (alignment - 1) != 0 && first != register::zero_code(row.isa, file) {
            let message = "the first of these {} registers must be a multiple of {}";
            let error = Error::new(ErrorKind::BrokenRule, message);
            return Err(error.with(u32::from(count)).with(u32::from(alignment)));
        }
    }
    Ok(())
}

/// Checks the control bits of a word of this form.
pub(super) fn check(row: Row, word: &Word) -> Result<(), Error> {
    keeps(row.control().ok_or(NOT_SASS)?, decode::control(word), common::REUSE.get(word))
}

/// Checks those of a word that has no form: some form must allow them.
pub(super) fn check_unknown(isa: &Isa, control: Control) -> Result<(), Error> {
    let widest = |rules: &&Rules| {
        (rules.wait, rules.write_barrier, rules.read_barrier, rules.stalls.count_ones())
    };
    keeps(isa.controls.iter().max_by_key(widest).ok_or(NOT_SASS)?, control, 0)
}

pub(super) fn keeps(rules: &Rules, control: Control, reuse: u32) -> Result<(), Error> {
    let (stalls, reuses) = match control.yields {
        true => (rules.stalls_with_yield, rules.reuse_with_yield),
        false => (rules.stalls, rules.reuse),
    };
    let has = |set: u16, value: u32| set.wrapping_shr(value) & 1 != 0;
    let broken = |message| Error::new(ErrorKind::BrokenRule, message);
    Err(broken(match control.yields {
        false if stalls == 0 => "this instruction needs the yield flag Y",
        yields if !has(stalls, control.stall.into()) => {
            let message = match yields {
                true => "with the yield flag Y, the stall must be from {} to {}",
                false => "without the yield flag Y, the stall must be from {} to {}",
            };
            return Err(broken(message)
                .with(stalls.trailing_zeros())
                .with(stalls.checked_ilog2().unwrap_or(0)));
        }
        _ if control.write_barrier.is_some() && !rules.write_barrier => {
            "this instruction cannot set a write barrier"
        }
        _ if control.read_barrier.is_some() && !rules.read_barrier => {
            "this instruction cannot set a read barrier"
        }
        _ if control.wait_mask != 0 && !rules.wait => "this instruction cannot wait for a barrier",
        _ if reuse == 0 => return Ok(()),
        _ if control.stall == 0 && reuse & SOURCES != 0 => "a stall of 0 does not go with .reuse",
        _ if has(reuses, reuse) => return Ok(()),
        true => "the yield flag Y does not go with .reuse on these sources",
        false => "a reuse bit is set for a source that is not a register",
    }))
}
