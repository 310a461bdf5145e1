//! The registers that instructions of variable latency have yet to read or write.
//!
//! A barrier counts the instructions that have set it and are not done, and a wait lasts until it is 0. A queue does
//! its work in order, so ptxas often sets a barrier only on the last of several instructions. The checker accepts that, and a mender does not count on it.

use gpuisa_tables::sass::timing::traits;

use super::run::{File, Run, Sketch};
use super::step::{Condition, EVERY, NO_SOURCE, Sequel, Step};
use crate::hazard::finding::{Hazard, Kind};
use crate::hazard::list;

/// A matrix kernel keeps up to about a hundred in flight.
const ROOM: usize = 160;

#[inline]
pub(super) fn bit(barrier: Option<u8>) -> u8 {
    barrier.map_or(0, |number| 1u8.unbounded_shl(number.into()) & EVERY)
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pending {
    place: u32,
    run: Run,
    is_result: bool,
    queue: u8,
    /// Whether a later result that has no queue, as from global memory, can overtake it.
    is_overtaken: bool,
    condition: Condition,
    /// The bit of the first barrier that covers it, or 0.
    barrier: u8,
    /// A wait for any of these shows that it is done.
    covers: u8,
    /// How many instructions have set that first barrier since.
    later: u8,
}

impl Pending {
    fn is_like(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.run, it.is_result, it.queue, it.barrier);
        key(self) == key(other)
    }

    /// The registers for which `step` must wait until it is done.
    #[inline]
    fn clash(&self, step: &Step, is_cautious: bool) -> Option<Run> {
        let is_in_order = !is_cautious
            && self.queue != 0
            && self.queue == step.class.queues[usize::from(self.is_result)]
            && (step.class.queues[1] != 0 || !self.is_overtaken);
        let may_meet = is_cautious || !self.condition.excludes(step.condition);
        let used = step.uses(is_cautious).find(|used| {
            used.run.overlaps(self.run)
                && may_meet
                && (used.reads && self.is_result || used.writes && !is_in_order)
        });
        let is_owed = if is_cautious {
            step.drains()
        } else {
            self.is_result && step.sequel == Sequel::Return
        };
        used.map(|it| it.run).or(is_owed.then_some(self.run))
    }

    fn hazard(&self, shared: Run) -> Hazard {
        let (kind, amount) = match self.barrier {
            0 => (Kind::NoBarrier, 0),
            bit => (Kind::Barrier, bit.trailing_zeros() as u8),
        };
        Hazard {
            kind,
            producer: Some(self.place),
            register: self.run.register(shared),
            amount,
            rule: 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Barriers {
    pending: heapless::Vec<Pending, ROOM>,
    /// They take in the sketches of the pending sources, and of the pending results.
    sketches: [Sketch; 2],
    /// It takes in what covers any of them.
    held: u8,
    /// The barriers that may stand for any register. Only a mender waits for them.
    pub unknown: u8,
    /// An instruction without a barrier for which there was no room.
    lost: Option<Pending>,
}

impl Barriers {
    /// The barriers that results still wait for behind a wait for those in `mask`.
    pub fn busy(&self, mask: u8) -> u8 {
        let results = self.pending.iter().filter(|it| it.is_result);
        results.fold(0, |all, it| all | it.barrier) & !mask
    }

    /// The barrier of the last result in this queue, or else that of the last of all.
    pub fn latest(&self, queue: u8) -> u8 {
        let mut results = self.pending.iter().rev().filter(|it| it.is_result && it.barrier != 0);
        let own = results.clone().find(|it| it.queue == queue);
        own.or_else(|| results.next()).map_or(0, |it| it.barrier)
    }

    #[inline]
    pub fn wait(&mut self, mask: u8) {
        self.unknown &= !mask;
        if self.held & mask != 0 {
            self.keep(|it| it.covers & mask == 0);
        }
    }

    /// `DEPBAR.LE`: all but the last `count` that have set the barrier are done.
    pub fn wait_for_count(&mut self, barrier: u8, count: u8) {
        match count {
            0 => self.wait(bit(Some(barrier))),
            _ => self.keep(|it| it.barrier != bit(Some(barrier)) || it.later < count),
        }
    }

    fn keep(&mut self, stays: impl Fn(&Pending) -> bool) {
        let (mut sketches, mut held) = ([Sketch::default(); 2], 0);
        list::retain(&mut self.pending, |it| {
            stays(it) && {
                sketches[usize::from(it.is_result)].add(it.run);
                held |= it.covers;
                true
            }
        });
        (self.sketches, self.held) = (sketches, held);
    }

    /// Reports what `step` must wait for beside the barriers in `mask`, and gives all that it needs.
    #[inline(always)]
    pub fn check(
        &self,
        step: &Step,
        mask: u8,
        is_cautious: bool,
        report: &mut impl FnMut(Hazard),
    ) -> u8 {
        let ([with_sources, with_results], [sources, results]) = (step.clashing(), self.sketches);
        let is_near = with_sources.may_overlap(sources) || with_results.may_overlap(results);
        match is_near || step.drains() || self.lost.is_some() {
            true => self.check_each(step, mask, is_cautious, report),
            false => mask,
        }
    }

    fn check_each(
        &self,
        step: &Step,
        mut mask: u8,
        is_cautious: bool,
        report: &mut impl FnMut(Hazard),
    ) -> u8 {
        if let Some(lost) = self.lost.filter(|_| is_cautious) {
            report(lost.hazard(lost.run));
        }
        let (drains, clashing) = (step.drains(), step.clashing());
        // The latest comes first, since its barrier may cover the others.
        for pending in self.pending.iter().rev() {
            if (drains
                || clashing[usize::from(pending.is_result)].may_overlap(pending.run.sketch()))
                && pending.covers & mask == 0
                && let Some(shared) = pending.clash(step, is_cautious)
            {
                report(pending.hazard(shared));
                mask |= pending.barrier;
            }
        }
        mask
    }

    /// Forgets what `step` needs, though no barrier covers it.
    pub fn excuse(&mut self, step: &Step, is_cautious: bool) {
        self.lost = None;
        self.keep(|it| it.barrier != 0 || it.clash(step, is_cautious).is_none());
    }

    /// Notes what `step` starts, which has a barrier or a variable latency.
    #[inline(always)]
    pub fn issue(&mut self, step: &Step, place: u32, is_cautious: bool) {
        let [read, write] = [step.control.read_barrier(), step.control.write_barrier()].map(bit);
        let (is_variable, queues) = (step.has(traits::VARIABLE), step.class.queues);
        if step.has(traits::FLUSHES) && !is_cautious {
            self.keep(|it| it.is_result || it.queue != queues[0] || it.barrier != 0);
        }
        // What writes its result has read its sources.
        let own = [(if read != 0 { read } else { write }, read | write), (write, write)];
        for pending in self.pending.iter_mut().filter(|_| read | write != 0) {
            let side = usize::from(pending.is_result);
            if pending.queue != 0 && pending.queue == queues[side] {
                let (barrier, covers) = own[side];
                pending.later =
                    pending.later.saturating_add((pending.barrier & covers != 0).into());
                // ptxas counts on the order of results only for those that have no barrier.
                if !(is_cautious || pending.is_result && pending.barrier != 0) {
                    pending.barrier = if pending.barrier == 0 { barrier } else { pending.barrier };
                    pending.covers |= covers;
                }
            }
        }
        self.held |= read | write;
        for used in step.uses(is_cautious) {
            let (run, is_result, side) = (used.run, used.writes, usize::from(used.writes));
            let is_late = match is_result {
                true => run.file != File::B,
                false => {
                    run.file == File::R
                        || run.file == File::Ur && (is_cautious || step.has(traits::LATE))
                }
            };
            // An access of memory gives its predicate as soon as it has read the address.
            let is_early = run.is_predicate() && queues[1] == 0 && !is_cautious;
            let (barrier, covers) = own[if is_early { 0 } else { side }];
            if is_late && (is_variable || [read, write][side] != 0) {
                let (queue, condition) = (queues[side], step.condition);
                // ptxas lets such a load overwrite the address of another like it, and no other source.
                let is_overtaken =
                    run.file == File::R && (queues[1] != 0 || used.source != NO_SOURCE);
                let new = Pending {
                    place,
                    run,
                    is_result,
                    queue,
                    is_overtaken,
                    condition,
                    barrier,
                    covers,
                    later: 0,
                };
                self.add(new, is_cautious);
            }
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn add(&mut self, new: Pending, is_cautious: bool) {
        if self.sketches[usize::from(new.is_result)].may_overlap(new.run.sketch()) {
            let outlasts = |old: &Pending| {
                (old.run, old.is_result, old.queue) == (new.run, new.is_result, new.queue)
                    && (new.queue != 0 && !is_cautious
                        || old.barrier != 0 && old.covers == new.covers)
                    && [Condition::ALWAYS, old.condition].contains(&new.condition)
            };
            if self.pending.iter().any(outlasts) {
                list::retain(&mut self.pending, |old| !outlasts(old));
            }
        }
        self.push(new);
    }

    /// Tells whether that has changed anything. Where there is no room, a mender must wait at once.
    fn push(&mut self, new: Pending) -> bool {
        self.sketches[usize::from(new.is_result)].add(new.run);
        self.held |= new.covers;
        match self.pending.push(new) {
            Ok(()) => true,
            Err(_) if new.barrier == 0 => self.lost.replace(new).is_none(),
            Err(_) => self.raise_unknown(new.barrier),
        }
    }

    fn raise_unknown(&mut self, barriers: u8) -> bool {
        let old = self.unknown;
        self.unknown |= barriers;
        self.unknown != old
    }

    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = self.raise_unknown(other.unknown);
        if self.lost.is_none() && other.lost.is_some() {
            (self.lost, has_changed) = (other.lost, true);
        }
        for new in &other.pending {
            let Some(old) = self.pending.iter_mut().find(|old| old.is_like(new)) else {
                has_changed |= self.push(*new);
                continue;
            };
            let joined = Pending {
                condition: old.condition.or(new.condition),
                covers: old.covers & new.covers,
                is_overtaken: old.is_overtaken || new.is_overtaken,
                later: old.later.min(new.later),
                ..*old
            };
            has_changed |= core::mem::replace(old, joined) != joined;
        }
        has_changed
    }
}
