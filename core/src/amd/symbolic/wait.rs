//! How `s_waitcnt` holds its counts.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::symbols::{SPLIT_WAITS, Symbols};

use crate::amd::{Counter, WaitCounts, form, op};
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Instruction, Opcode, Target};

pub(crate) fn decode(symbols: &Symbols, bits: u32) -> WaitCounts {
    WaitCounts::unpack(symbols.wait_counts(bits))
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
