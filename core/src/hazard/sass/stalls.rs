//! The registers that recent instructions of fixed latency use.

use gpuisa_tables::sass::timing::{Order, traits};

use super::run::Run;
use super::step::{Condition, Step};
use crate::hazard::finding::{Hazard, Kind};
use crate::hazard::list;

/// One instruction issues in a cycle, and few of its registers matter for more than 14.
const ROOM: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Recent {
    /// That of its run.
    sketch: u64,
    place: u32,
    run: Run,
    /// A bit for each register of the run that nothing has written since.
    intact: u8,
    is_result: bool,
    condition: Condition,
    /// The indices of its distances to a later read, and to a later write.
    distances: [u8; 2],
    age: u8,
    /// The age from which it no longer matters.
    reach: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Stalls {
    recent: heapless::Vec<Recent, ROOM>,
    /// The cycles until all that there was no room for is done, and the place of the slowest. Only a mender heeds it.
    lost: (u8, u32),
}

pub(super) fn too_soon((amount, place): (u8, u32)) -> Hazard {
    Hazard { kind: Kind::Stall, producer: Some(place), register: None, amount, rule: 0 }
}

/// The cycles that an instruction comes too soon by.
#[derive(Clone, Copy)]
pub(super) struct Lack {
    pub amount: u8,
    /// How many more the high end of the distance has.
    margin: u8,
    /// That of the earlier instruction.
    pub place: u32,
    /// The registers of the two.
    runs: Option<[Run; 2]>,
}

impl Lack {
    pub fn hazard(self) -> Hazard {
        let register = self.runs.and_then(|[earlier, later]| earlier.register(later));
        Hazard { register, rule: self.margin, ..too_soon((self.amount, self.place)) }
    }
}

impl Stalls {
    /// The cycles until any instruction can issue, and the place of what takes so long.
    pub fn longest(&self) -> (u8, u32) {
        self.recent
            .iter()
            .map(|it| (it.reach.saturating_sub(it.age), it.place))
            .fold(self.lost, Ord::max)
    }

    #[inline]
    pub fn pass(&mut self, cycles: u8) {
        self.lost.0 = self.lost.0.saturating_sub(cycles);
        list::retain(&mut self.recent, |it| {
            it.age = it.age.saturating_add(cycles);
            it.age < it.reach
        });
    }

    /// The longest wait that `step` lacks.
    #[inline(always)]
    pub fn check(&self, step: &Step, is_cautious: bool) -> Option<Lack> {
        let (amount, place) = if is_cautious { self.lost } else { (0, 0) };
        let mut worst = Lack { amount, margin: 0, place, runs: None };
        let [read, written] = step.sketches;
        let concerns = [written, read | written];
        for recent in
            self.recent.iter().filter(|it| it.sketch & concerns[usize::from(it.is_result)] != 0)
        {
            if !is_cautious && !recent.condition.may_meet(step.condition) {
                continue;
            }
            for used in step.uses(is_cautious).filter(|used| used.run.overlaps(recent.run)) {
                if recent.run.shared(used.run) & recent.intact == 0 {
                    continue;
                }
                for (happens, index) in [used.reads, used.writes].into_iter().zip(recent.distances)
                {
                    let distances =
                        step.timing.distances.get(usize::from(index)).filter(|_| happens);
                    let Some(span) = distances.and_then(|it| it.cycles.get(step.column(used)))
                    else {
                        continue;
                    };
                    let cycles = span[usize::from(is_cautious)];
                    let amount = cycles.saturating_sub(recent.age);
                    if amount > worst.amount {
                        let (margin, runs) =
                            (span[1].saturating_sub(cycles), Some([recent.run, used.run]));
                        worst = Lack { amount, margin, place: recent.place, runs };
                    }
                }
            }
        }
        (worst.amount != 0).then_some(worst)
    }

    /// Goes past `step`, and so many `cycles` behind it.
    #[inline(always)]
    pub fn issue(&mut self, step: &Step, place: u32, cycles: u8, is_cautious: bool) {
        let is_sure = !is_cautious || step.condition == Condition::ALWAYS;
        let overwritten = if is_sure { step.sketches[1] } else { 0 };
        self.lost.0 = self.lost.0.saturating_sub(cycles);
        list::retain(&mut self.recent, |it| {
            it.age = it.age.saturating_add(cycles);
            if it.sketch & overwritten != 0 && it.age < it.reach {
                let written = step.uses.iter().filter(|used| used.writes);
                written.for_each(|used| it.intact &= !it.run.shared(used.run));
                return it.intact != 0;
            }
            it.age < it.reach
        });
        let has_barrier = step.has(traits::VARIABLE) || step.control.write_barrier().is_some();
        for used in step.uses(is_cautious).filter(|used| !(used.writes & has_barrier)) {
            let (run, is_result) = (used.run, used.writes);
            let row = |order| step.distances(order, run, is_cautious);
            let (to_read, to_write) = match is_result {
                true => (row(Order::Read), row(Order::Rewrite)),
                false => ((0, 0), row(Order::Overwrite)),
            };
            let (distances, reach) = ([to_read.0, to_write.0], to_read.1.max(to_write.1));
            if reach > cycles {
                let (sketch, condition) = (run.sketch(), step.condition);
                let intact = !u8::MAX.unbounded_shl(run.count().into());
                self.push(Recent {
                    sketch,
                    place,
                    run,
                    intact,
                    is_result,
                    condition,
                    distances,
                    age: cycles,
                    reach,
                });
            }
        }
    }

    /// Tells whether that has changed anything.
    #[inline]
    fn push(&mut self, new: Recent) -> bool {
        self.recent.push(new).is_ok() || self.lose((new.reach.saturating_sub(new.age), new.place))
    }

    fn lose(&mut self, new: (u8, u32)) -> bool {
        let is_longer = new.0 > self.lost.0;
        self.lost = if is_longer { new } else { self.lost };
        is_longer
    }

    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = self.lose(other.lost);
        let key = |it: &Recent| (it.run, it.is_result, it.distances);
        for new in &other.recent {
            let alike = self.recent.iter_mut().filter(|old| key(old) == key(new));
            let Some(old) = alike.min_by_key(|old| old.age) else {
                has_changed |= self.push(*new);
                continue;
            };
            let (intact, condition) = (old.intact | new.intact, old.condition.or(new.condition));
            let joined =
                Recent { intact, condition, ..if new.age < old.age { *new } else { *old } };
            has_changed |= core::mem::replace(old, joined) != joined;
        }
        has_changed
    }
}
