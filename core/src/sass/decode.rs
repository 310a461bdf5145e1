//! From bytes to an instruction.

use gpuisa_tables::sass::{Isa, Row, Run, Word, common};

use super::{Control, codec, form, scan};
use crate::{Error, Instruction, Target};

pub(crate) fn decode(isa: &'static Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    let mut instruction = Instruction::unread(target);
    decode_into(isa, code, &mut instruction).map(|()| instruction)
}

/// The same for a patch. `out` gives the target.
pub(crate) fn decode_into(
    isa: &'static Isa,
    code: &[u8],
    out: &mut Instruction,
) -> Result<(), Error> {
    let (word, target) = (scan::require_word(code)?, out.target());
    let found = scan::identify(isa, &word).ok_or_else(|| scan::unknown(isa, target, &word))?;
    *out = read(target, found, &word);
    Ok(())
}

/// The instruction in `word`, which is of this form.
pub(super) fn read(target: Target, (index, row): (usize, Row), word: &Word) -> Instruction {
    let mut instruction =
        form::start(target, (index, row), word, form::guard(row, word), control(word));
    instruction.ignored = word.xor(row.defaults()).and(row.ignored()).halves();
    fill(&mut instruction, row, word);
    instruction
}

/// Gives an instruction of this form the modifiers and the operands in `word`.
pub(super) fn fill(instruction: &mut Instruction, row: Row, word: &Word) {
    instruction.modifiers = word.and(row.modifier_mask()).halves();
    for (index, slot) in row.slots().enumerate() {
        form::keep(instruction, index, slot, codec::read(slot, word), word);
    }
}

#[inline]
pub(super) fn control(word: &Word) -> Control {
    let barrier =
        |run: Run| Some(run.get(word) as u8).filter(|&barrier| u32::from(barrier) != run.maximum());
    Control {
        stall: common::STALL.get(word) as u8,
        yields: common::NO_YIELD.get(word) == 0,
        write_barrier: barrier(common::WRITE_BARRIER),
        read_barrier: barrier(common::READ_BARRIER),
        wait_mask: common::WAIT_MASK.get(word) as u8,
    }
}
