//! The default control bits. They make each instruction finish before the next one starts, so they are
//! safe whatever follows.

use gpuisa_tables::sass::{Isa, Row, Word, common, traits};

use super::{Control, decode, form, op, register};
use crate::types::error::Detail;
use crate::{Error, ErrorKind, Instruction, Operand, Target};

const EVERY_BARRIER: u8 = common::WAIT_MASK.maximum() as u8;
const LONGEST_STALL: u8 = common::STALL.maximum() as u8;

/// The longest stall, a wait for every barrier, and barriers of its own if it can finish at any time.
/// Yielding would void `.reuse`, and a stall without it is shorter.
pub(crate) fn default_control(row: Row, word: &Word, is_version_1: bool) -> Control {
    let Some(rules) = row.control() else { return Control::stalling(0) };
    let has_reuse = |word: &Word| common::REUSE.get(word) != 0;
    let is_reusing = has_reuse(word) && has_reuse(&word.without(row.ignored()));
    let yields = rules.stalls == 0 || !is_reusing && rules.stalls_with_yield != 0;
    let stalls = if yields { rules.stalls_with_yield } else { rules.stalls };
    let is_variable =
        row.traits() & traits::VARIABLE_LATENCY != 0 || !is_version_1 && row.latency().1;
    Control {
        stall: stalls.checked_ilog2().unwrap_or(0) as u8,
        yields,
        write_barrier: (is_variable && rules.write_barrier).then_some(0),
        read_barrier: (is_variable && rules.read_barrier).then_some(1),
        wait_mask: if rules.wait { EVERY_BARRIER } else { 0 },
    }
}

/// The barriers that are still held behind `word`, if it waits for all as default code does. Any other
/// code is its author's to schedule.
pub(super) fn barriers_left(word: &Word) -> u8 {
    let Control { write_barrier, read_barrier, wait_mask, .. } = decode::control(word);
    let bit = |barrier: Option<u8>| barrier.map_or(0, |number| 1u8.wrapping_shl(number.into()));
    if wait_mask == EVERY_BARRIER {
        (bit(write_barrier) | bit(read_barrier)) & wait_mask
    } else {
        0
    }
}

/// The cycles until any instruction can use the results among these operands.
pub(super) fn latency(row: Row, operands: impl Iterator<Item = Operand>) -> u8 {
    let results = operands.take(row.roles().results()).filter_map(Operand::register);
    let changing = results.filter(|it| it.first != register::unchanging(it.file).0);
    changing.map(|it| row.isa.file_latency(it.file.0)).fold(row.latency().0, u8::max)
}

/// How many of [`no_op`] must follow an instruction that has the default control bits. Only a stream has
/// room for any.
pub(super) fn no_ops(row: Row, instruction: &Instruction, is_in_stream: bool) -> Result<u8, Error> {
    let (cycles, stall) = (
        latency(row, instruction.operands().iter().copied()),
        instruction.control().map_or(0, Control::stall),
    );
    if cycles <= stall || is_in_stream {
        return Ok(cycles.saturating_sub(stall).div_ceil(LONGEST_STALL));
    }
    let message = "this {} takes {} cycles, but can stall for only {}: give its control bits";
    Err(Error::new(ErrorKind::BrokenRule, message)
        .with(Detail::Opcode(instruction.target(), instruction.opcode()))
        .with(u32::from(cycles))
        .with(u32::from(stall)))
}

/// A `NOP` with the default control bits.
pub(crate) fn no_op(isa: &'static Isa, target: Target) -> Result<Instruction, Error> {
    let control = Control::stalling(LONGEST_STALL).with_yield(true).with_wait_mask(EVERY_BARRIER);
    form::plainest(isa, target, op::NOP, control)
}
