//! All that is in flight at one place in SASS code.

use gpuisa_tables::sass::timing::traits;

use super::barriers::{Barriers, bit};
use super::reuse::Cache;
use super::stalls::{Lack, Stalls};
use super::step::{BARRIERS, EVERY, Sequel, Step};
use crate::Instruction;
use crate::hazard::finding::{Hazard, Kind, Start};

/// The barrier that a mender gives to sources. They are read soon, so they can share one.
const FOR_SOURCES: u8 = BARRIERS - 1;

/// What SASS code has in flight. The default one, which has nothing, checks instructions with [`step`](Self::step). One that is made for
/// [`mending`](Self::mending) tells what they need.
#[derive(Clone, Debug, Default)]
pub struct State {
    barriers: Barriers,
    stalls: Stalls,
    cache: Cache,
    /// The barriers that were set a cycle ago, and where. A wait does not see them yet.
    young: (u8, u32),
    /// The cycles until the last class that keeps its unit busy can issue again, the place of that, and the class.
    busy: (u8, u32, u8),
    /// The barriers that the author has set for something other than registers, as for `LDGDEPBAR`.
    reserved: u8,
    /// Whether it takes the high end of each distance, and assumes the worst of what it does not see.
    is_cautious: bool,
}

impl State {
    /// For a mender. It does not trust a caller, and waits for every barrier at the start of a function.
    pub fn mending(start: Start) -> Self {
        let mut state = Self::default();
        state.start_mending(start != Start::Kernel);
        state
    }

    pub(super) fn start_mending(&mut self, is_called: bool) {
        self.is_cautious = true;
        self.barriers.unknown |= if is_called { EVERY } else { 0 };
    }

    /// Whether `step` would get an old value that a `.reuse` has kept, or leads to unseen code that could.
    #[inline(always)]
    pub(super) fn reads_stale(&self, step: &Step) -> bool {
        !self.cache.is_empty() && step.sequel != Sequel::Seen
            || self.cache.stale(step).next().is_some()
    }

    /// Reports what `instruction` lacks, and goes on as if that had been cured. Later findings name it by `place`.
    pub fn step(&mut self, instruction: &Instruction, place: u32, report: &mut impl FnMut(Hazard)) {
        if let Some(step) = Step::new(instruction) {
            self.check(&step, place, report);
        }
    }

    /// The same for a [`Step`].
    #[inline]
    pub fn check(&mut self, step: &Step, place: u32, report: &mut impl FnMut(Hazard)) {
        let mut lacks_barrier = false;
        let mask =
            self.barriers.check(step, step.control.wait_mask(), self.is_cautious, &mut |hazard| {
                lacks_barrier |= hazard.kind == Kind::NoBarrier;
                report(hazard);
            });
        self.barriers.wait(mask);
        if lacks_barrier {
            self.barriers.excuse(step, self.is_cautious);
        }
        let lack = self.lack(step, self.is_cautious);
        if lack.amount() != 0 {
            report(lack.hazard());
            self.pass(lack.amount());
        }
        self.go_past(step, place, self.is_cautious, report);
    }

    /// Makes it cover `other` too, as where two paths meet. Tells whether that has changed it.
    pub fn join(&mut self, other: &Self) -> bool {
        let old = (self.young.0, self.busy);
        if other.young.0 & !self.young.0 != 0 {
            self.young = (self.young.0 | other.young.0, other.young.1);
        }
        self.busy = if other.busy.0 > self.busy.0 { other.busy } else { self.busy };
        let parts = self.barriers.join(&other.barriers) | self.stalls.join(&other.stalls);
        parts | self.cache.join(&other.cache) | (old != (self.young.0, self.busy))
    }

    /// Adds the waits that `step` lacks to its control bits. `report` gets each earlier instruction that needs a barrier.
    #[inline]
    pub fn add_waits(&self, step: &mut Step, report: &mut impl FnMut(Hazard)) {
        let mask = step.control.wait_mask() | self.barriers.unknown;
        let mut report = |hazard: Hazard| {
            if hazard.kind == Kind::NoBarrier {
                report(hazard);
            }
        };
        let mask = self.barriers.check(step, mask, true, &mut report);
        step.wait_for(mask);
    }

    /// How many more cycles must pass before `step`, once it has its waits, and the place of what they are for.
    #[inline(always)]
    pub fn missing_cycles(&self, step: &Step) -> (u8, u32) {
        let busy = if self.busy.2 == step.class_index { self.busy.0 } else { 0 };
        let mut lack = self.lack(step, true);
        lack.raise(Lack::new(busy, self.busy.1));
        if step.drains() {
            let (all, slowest) = self.stalls.longest();
            let own = if step.is_alone() { 0 } else { step.control.stall() };
            lack.raise(Lack::new(all.saturating_sub(own), slowest));
        }
        (lack.amount(), lack.place)
    }

    /// The same before any instruction at all, apart from its waits.
    pub fn cycles_left(&self) -> (u8, u32) {
        self.stalls.longest()
    }

    /// Gives `step` the barriers that its class needs, and that it lacks.
    #[inline]
    pub fn add_barriers(&self, step: &mut Step) {
        if !step.has(traits::VARIABLE) {
            return;
        }
        let control = step.control;
        let has_result = step.uses.iter().any(|it| it.writes);
        if has_result && step.rules.write_barrier && control.write_barrier().is_none() {
            let own = EVERY & !bit(Some(FOR_SOURCES));
            let choices = [
                own & !self.reserved & !self.barriers.busy(control.wait_mask()),
                self.barriers.latest(step.class.queues[1]),
                own,
            ];
            let choice = choices.into_iter().find(|&it| it != 0).unwrap_or(own);
            step.control = step.control.with_write_barrier(Some(choice.trailing_zeros() as u8));
        }
        let has_source = step.uses.iter().any(|it| !it.writes && it.run.is_read_late());
        if has_source && step.rules.read_barrier && control.read_barrier().is_none() {
            step.control = step.control.with_read_barrier(Some(FOR_SOURCES));
        }
    }

    /// Lets time pass, as a longer stall or a no-op does.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn pass(&mut self, cycles: u8) {
        if cycles != 0 {
            self.stalls.pass(cycles);
            (self.young.0, self.busy.0) = (0, self.busy.0.saturating_sub(cycles));
        }
    }

    /// Takes a mender past `step`, which has all that it needs, and its stall. `report` gets each `.reuse` that has
    /// gone stale.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn issue(&mut self, step: &Step, place: u32, report: &mut impl FnMut(Hazard)) {
        self.go_past(step, place, true, report);
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn go_past(
        &mut self,
        step: &Step,
        place: u32,
        is_cautious: bool,
        report: &mut impl FnMut(Hazard),
    ) {
        let control = step.control;
        self.barriers.wait(control.wait_mask() | step.awaited);
        if let Some((barrier, count)) = step.counted {
            self.barriers.wait_for_count(barrier, count);
        }
        if step.reused != 0 || !self.cache.is_empty() {
            self.cache.step(step, place, is_cautious, report);
        }
        self.young.0 = 0;
        let has_barrier = control.read_barrier().is_some() | control.write_barrier().is_some();
        if has_barrier | step.has(traits::VARIABLE) {
            match is_cautious {
                true => self.set_barriers::<true>(step, place),
                false => self.set_barriers::<false>(step, place),
            }
        }
        // ptxas gives the stall 0 to what waits for everything.
        let cycles = match control.stall() {
            0 if is_cautious => 1,
            0 => u8::MAX,
            stall => stall,
        };
        self.stalls.issue(step, place, cycles, is_cautious);
        if step.class.again > 1 && is_cautious {
            self.busy = (step.class.again, place, step.class_index);
        }
        self.busy.0 = self.busy.0.saturating_sub(cycles);
        match step.sequel {
            Sequel::Call if is_cautious => self.barriers.unknown = EVERY,
            Sequel::Call => *self = Self::default(),
            _ => {}
        }
    }

    #[inline(never)]
    fn set_barriers<const IS_CAUTIOUS: bool>(&mut self, step: &Step, place: u32) {
        self.barriers.issue(step, place, IS_CAUTIOUS);
        let set = bit(step.control.read_barrier()) | bit(step.control.write_barrier());
        self.young = (if step.control.stall() == 1 { set } else { 0 }, place);
        if step.is_alone() {
            self.barriers.unknown |= set;
        } else if IS_CAUTIOUS && step.uses.iter().all(|it| it.is_guard) {
            self.reserved |= set;
        }
    }

    #[inline(always)]
    fn lack(&self, step: &Step, is_cautious: bool) -> Lack {
        let is_early = step.control.wait_mask() & self.young.0 != 0;
        let mut lack = self.stalls.check(step, is_cautious);
        lack.raise(Lack::new(is_early.into(), self.young.1));
        lack
    }
}
