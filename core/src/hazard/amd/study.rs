//! From an instruction to a subject.

use super::answers::holding;
use super::state::State;
use super::subject::{Subject, needs_word, pace};
use crate::Instruction;
use crate::amd::operation::Operation;

impl State {
    /// Fills in a default `subject`, where it stands: it is too large to move. A caller may have the first `word` at hand.
    #[inline(never)]
    pub fn study(&self, subject: &mut Subject, instruction: &Instruction, word: Option<u32>) {
        let Self { isa, hazards, setting, .. } = self;
        let (opcode, operation) = (instruction.opcode().0, &Operation::first(isa, instruction));
        let Some(plain) = hazards.plain(opcode) else { return };
        (subject.involvement, subject.opcode) = (plain.and(&setting.allowed), opcode);
        (subject.flow, subject.pace) =
            (operation.shape.behaviour().flow, pace(&subject.involvement));
        subject.uses.find(operation, plain.effects, setting);
        let holding = holding(subject.involvement.asks, operation, &subject.uses, setting);
        if holding != 0 {
            subject.involve(hazards, holding, setting);
        }
        if needs_word(&subject.involvement) {
            subject.read_word(hazards, instruction, word);
        }
    }
}
