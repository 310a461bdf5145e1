//! An instruction, as the rules see it.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{
    Effects, Hazards, Involvement, KINDS, Parts, Span, Term, registers,
};

use super::answers::{Answers, HARDWARE_REGISTERS, word};
use super::cures::Counts;
use super::debts::{Debt, has};
use super::setting::Setting;
use super::uses::Uses;
use crate::Instruction;

pub struct Subject<'a> {
    pub instruction: &'a Instruction,
    pub involvement: Involvement,
    pub uses: Uses,
    /// What it waits for.
    pub counts: Counts,
}

/// What an opcode may be involved in. The first has no condition.
#[inline]
pub fn terms(
    hazards: &'static Hazards,
    opcode: u16,
) -> impl Iterator<Item = &'static Term> + Clone {
    let kind =
        KINDS.get(usize::from(opcode)).and_then(|&kind| hazards.kinds.get(usize::from(kind)));
    let [first, count] = kind.copied().unwrap_or_default().map(usize::from);
    let list = hazards.term_lists.get(first..first + count).unwrap_or_default();
    list.iter().filter_map(|&term| hazards.terms.get(usize::from(term)))
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn new(instruction: &'a Instruction) -> Self {
        let (involvement, uses, counts) = Default::default();
        Self { instruction, involvement, uses, counts }
    }

    /// Fills it in, where it stands: it is too large to move.
    pub fn study(&mut self, isa: &Isa, hazards: &'static Hazards, setting: &Setting) {
        let Self { instruction, uses, .. } = self;
        let mut terms = terms(hazards, instruction.opcode().0);
        let mut involvement = terms.next().map(|it| it.involvement).unwrap_or_default();
        let effects = involvement.effects;
        uses.find(isa, instruction, effects, setting);
        if effects.intersects(Effects::GETS_HWREG | Effects::SETS_HWREG) {
            let start = registers::HWREG.start + (word(instruction, 0) % HARDWARE_REGISTERS) as u16;
            let is_read = effects.contains(Effects::GETS_HWREG);
            uses.add(
                if is_read { Parts::IMPLIED } else { Parts::IMPLIED_RESULT },
                Span { start, end: start + 1 },
            );
        }
        let mut answers = Answers::new(instruction, uses, setting);
        terms.filter(|term| answers.meet(term)).for_each(|term| involvement.add(&term.involvement));
        // A register adds to the count.
        if let Some(wait) = hazards.waits.get(involvement.waits.trailing_zeros() as usize)
            && (wait.opcode.is_none() || uses.list.is_empty())
        {
            self.counts = Counts::in_word(wait, word(instruction, 0));
        }
        self.involvement = involvement;
    }

    /// Whether `debt` is of one of these `rules`, and it may meet a case of that.
    #[inline]
    pub fn may_meet(&self, rules: u64, debt: &Debt) -> bool {
        has(rules, debt.rule)
            && has(self.involvement.reaches, debt.rule)
                | (!debt.span.is_empty() & self.uses.may_overlap(debt.span))
    }

    pub fn has(&self, effects: Effects) -> bool {
        self.involvement.effects.intersects(effects)
    }

    pub fn pace(&self) -> u8 {
        self.involvement.paces.trailing_zeros() as u8 % 4
    }
}
