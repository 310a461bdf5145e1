//! An instruction, as the rules see it.

use gpuisa_tables::amd::hazard::{
    Effects, Hazards, Involvement, KINDS, Parts, Span, Term, registers,
};
use gpuisa_tables::amd::{Flow, Isa};

use super::answers::{Answers, HARDWARE_REGISTERS};
use super::cures::{Counts, first_word};
use super::setting::Setting;
use super::uses::{SOURCES, Uses};
use crate::Instruction;
use crate::amd::operation::Operation;

/// Its uses are last for the reason that their list is.
#[repr(C)]
pub struct Subject<'a> {
    pub instruction: &'a Instruction,
    /// Its first word, if the caller has that at hand.
    first_word: Option<u32>,
    pub flow: Flow,
    pub involvement: Involvement,
    /// What it waits for.
    pub counts: Counts,
    pub uses: Uses,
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
    list.iter().map_while(|&term| hazards.terms.get(usize::from(term)))
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn new(instruction: &'a Instruction, first_word: Option<u32>) -> Self {
        let (flow, involvement, uses, counts) = Default::default();
        Self { instruction, first_word, flow, involvement, uses, counts }
    }

    /// Fills it in, where it stands: it is too large to move.
    pub fn study(&mut self, isa: &Isa, hazards: &'static Hazards, setting: &Setting) {
        let mut terms = terms(hazards, self.instruction.opcode().0);
        let Some(Term { involvement: always, .. }) = terms.next() else { return };
        let operation = Operation::first(isa, self.instruction);
        self.flow = operation.shape.behaviour().flow;
        self.uses.find(&operation, always.effects, setting);
        if always.effects.intersects(Effects::GETS_HWREG | Effects::SETS_HWREG) {
            self.add_hardware_register(always.effects.contains(Effects::GETS_HWREG));
        }
        let mut answers = Answers::new(&operation, &self.uses, setting);
        let involvement = &mut self.involvement;
        *involvement = *always;
        terms.filter(|term| answers.meet(term)).for_each(|term| involvement.add(&term.involvement));
        // A register adds to the count.
        if let Some(wait) = hazards.waits.get(involvement.waits.trailing_zeros() as usize)
            && (wait.word.is_none() || !self.uses.may_have(SOURCES))
        {
            self.counts = Counts::in_word(wait, self.first_word());
        }
    }

    #[cold]
    fn add_hardware_register(&mut self, is_read: bool) {
        let start = registers::HWREG.start + (self.first_word() % HARDWARE_REGISTERS) as u16;
        let parts = if is_read { Parts::IMPLIED } else { Parts::IMPLIED_RESULT };
        self.uses.add(parts, Span { start, end: start + 1 });
    }

    pub fn first_word(&self) -> u32 {
        self.first_word.unwrap_or_else(|| first_word(self.instruction))
    }

    /// Whether a stream needs to keep nothing of it but its debts.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.flow == Flow::Next && !self.has(Effects::STARTS_CLAUSE)
    }

    #[inline]
    pub fn has(&self, effects: Effects) -> bool {
        self.involvement.effects.intersects(effects)
    }

    #[inline]
    pub fn pace(&self) -> u8 {
        self.involvement.paces.trailing_zeros() as u8 % 4
    }
}
