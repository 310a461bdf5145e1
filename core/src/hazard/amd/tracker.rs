//! Checking and mending, which drive the state machine.

use gpuisa_tables::amd::hazard::{Cure, Effects, HAZARDS, NAMES, Outcome, RuleTraits, Term};

use super::cures::Cures;
use super::debts::{Debts, ELSEWHERE, Few};
use super::setting::Setting;
use super::state::{Lack, State};
use super::subject::{Subject, terms};
use crate::hazard::finding::Hazard;
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction, Opcode, Target};

/// Each round adds one kind of cure, or a wait for one counter.
const MOST_ROUNDS: usize = 32;

/// Takes an instruction that is put in.
pub type Sink<'a> = &'a mut dyn FnMut(&Instruction) -> Result<(), Error>;

/// AMD's hazards at one place in the code.
#[derive(Clone)]
pub struct Tracker {
    state: State,
    /// The debts at the forward branches of a stream, until their labels are bound.
    carried: Few,
    carried_setting: Setting,
}

impl Tracker {
    /// With nothing in flight. `None` if there are no rules of AMD's for `target`.
    pub fn new(target: Target) -> Option<Self> {
        let Isa::Amd(isa) = target.isa()? else { return None };
        let (hazards, setting) = ((*HAZARDS.get(usize::from(isa.number))?)?, Setting::new(false));
        let state = State { isa, hazards, setting, debts: Debts::new() };
        Some(Self { state, carried: Few::new(), carried_setting: Setting::new(true) })
    }

    /// Takes in what a caller may have left in flight.
    pub fn enter_function(&mut self) {
        self.state.assume(RuleTraits::ENTRY);
    }

    /// From here on it keeps what only the mender cures.
    pub fn start_mending(&mut self) {
        let setting = &mut self.state.setting;
        (setting.is_mending, setting.may_load_parameters) =
            (true, setting.is_mending && setting.may_load_parameters);
    }

    /// Whether the caller follows the next call or return to where it goes, so that no convention is needed.
    pub fn set_followed(&mut self, is_followed: bool) {
        self.state.setting.is_followed = is_followed;
    }

    /// Tells it the opcodes of all the code, and how many VGPRs the wave has if that is known.
    pub fn foresee(&mut self, mut opcodes: impl Iterator<Item = Opcode>, vgprs: Option<u16>) {
        let State { hazards, setting, .. } = &mut self.state;
        let loads = |term: &Term| term.involvement.effects.contains(Effects::LOADS_PARAMETERS);
        setting.may_load_parameters = hazards.terms.iter().any(loads)
            && opcodes.any(|opcode| terms(hazards, opcode.0).next().is_some_and(loads));
        setting.vgprs = vgprs.map_or(setting.vgprs, |count| count.min(setting.vgprs));
    }

    /// Reports what `instruction` lacks, and goes past it as if that were there.
    pub fn step(&mut self, instruction: &Instruction, place: u32, report: &mut dyn FnMut(Hazard)) {
        let subject = &mut Subject::new(instruction);
        study(&self.state, subject);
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
        let subject = &mut Subject::new(instruction);
        study(&self.state, subject);
        if !cures.is_empty() || self.state.lack(subject).is_some() {
            self.state = cured(&self.state, subject, cures, false)?;
        }
        self.state.advance(subject, place);
        Ok(())
    }

    /// Gives `each` the instructions of `cures`, which go before `consumer`.
    pub fn spell(&self, cures: &Cures, consumer: &Instruction, each: Sink) -> Result<(), Error> {
        cures.each(self.state.hazards, consumer, each)
    }

    /// The name of the rule behind one of its hazards, where that comes from, and its cure if there is one.
    pub fn explain(&self, hazard: &Hazard) -> Option<([&'static str; 2], Option<Cures>)> {
        let hazards = self.state.hazards;
        let case = hazards.cases.get(usize::from(hazard.rule))?;
        let Outcome::Hazard(name) = case.outcome else { return None };
        let (mut cures, rule) = (Cures::default(), hazards.rules.get(usize::from(case.rule))?);
        Some((*NAMES.get(usize::from(name))?, cures.add(rule.cure, hazard.amount).then_some(cures)))
    }

    /// Has `write` append the cures for `instruction`, and then that. With `pays_all` they leave no debt,
    /// for code that is out of sight. If `write` fails, nothing has changed here.
    #[inline]
    pub(crate) fn emit(
        &mut self,
        instruction: &Instruction,
        pays_all: bool,
        write: impl FnOnce(Option<Pending>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const INCURABLE: Error = Error::new(
            ErrorKind::BrokenRule,
            "the instruction has a hazard that nothing before it can cure",
        );
        const INDEXING: Error = Error::new(
            ErrorKind::BrokenRule,
            "a tracker cannot follow a loop or a call in index mode",
        );
        let subject = &mut Subject::new(instruction);
        study(&self.state, subject);
        let lack = self.state.lack(subject);
        if pays_all && self.state.setting.is_indexing {
            return Err(INDEXING);
        } else if pays_all || lack.is_some() {
            let mut cures = Cures::default();
            lack.map(|it| cures.add(it.cure, it.amount));
            let state = cured(&self.state, subject, &mut cures, pays_all).or(Err(INCURABLE))?;
            let clause = self.state.setting.clause;
            write(Some(Pending { tracker: self, cures, consumer: instruction, clause }))?;
            self.state = state;
        } else {
            write(None)?;
        }
        self.state.advance(subject, ELSEWHERE);
        Ok(())
    }

    /// Keeps the debts so far for a label that is yet to come.
    pub(crate) fn carry(&mut self) {
        self.carried.add_all(&self.state.debts);
        self.carried_setting.join(&self.state.setting);
    }

    /// Takes in what any branch to a label may bring. `is_last` if no branch waits for another.
    pub(crate) fn reach_label(&mut self, is_awaited: bool, is_last: bool) {
        if is_awaited {
            self.state.debts.add_all(&self.carried);
            self.state.setting.join(&self.carried_setting);
        }
        if is_last {
            (self.carried, self.carried_setting) = (Few::new(), Setting::new(true));
        }
        self.state.assume(RuleTraits::ASSUMED);
    }
}

/// Cures that are to be written.
pub(crate) struct Pending<'a> {
    tracker: &'a Tracker,
    cures: Cures,
    consumer: &'a Instruction,
    /// How many instructions of an open clause they cut off.
    pub clause: u8,
}

impl Pending<'_> {
    pub fn each(&self, each: Sink) -> Result<(), Error> {
        self.tracker.spell(&self.cures, self.consumer, each)
    }
}

fn study(state: &State, subject: &mut Subject) {
    subject.study(state.isa, state.hazards, &state.setting);
}

/// The state behind `cures`, once they are enough for `subject`, or for anything.
fn cured(
    before: &State,
    subject: &Subject,
    cures: &mut Cures,
    pays_all: bool,
) -> Result<State, Hazard> {
    let mut rounds = 0..MOST_ROUNDS;
    loop {
        let mut state = before.clone();
        let spelled = cures.each(before.hazards, subject.instruction, &mut |cure| {
            let cure = &mut Subject::new(cure);
            study(&state, cure);
            state.advance(cure, ELSEWHERE);
            state.setting.clause = 0;
            Ok(())
        });
        let is_open = |lack: &Lack| lack.cure != Cure::SNopBehind || !cures.needs_no_op_behind;
        let lack = state.lack(subject).filter(is_open);
        let Some(lack) = lack.or_else(|| pays_all.then(|| state.worst_debt(subject)).flatten())
        else {
            return Ok(state);
        };
        if spelled.is_err() || rounds.next().is_none() || !cures.add(lack.cure, lack.amount) {
            return Err(lack.hazard());
        }
    }
}
