//! The registers that recent instructions of fixed latency use. Each has a cell by its place on the line, so that an
//! instruction looks only at its own.

use core::hint::select_unpredictable;

use gpuisa_tables::sass::timing::{Latency, traits};

use super::run::{Run, register_at};
use super::step::{Condition, Step, Use};
use crate::hazard::finding::{Hazard, Kind};
use crate::hazard::list;

/// Sources matter for fewer cycles than results do.
const RESULT_CELLS: usize = 128;
const SOURCE_CELLS: usize = 64;
const MOST_SPILLED: usize = 32;
/// A run of more registers is spilled whole.
const WIDEST: u8 = 8;
/// An age at which nothing matters.
const OLD: u16 = 256;
/// Each time that this bit of the clock changes, what is over becomes just [`OLD`], so that it never comes round again.
const SWEEP: u16 = 1 << 15;

/// One register of an instruction.
#[derive(Clone, Copy, Debug, Default)]
struct Recent {
    place: u32,
    issued: u16,
    register: u16,
    /// The indices of its distances to a later read, and to a later write.
    distances: [u8; 2],
    condition: Condition,
    /// The age from which it no longer matters.
    reach: u8,
}

impl Recent {
    /// How many of these cycles have yet to pass since it. It is below 0 if more have.
    #[inline]
    fn short_of(&self, cycles: u8, now: u16) -> i32 {
        i32::from(cycles) - i32::from(now.wrapping_sub(self.issued))
    }

    #[inline]
    fn left(&self, now: u16) -> u8 {
        self.short_of(self.reach, now).max(0) as u8
    }

    #[inline]
    fn lasts(&self, now: u16) -> bool {
        now.wrapping_sub(self.issued) < self.reach.into()
    }

    /// Whether the two differ only in which instruction they are of, so that the later can stand for both.
    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        (self.register == other.register)
            & (self.distances == other.distances)
            & (self.condition == other.condition)
    }

    /// Becomes `other` if that lasts longer, and tells whether it does.
    #[inline]
    fn extend(&mut self, other: Self, now: u16) -> bool {
        let is_longer = other.short_of(other.reach, now) > self.short_of(self.reach, now).max(0);
        if is_longer {
            *self = other;
        }
        is_longer
    }
}

/// The same for the registers from its own up to `end`.
#[derive(Clone, Copy, Debug)]
struct Spilled {
    recent: Recent,
    end: u16,
}

impl Spilled {
    fn single(recent: Recent) -> Self {
        Self { recent, end: recent.register.wrapping_add(1) }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.recent.is_like(&other.recent) && self.end == other.end
    }
}

/// The cycles that an instruction comes too soon by, which may be none.
#[derive(Clone, Copy, Default)]
pub(super) struct Lack {
    amount: i32,
    /// That of the earlier instruction.
    pub place: u32,
    /// How many more the high end of the distance has.
    margin: u8,
    register: Option<u16>,
}

impl Lack {
    #[inline]
    pub fn new(amount: u8, place: u32) -> Self {
        Self { amount: amount.into(), place, margin: 0, register: None }
    }

    #[inline]
    pub fn amount(&self) -> u8 {
        self.amount as u8
    }

    /// Becomes the greater of the two. The optimiser leaves out each field that the caller does not read.
    #[inline(always)]
    pub fn raise(&mut self, other: Self) {
        let is_greater = other.amount > self.amount;
        self.amount = self.amount.max(other.amount);
        self.place = if is_greater { other.place } else { self.place };
        self.margin = if is_greater { other.margin } else { self.margin };
        self.register = if is_greater { other.register } else { self.register };
    }

    pub fn hazard(self) -> Hazard {
        let Self { place, margin: rule, register, .. } = self;
        let register = register.and_then(register_at);
        Hazard { kind: Kind::Stall, producer: Some(place), register, amount: self.amount(), rule }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Stalls {
    /// Only its low half counts. A whole word is stored, since a wider load would stall behind less.
    clock: u32,
    cells: [Recent; RESULT_CELLS + SOURCE_CELLS],
    /// Those whose cell was taken, and those that would take too many.
    spilled: heapless::Vec<Spilled, MOST_SPILLED>,
    /// What lasts longest of all, and of those that there was no room for. Only a mender heeds them.
    slowest: Recent,
    lost: Recent,
}

impl Default for Stalls {
    #[inline(always)]
    fn default() -> Self {
        let (none, spilled) = Default::default();
        Self { clock: OLD.into(), cells: [none; _], spilled, slowest: none, lost: none }
    }
}

#[inline]
fn cell(register: usize, is_result: bool) -> usize {
    if is_result { register % RESULT_CELLS } else { RESULT_CELLS + register % SOURCE_CELLS }
}

impl Stalls {
    #[inline(always)]
    fn now(&self) -> u16 {
        self.clock as u16
    }

    /// The cycles until any instruction can issue, and the place of what takes so long.
    pub fn longest(&self) -> (u8, u32) {
        (self.slowest.left(self.now()), self.slowest.place)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn pass(&mut self, cycles: u8) {
        let (before, now) = (self.now(), self.now().wrapping_add(cycles.into()));
        self.clock = now.into();
        if !self.spilled.is_empty() {
            self.drop_lapsed();
        }
        if (before ^ now) & SWEEP != 0 {
            self.sweep();
        }
    }

    #[inline(never)]
    fn drop_lapsed(&mut self) {
        let now = self.now();
        list::retain(&mut self.spilled, |it| it.recent.lasts(now));
    }

    #[cold]
    fn sweep(&mut self) {
        let (now, all) =
            (self.now(), self.cells.iter_mut().chain([&mut self.slowest, &mut self.lost]));
        all.filter(|it| !it.lasts(now)).for_each(|it| it.issued = now.wrapping_sub(OLD));
    }

    /// The longest wait that `step` lacks.
    #[inline(always)]
    pub fn check(&self, step: &Step, is_cautious: bool) -> Lack {
        let lost = if is_cautious { self.lost.left(self.now()) } else { 0 };
        let mut worst = Lack::new(lost, self.lost.place);
        let lack = self.lacks(step, is_cautious);
        for used in step.uses(is_cautious) {
            for register in used.run.places() {
                let [source, result] = [false, true].map(|it| &self.cells[cell(register, it)]);
                if used.reads {
                    worst.raise(lack(result, used, register, false));
                }
                if used.writes {
                    worst.raise(lack(result, used, register, true));
                    worst.raise(lack(source, used, register, true));
                }
            }
        }
        if !self.spilled.is_empty() {
            worst.raise(self.check_spilled(step, is_cautious));
        }
        worst
    }

    #[inline(never)]
    fn check_spilled(&self, step: &Step, is_cautious: bool) -> Lack {
        let (mut worst, lack) = (Lack::default(), self.lacks(step, is_cautious));
        for &Spilled { recent, end } in &self.spilled {
            for used in step.uses(is_cautious) {
                let register = recent.register.max(used.run.start());
                if register < end && used.run.has(register) {
                    let lack = |is_write| {
                        lack(&Recent { register, ..recent }, used, register.into(), is_write)
                    };
                    if used.reads {
                        worst.raise(lack(false));
                    }
                    if used.writes {
                        worst.raise(lack(true));
                    }
                }
            }
        }
        worst
    }

    /// What a read or a write of one register of a use lacks for the sake of a recent one. That does not branch,
    /// since nothing would predict it.
    #[inline(always)]
    fn lacks(&self, step: &Step, is_cautious: bool) -> impl Fn(&Recent, &Use, usize, bool) -> Lack {
        let (columns, condition, now) = (step.columns(), step.condition, self.now());
        #[inline(always)]
        move |recent, used, register, is_write| {
            let index = usize::from(recent.distances[usize::from(is_write)]);
            let ends = columns[usize::from(used.is_guard)].get(index).copied().unwrap_or_default();
            let cycles = ends[usize::from(is_cautious)];
            let is_met = (usize::from(recent.register) == register)
                & (is_cautious || recent.condition.may_meet(condition));
            Lack {
                amount: select_unpredictable(is_met, recent.short_of(cycles, now), 0),
                place: recent.place,
                margin: ends[1].saturating_sub(cycles),
                register: Some(recent.register),
            }
        }
    }

    /// Goes past `step`, and so many `cycles` behind it.
    #[inline(always)]
    pub fn issue(&mut self, step: &Step, place: u32, cycles: u8, is_cautious: bool) {
        let condition = if is_cautious { Condition::ALWAYS } else { step.condition };
        let (issue, mut reach) =
            (Recent { place, issued: self.now(), condition, ..Recent::default() }, 0);
        self.pass(cycles);
        let is_sure = !is_cautious || step.condition == Condition::ALWAYS;
        let has_barrier = step.has(traits::VARIABLE) || step.control.write_barrier().is_some();
        let mut latest = |run: &Run, is_result| {
            let Latency { distances, reach: ends } = step.latency(*run, is_result);
            let own = ends[usize::from(is_cautious)];
            reach = reach.max(own);
            Recent { distances, reach: own, ..issue }
        };
        for Use { run, writes, .. } in step.uses(is_cautious) {
            if !writes {
                self.add_run(run, false, latest(run, false));
                continue;
            }
            if is_sure {
                self.forget(*run);
            }
            if !has_barrier {
                self.add_run(run, true, latest(run, true));
            }
        }
        self.slowest.extend(Recent { reach, ..issue }, self.now());
    }

    /// Adds `new` for each register of `run`.
    #[cfg_attr(feature = "fast", inline(always))]
    fn add_run(&mut self, run: &Run, is_result: bool, new: Recent) {
        if run.count() == 1 {
            self.add(cell(run.start().into(), is_result), Recent { register: run.start(), ..new });
        } else if run.count() > WIDEST {
            self.spill(Spilled {
                recent: Recent { register: run.start(), ..new },
                end: run.places().end as u16,
            });
        } else {
            for register in run.places() {
                self.add(cell(register, is_result), Recent { register: register as u16, ..new });
            }
        }
    }

    /// Ends all that was on registers which have been written again.
    #[inline(always)]
    fn forget(&mut self, written: Run) {
        let old = self.now().wrapping_sub(OLD);
        for register in written.places() {
            for is_result in [false, true] {
                let it = &mut self.cells[cell(register, is_result)];
                it.issued =
                    select_unpredictable(usize::from(it.register) == register, old, it.issued);
            }
        }
        if !self.spilled.is_empty() {
            core::hint::cold_path();
            let has = |register| written.has(register);
            list::retain(&mut self.spilled, |it| {
                !has(it.recent.register) || !has(it.end.wrapping_sub(1))
            });
        }
    }

    /// Tells whether that has changed anything.
    #[inline(always)]
    fn add(&mut self, cell: usize, new: Recent) -> bool {
        let now = self.now();
        match self.cells.get_mut(cell) {
            Some(old) if !old.lasts(now) || old.is_like(&new) => {
                *old = new;
                true
            }
            _ => self.spill(Spilled::single(new)),
        }
    }

    #[cold]
    fn spill(&mut self, new: Spilled) -> bool {
        list::retain(&mut self.spilled, |old| !old.is_like(&new));
        self.spilled.push(new).is_ok() || self.lost.extend(new.recent, self.now())
    }

    /// Whether it has one like `new` that lasts as long.
    fn covers(&self, new: &Spilled) -> bool {
        let own =
            |is_result| Spilled::single(self.cells[cell(new.recent.register.into(), is_result)]);
        let mut all = [own(false), own(true)].into_iter().chain(self.spilled.iter().copied());
        all.any(|old| {
            old.is_like(new) && old.recent.left(self.now()) >= new.recent.left(self.now())
        })
    }

    pub fn join(&mut self, other: &Self) -> bool {
        let (now, ahead) = (self.now(), self.now().wrapping_sub(other.now()));
        let own = |it: &Recent| Recent { issued: it.issued.wrapping_add(ahead), ..*it };
        let mut has_changed =
            self.slowest.extend(own(&other.slowest), now) | self.lost.extend(own(&other.lost), now);
        for (cell, new) in other.cells.iter().enumerate().filter(|(_, it)| it.lasts(other.now())) {
            has_changed |= !self.covers(&Spilled::single(own(new))) && self.add(cell, own(new));
        }
        for new in other.spilled.iter().filter(|it| it.recent.lasts(other.now())) {
            let new = Spilled { recent: own(&new.recent), ..*new };
            has_changed |= !self.covers(&new) && self.spill(new);
        }
        has_changed
    }
}
