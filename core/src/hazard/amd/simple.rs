//! Studying what the fast build has made, with no `Instruction`. It gives what [`State::study`] would, or nothing.

use gpuisa_tables::amd::Flow;

use super::answers::{RARE, ask, by_registers, is_result_high};
use super::cures::Counts;
use super::parts;
use super::state::State;
use super::subject::{Subject, needs_word, pace};
use super::uses::{Uses, may_mean_others};
use crate::Target;
use crate::amd::fast::Simple;
use crate::amd::operation::Tags;

impl State {
    /// What its opcode tells, if it goes straight on. The caller then [fills](Self::fill) it in.
    #[inline(always)]
    pub fn outline(&self, Simple { opcode, behaviour, .. }: Simple) -> Option<Subject> {
        let (plain, setting) = (self.hazards.plain(opcode)?, &self.setting);
        (behaviour.flow == Flow::Next
            && !needs_word(plain)
            && !may_mean_others(behaviour, setting))
        .then_some(())?;
        let (involvement, flow) = (plain.and(&setting.allowed), Flow::Next);
        let (pace, counts, uses) = (pace(&involvement), Counts::default(), Uses::default());
        Some(Subject { involvement, opcode, flow, pace, pause: 0, first_word: 0, counts, uses })
    }

    /// Adds what its operands tell, where it stands: it is too large to move.
    #[inline(always)]
    pub fn fill(&self, subject: &mut Subject, simple: Simple, target: Target) -> Option<()> {
        let (Simple { behaviour, operands, .. }, Subject { involvement, uses, .. }) =
            (simple, &mut *subject);
        let (setting, effects) = (&self.setting, behaviour.effects);
        uses.add_named(
            operands,
            parts::by_operand(behaviour.results.into(), effects, involvement.effects),
        );
        uses.add_implied(target, Tags::default(), effects);
        (!uses.may_have_derived() && !is_result_high(operands)).then_some(())?;
        let holding =
            ask(involvement.asks & !RARE, setting, |test| by_registers(test, effects, uses))?;
        if holding != 0 {
            subject.involve(self.hazards, holding, setting);
            (!needs_word(&subject.involvement)).then_some(())?;
        }
        Some(())
    }
}
