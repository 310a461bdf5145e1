//! How `s_waitcnt` holds its counts.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::symbols::{SPLIT_WAITS, Symbols};

use crate::amd::{Counter, WaitCounts, form, op};
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Instruction, Opcode, Target};

/// The counts in an immediate. A counter at its maximum is not waited for.
pub(crate) fn decode(symbols: &Symbols, bits: u32) -> WaitCounts {
    symbols.wait_counters.iter().zip(0..3).fold(WaitCounts::NONE, |counts, (field, counter)| {
        let count = field.get(bits);
        if count == field.maximum() { counts } else { counts.with(counter, count as u8) }
    })
}

/// The immediate, unless stores are counted, or a count reaches its counter's maximum, which stands for
/// no wait.
pub(crate) fn encode(symbols: &Symbols, counts: WaitCounts) -> Option<u32> {
    counts.count_of(Counter::Store).is_none().then_some(())?;
    symbols.wait_counters.iter().zip(0..3).try_fold(0, |bits, (field, counter)| {
        match counts.count(counter).map(u32::from) {
            None => Some(bits | field.mask()),
            Some(count) => (count < field.maximum()).then(|| bits | field.place(count)),
        }
    })
}

/// The same wait as `s_waitcnt` holds it: with stores among `vm`, and without a count that equals its
/// counter's maximum, and so waits for nothing.
pub(crate) fn as_held(
    isa: &Isa,
    target: Target,
    mut counts: WaitCounts,
) -> Result<WaitCounts, Error> {
    if let Some(stores) = counts.count_of(Counter::Store) {
        if counts_stores_apart(isa, target) {
            return Err(Error::new(
                ErrorKind::NotOnTarget,
                "from gfx10 on, s_waitcnt does not wait for stores: use WaitCounts::instructions or gpuisa_emit_wait",
            ));
        }
        counts = counts.vm(counts.count_of(Counter::Vm).map_or(stores, |vm| vm.min(stores)));
    }
    Ok(isa.symbols.wait_counters.iter().zip(0..3).fold(
        WaitCounts::NONE,
        |kept, (field, counter)| {
            let count = counts.count(counter).filter(|&count| u32::from(count) != field.maximum());
            count.map_or(kept, |count| kept.with(counter, count))
        },
    ))
}

/// Refuses an `s_waitcnt` whose counts the chip would ignore.
pub(crate) fn check_heeded(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let ([first, ..], target) = (instruction.operands, instruction.target());
    if first.tag() == tag::WAIT && is_split(isa, target) {
        return Err(Error::new(
            ErrorKind::NotOnTarget,
            "from gfx12 on, s_waitcnt ignores its counts: use WaitCounts::instructions or gpuisa_emit_wait",
        ));
    }
    Ok(())
}

fn is_split(isa: &Isa, target: Target) -> bool {
    form::supports(isa, target, Opcode(SPLIT_WAITS[0].opcode))
}

fn counts_stores_apart(isa: &Isa, target: Target) -> bool {
    form::supports(isa, target, op::S_WAITCNT_VSCNT) || is_split(isa, target)
}
