//! The values that `.reuse` keeps for the next instruction that has a register as the same source.

use super::run::Run;
use super::step::{CACHED_SOURCES, Condition, Step};
use crate::hazard::finding::{Hazard, Kind};

#[derive(Clone, Copy, Debug)]
struct Kept {
    place: u32,
    run: Run,
    /// Whether the register has been written since.
    is_stale: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cache([Option<Kept>; CACHED_SOURCES]);

impl Cache {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// The old values that `step` would get.
    #[inline]
    pub fn stale(&self, step: &Step) -> impl Iterator<Item = Hazard> {
        (0..CACHED_SOURCES as u8).zip(self.0).filter_map(|(source, kept)| {
            let Kept { place, run, .. } = kept.filter(|it| it.is_stale)?;
            step.uses.iter().find(|used| (used.source, used.run) == (source, run))?;
            Some(Hazard {
                kind: Kind::Reuse,
                producer: Some(place),
                register: run.register(run),
                amount: 0,
                rule: 0,
            })
        })
    }

    pub fn step(
        &mut self,
        step: &Step,
        place: u32,
        is_cautious: bool,
        report: &mut impl FnMut(Hazard),
    ) {
        self.stale(step).for_each(report);
        for (source, slot) in (0..CACHED_SOURCES as u8).zip(&mut self.0) {
            let is_reused = step.reused >> source & 1 != 0;
            if slot.is_none() && !is_reused {
                continue;
            }
            let own = step.uses.iter().find(|used| used.source == source);
            // A source's place in the text is not always its place in the cache, so any read may have used it up.
            let is_read = |kept: &Kept| {
                step.uses.iter().any(|used| used.reads && used.run.overlaps(kept.run))
            };
            // An instruction that yields keeps nothing.
            *slot = match own {
                _ if step.control.yields() => None,
                Some(used) => is_reused.then_some(Kept { place, run: used.run, is_stale: false }),
                None => slot.filter(|kept| !is_read(kept)),
            };
            if let Some(kept) =
                slot.as_mut().filter(|_| is_cautious || step.condition == Condition::ALWAYS)
            {
                kept.is_stale |=
                    step.uses.iter().any(|used| used.writes && used.run.overlaps(kept.run));
            }
        }
    }

    /// Where two paths keep different registers, it follows a stale one.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (old, new) in self.0.iter_mut().zip(other.0) {
            if new.map(|it| it.is_stale) > old.map(|it| it.is_stale) {
                (*old, has_changed) = (new, true);
            }
        }
        has_changed
    }
}
