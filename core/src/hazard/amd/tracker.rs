//! Checking and mending code that a caller has whole.

use gpuisa_tables::amd::hazard::{
    Effects, HAZARDS, Hazards, Involvement, MOST_RULES, NAMES, Outcome, RuleTraits, Test,
};

use super::cures::Cures;
use super::debts::Debts;
use super::mending::{Consumer, cure};
use super::setting::Setting;
use super::state::State;
use super::subject::Subject;
use crate::hazard::finding::Hazard;
use crate::types::target::Isa;
use crate::{Error, Instruction, Opcode, Target, decode};

type Rules = (&'static gpuisa_tables::amd::Isa, &'static Hazards);

/// Takes an instruction that is put in.
pub type Sink<'a> = &'a mut dyn FnMut(&Instruction) -> Result<(), Error>;

/// AMD's hazards at one place in the code.
#[derive(Clone)]
pub struct Tracker {
    pub(crate) state: State,
    /// The debts at the forward branches of a stream, until their labels are bound.
    pub(super) carried: Debts<{ MOST_RULES + 40 }>,
    pub(super) carried_setting: Option<Setting>,
}

impl Tracker {
    /// With nothing in flight. `None` if there are no rules of AMD's for `target`.
    pub fn new(target: Target) -> Option<Self> {
        Some(Self::with(target, Self::rules(target)?))
    }

    pub(crate) fn rules(target: Target) -> Option<Rules> {
        let Isa::Amd(isa) = target.isa()? else { return None };
        Some((isa, (*HAZARDS.get(usize::from(isa.number))?)?))
    }

    /// Each `Option` around it would take a copy on the stack.
    #[inline(always)]
    pub(crate) fn with(target: Target, (isa, hazards): Rules) -> Self {
        Self {
            state: State {
                isa,
                hazards,
                setting: Setting::new(target, hazards),
                debts: Debts::new(hazards, false),
            },
            carried: Debts::new(hazards, true),
            carried_setting: None,
        }
    }

    /// Takes in what a caller may have left in flight.
    pub fn enter_function(&mut self) {
        self.state.assume(RuleTraits::ENTRY);
    }

    /// From here on it keeps what only the mender cures.
    pub fn start_mending(&mut self) {
        let State { setting, debts, .. } = &mut self.state;
        if !setting.is_mending() {
            debts.start_mending();
            setting.set(Test::Mending, true);
            setting.set(Test::Parameters, false);
        }
    }

    /// Whether the caller follows the next call or return to where it goes, so that no convention is needed.
    pub fn set_followed(&mut self, is_followed: bool) {
        self.state.setting.set(Test::Followed, is_followed);
    }

    /// Tells it the opcodes of all the code, and how many VGPRs the wave has if that is known.
    pub fn foresee(&mut self, mut opcodes: impl Iterator<Item = Opcode>, vgprs: Option<u16>) {
        let State { hazards, setting, .. } = &mut self.state;
        let loads = |it: &Involvement| it.effects.contains(Effects::LOADS_PARAMETERS);
        let may_load = loads(&setting.allowed)
            && opcodes.any(|opcode| hazards.plain(opcode.0).is_some_and(loads));
        setting.set(Test::Parameters, may_load);
        setting.vgprs = vgprs.map_or(setting.vgprs, |count| count.min(setting.vgprs));
    }

    /// Reports what `instruction` lacks, and goes past it as if that were there.
    pub fn step(&mut self, instruction: &Instruction, place: u32, report: &mut dyn FnMut(Hazard)) {
        let subject = &mut Subject::default();
        self.state.study(subject, instruction, None);
        while let Some(lack) = self.state.lack(subject) {
            report(lack.hazard());
            self.state.forgive(&lack);
        }
        self.state.advance(subject, place);
    }

    /// Takes in another path to the same place, and tells whether that has changed it.
    pub fn join(&mut self, other: &Self) -> bool {
        self.state.debts.add_all(&other.state.debts) | self.state.setting.join(&other.state.setting)
    }

    /// Adds to `cures` what `instruction` still lacks, and goes past them all. It gives back what has no cure.
    pub fn mend(
        &mut self,
        instruction: &Instruction,
        place: u32,
        cures: &mut Cures,
    ) -> Result<(), Hazard> {
        let subject = &mut Subject::default();
        self.state.study(subject, instruction, None);
        if !cures.is_empty() || self.state.lack(subject).is_some() {
            let before = self.state;
            let consumer = Consumer { instruction, subject, pays_all: false };
            let cured = cure(&before, &mut self.state, consumer, cures, &mut |_| {});
            cured.inspect_err(|_| self.state = before)?;
        }
        self.state.advance(subject, place);
        Ok(())
    }

    /// Gives `each` the instructions of `cures`, which go before `consumer`.
    pub fn spell(&self, cures: &Cures, consumer: &Instruction, each: Sink) -> Result<(), Error> {
        let mut spell = |word: u32| each(&decode(consumer.target(), &word.to_le_bytes())?);
        cures.each(self.state.hazards, consumer, &mut spell)
    }

    /// The name of the rule behind one of its hazards, where that comes from, and its cure if there is one.
    pub fn explain(&self, hazard: &Hazard) -> Option<([&'static str; 2], Option<Cures>)> {
        let hazards = self.state.hazards;
        let case = hazards.cases.get(usize::from(hazard.rule))?;
        let Outcome::Hazard(name) = case.outcome else { return None };
        let (mut cures, rule) = (Cures::default(), hazards.rules.get(usize::from(case.rule))?);
        Some((*NAMES.get(usize::from(name))?, cures.add(rule.cure, hazard.amount).then_some(cures)))
    }
}
