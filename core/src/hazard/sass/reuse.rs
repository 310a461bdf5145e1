//! The values that `.reuse` keeps for the next instruction that has a register as the same source.

use gpuisa_tables::members;

use super::run::Run;
use super::step::{CACHED_SOURCES, Condition, Step};
use crate::hazard::finding::{Hazard, Kind};

/// A bit for each source.
const ALL: u8 = (1 << CACHED_SOURCES) - 1;

#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    /// The sources that have a value, and those of them whose register has been written since.
    kept: u8,
    stale: u8,
    /// For each source, the place of its `.reuse` and its registers.
    values: [(u32, Run); CACHED_SOURCES],
}

impl Cache {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kept == 0
    }

    /// The old values that `step` would get.
    #[inline]
    pub fn stale(&self, step: &Step) -> impl Iterator<Item = Hazard> {
        members(self.stale).filter_map(|source| {
            let &(place, run) = self.values.get(usize::from(source))?;
            step.uses.iter().find(|used| (used.source, used.run) == (source, run))?;
            let (producer, register) = (Some(place), run.register(run));
            Some(Hazard { kind: Kind::Reuse, producer, register, amount: 0, rule: 0 })
        })
    }

    #[inline(never)]
    pub fn step(
        &mut self,
        step: &Step,
        place: u32,
        is_cautious: bool,
        report: &mut impl FnMut(Hazard),
    ) {
        self.stale(step).for_each(report);
        // An instruction that yields keeps nothing.
        let sources = if step.control.yields() { 0 } else { self.kept | step.reused & ALL };
        let (mut kept, mut stale) = (0, 0);
        for source in members(sources) {
            let (Some(value), bit) = (self.values.get_mut(usize::from(source)), 1 << (source % 8))
            else {
                break;
            };
            let on = |run: Run| step.uses.iter().filter(move |used| used.run.overlaps(run));
            match step.uses.iter().find(|used| used.source == source) {
                Some(used) if step.reused & bit != 0 => *value = (place, used.run),
                // A source's place in the text is not always its place in the cache, so any read may have used it up.
                None if self.kept & bit != 0 && !on(value.1).any(|it| it.reads) => {
                    stale |= self.stale & bit
                }
                _ => continue,
            }
            kept |= bit;
            if (is_cautious || step.condition == Condition::ALWAYS)
                && on(value.1).any(|it| it.writes)
            {
                stale |= bit;
            }
        }
        (self.kept, self.stale) = (kept, stale);
    }

    /// Where two paths keep different registers, it follows a stale one.
    pub fn join(&mut self, other: &Self) -> bool {
        let taken = other.kept & !self.kept | other.stale & !self.stale;
        for (source, (own, new)) in self.values.iter_mut().zip(other.values).enumerate() {
            *own = if taken >> source & 1 != 0 { new } else { *own };
        }
        (self.kept, self.stale) = (self.kept | other.kept, self.stale | other.stale);
        taken != 0
    }
}
