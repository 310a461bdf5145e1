//! Checking and mending, which drive the state machine.

use gpuisa_tables::amd::hazard::{
    Cure, Effects, HAZARDS, Hazards, MOST_RULES, NAMES, Outcome, RuleTraits, Term, Test,
};

use super::cures::Cures;
use super::debts::{Debts, ELSEWHERE};
use super::lack::Lack;
use super::setting::Setting;
use super::state::State;
use super::subject::{Subject, terms};
use crate::hazard::finding::Hazard;
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction, Opcode, Target, decode};

/// Each round adds one kind of cure, or a wait for one counter.
const MOST_ROUNDS: usize = 32;

type Rules = (&'static gpuisa_tables::amd::Isa, &'static Hazards);

/// Takes an instruction that is put in.
pub type Sink<'a> = &'a mut dyn FnMut(&Instruction) -> Result<(), Error>;

/// AMD's hazards at one place in the code.
#[derive(Clone)]
pub struct Tracker {
    state: State,
    /// The debts at the forward branches of a stream, until their labels are bound.
    carried: Debts<{ MOST_RULES + 48 }>,
    carried_setting: Setting,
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
        let state = State { isa, hazards, setting: Setting::new(target), debts: Debts::new() };
        Self { state, carried: Debts::new(), carried_setting: Setting::plain() }
    }

    /// Takes in what a caller may have left in flight.
    pub fn enter_function(&mut self) {
        self.state.assume(RuleTraits::ENTRY);
    }

    /// From here on it keeps what only the mender cures.
    pub fn start_mending(&mut self) {
        let setting = &mut self.state.setting;
        if !setting.is_mending() {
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
        let loads = |term: &Term| term.involvement.effects.contains(Effects::LOADS_PARAMETERS);
        let may_load = hazards.terms.iter().any(loads)
            && opcodes.any(|opcode| terms(hazards, opcode.0).next().is_some_and(loads));
        setting.set(Test::Parameters, may_load);
        setting.vgprs = vgprs.map_or(setting.vgprs, |count| count.min(setting.vgprs));
    }

    /// Reports what `instruction` lacks, and goes past it as if that were there.
    pub fn step(&mut self, instruction: &Instruction, place: u32, report: &mut dyn FnMut(Hazard)) {
        let subject = &mut Subject::new(instruction, None);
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
        let subject = &mut Subject::new(instruction, None);
        study(&self.state, subject);
        if !cures.is_empty() || self.state.lack(subject).is_some() {
            let before = self.state;
            let cured = cure(&before, &mut self.state, (subject, false), cures, &mut |_| {});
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

    /// Fills in `subject`, and tells what it lacks.
    #[inline]
    pub(crate) fn examine(&self, subject: &mut Subject) -> Option<Lack> {
        study(&self.state, subject);
        self.state.lack(subject)
    }

    /// Goes past a subject that lacks nothing.
    #[inline]
    pub(crate) fn pass(&mut self, subject: &Subject) {
        self.state.advance(subject, ELSEWHERE);
    }

    /// Has `write` append the cures for `subject`, of which `lack` is the first, and then that. With `pays_all` they
    /// leave no debt, for code that is out of sight. If `write` fails, nothing has changed here.
    pub(crate) fn emit(
        &mut self,
        (subject, lack): (&Subject, Option<Lack>),
        pays_all: bool,
        write: &mut dyn FnMut(Piece) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const INCURABLE: Error = Error::new(
            ErrorKind::BrokenRule,
            "the instruction has a hazard that nothing before it can cure",
        );
        const INDEXING: Error = Error::new(
            ErrorKind::BrokenRule,
            "a tracker cannot follow a loop or a call in index mode",
        );
        if pays_all && self.state.setting.is_indexing {
            return Err(INDEXING);
        }
        let (before, mut cures, mut written) = (self.state, Cures::default(), Ok(()));
        lack.map(|it| cures.add(it.cure, it.amount));
        let write_cure = &mut |piece: Piece| written = written.and_then(|()| write(piece));
        let cured = cure(&before, &mut self.state, (subject, pays_all), &mut cures, write_cure);
        let cut_off = if cures.is_empty() { 0 } else { before.setting.clause };
        let outcome = cured.or(Err(INCURABLE)).and(written);
        let outcome = outcome.and_then(|()| write(Piece::Itself { cut_off }));
        outcome.map(|()| self.pass(subject)).inspect_err(|_| self.state = before)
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
            self.carried.clear(u64::MAX);
            self.carried_setting = Setting::plain();
        }
        self.state.assume(RuleTraits::ASSUMED);
    }
}

/// What a stream gets for one instruction.
pub(crate) enum Piece {
    /// Its cures start here, in place of any that were not enough.
    Start,
    Cure(u32),
    /// Its cures have cut so many instructions off an open clause.
    Itself {
        cut_off: u8,
    },
}

fn study(state: &State, subject: &mut Subject) {
    subject.study(state.isa, state.hazards, &state.setting);
}

/// Adds to `cures` until they are enough for `subject`, or with `pays_all` for anything, and takes `state` from
/// `before` to behind them.
fn cure(
    before: &State,
    state: &mut State,
    (subject, pays_all): (&Subject, bool),
    cures: &mut Cures,
    write: &mut dyn FnMut(Piece),
) -> Result<(), Hazard> {
    let mut rounds = 0..MOST_ROUNDS;
    loop {
        write(Piece::Start);
        let spelled = cures.each(before.hazards, subject.instruction, &mut |word| {
            write(Piece::Cure(word));
            let cure = decode(subject.instruction.target(), &u128::from(word).to_le_bytes());
            let cure = &mut Subject::new(cure.as_ref().map_err(|error| *error)?, Some(word));
            study(state, cure);
            state.advance(cure, ELSEWHERE);
            state.setting.clause = 0;
            Ok(())
        });
        let is_open = |lack: &Lack| lack.cure != Cure::SNopBehind || !cures.needs_no_op_behind;
        let lack = state.lack(subject).filter(is_open);
        let Some(lack) = lack.or_else(|| pays_all.then(|| state.worst_debt(subject)).flatten())
        else {
            return Ok(());
        };
        if spelled.is_err() || rounds.next().is_none() || !cures.add(lack.cure, lack.amount) {
            return Err(lack.hazard());
        }
        *state = *before;
    }
}
