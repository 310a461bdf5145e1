//! What earlier instructions have left to wait for, in a fixed room. Each rule has a chain of debts, so that an
//! instruction looks only at the rules that concern it.

use gpuisa_tables::amd::hazard::{FOR_EVER, MOST_RULES, Rule, RuleTraits, Span};
use gpuisa_tables::members;

use super::cures::Counts;

/// The place of an instruction that is not in the code.
pub const ELSEWHERE: u32 = u32::MAX;
/// The note of a debt that stands for several.
pub const ANY_NOTE: u16 = u16::MAX;
/// The index behind the last of a chain.
const END: u8 = u8::MAX;

/// The set that has just this rule.
#[inline]
pub fn only(rule: u8) -> u64 {
    1u64.wrapping_shl(rule.into())
}

#[derive(Clone, Copy)]
pub struct Debt {
    pub producer: u32,
    /// Empty if it is on no registers.
    pub span: Span,
    /// An opcode, or a second register.
    pub note: u16,
    /// How many instructions or wait states its rule has counted since.
    pub age: u8,
    pub pace: u8,
}

impl Debt {
    pub const fn new(span: Span, producer: u32) -> Self {
        Self { producer, span, note: 0, age: 0, pace: 0 }
    }

    /// The one of these distances that is for its pace.
    #[inline]
    pub fn at_pace(&self, distances: [u8; 4]) -> u8 {
        distances.get(usize::from(self.pace)).copied().unwrap_or(FOR_EVER)
    }

    /// Whether a wait for `counts` pays it.
    #[inline]
    pub fn is_awaited(&self, rule: &Rule, counts: &Counts) -> bool {
        let most = if rule.traits.contains(RuleTraits::IN_ORDER) { self.age } else { 0 };
        members(rule.counters & counts.given).any(|counter| counts.get(counter) <= Some(most))
    }

    /// Whether whatever pays it pays `other` too.
    #[inline]
    fn covers(&self, other: &Self) -> bool {
        self.span.covers(other.span)
            && self.age <= other.age
            && (self.note == ANY_NOTE || (self.note, self.pace) == (other.note, other.pace))
    }

    /// One that covers both.
    pub fn or(self, other: Self) -> Self {
        let (age, pace) = (self.age.min(other.age), self.pace.max(other.pace));
        Self { span: self.span.or(other.span), age, pace, note: ANY_NOTE, ..self }
    }

    /// How many registers lie between the two.
    fn gap(&self, other: &Self) -> u16 {
        let Span { start, end } = self.span.and(other.span);
        start.saturating_sub(end)
    }
}

#[derive(Clone, Copy)]
struct Link {
    debt: Debt,
    next: u8,
}

#[derive(Clone, Copy)]
pub struct Debts<const ROOM: usize> {
    /// A rule's latest debt stands at the rule's number, and leads to the earlier ones.
    links: [Link; ROOM],
    /// For each rule, it takes in the sketch of each debt.
    sketches: [u64; MOST_RULES],
    /// The set of the rules that have any.
    rules: u64,
    /// The first in the chain of links that are no longer used.
    free: u8,
    /// The first of those that never were.
    untouched: u8,
}

/// All that is in flight at one place.
pub type Owed = Debts<{ MOST_RULES + 144 }>;

impl<const ROOM: usize> Debts<ROOM> {
    /// Nearly all its bytes are 0, so that it is made in place and takes no stack.
    #[inline(always)]
    pub fn new() -> Self {
        const { assert!(MOST_RULES < ROOM && ROOM < END as usize) };
        let links = const { [Link { debt: Debt::new(Span { start: 0, end: 0 }, 0), next: 0 }; _] };
        Self { links, sketches: [0; _], rules: 0, free: END, untouched: MOST_RULES as u8 }
    }

    /// Those of these rules that have debts.
    #[inline]
    pub fn among(&self, rules: u64) -> u64 {
        self.rules & rules
    }

    /// If not, no debt of `rule` overlaps registers with this sketch.
    #[inline]
    pub fn may_overlap(&self, rule: u8, sketch: u64) -> bool {
        self.sketches.get(usize::from(rule)).is_some_and(|own| own & sketch != 0)
    }

    /// Those of a rule that has any, from the latest.
    #[inline]
    pub fn of(&self, rule: u8) -> impl Iterator<Item = &Debt> {
        self.chain(rule).map(|(_, link)| &link.debt)
    }

    #[inline]
    fn chain(&self, mut next: u8) -> impl Iterator<Item = (u8, &Link)> {
        core::iter::from_fn(move || {
            let link = self.links.get(usize::from(next))?;
            Some((core::mem::replace(&mut next, link.next), link))
        })
    }

    /// Adds it, though another may cover it.
    #[inline]
    pub fn push(&mut self, rule: u8, debt: Debt) {
        let (mut next, mut sketch) = (END, debt.span.sketch());
        if self.among(only(rule)) != 0 {
            if self.free == END {
                self.make_room();
            }
            let latest = self.links.get(usize::from(rule)).copied();
            let free = self.links.get_mut(usize::from(self.free));
            let Some((free, latest)) = free.zip(latest) else { return };
            next = core::mem::replace(&mut self.free, core::mem::replace(free, latest).next);
            sketch |= self.sketches.get(usize::from(rule)).unwrap_or(&0);
        }
        self.links.get_mut(usize::from(rule)).into_iter().for_each(|it| *it = Link { debt, next });
        self.sketches.get_mut(usize::from(rule)).into_iter().for_each(|it| *it = sketch);
        self.rules |= only(rule);
    }

    /// Adds it in place of those that it covers, and tells whether none has covered it.
    #[inline(never)]
    pub fn add(&mut self, rule: u8, debt: Debt) -> bool {
        if self.among(only(rule)) != 0
            && (debt.span.is_empty() || self.may_overlap(rule, debt.span.sketch()))
        {
            if self.of(rule).any(|known| known.covers(&debt)) {
                return false;
            }
            self.retain(rule, |known| !debt.covers(known));
        }
        self.push(rule, debt);
        true
    }

    /// Adds it as one with those of its rule that it touches.
    pub fn extend(&mut self, rule: u8, debt: Debt) {
        let own = members(self.among(only(rule))).flat_map(|rule| self.of(rule));
        let touched = own.filter(|known| known.gap(&debt) == 0);
        let span = touched.fold(debt.span, |span, known| span.or(known.span));
        self.add(rule, Debt { span, ..debt });
    }

    pub fn add_all<const OTHER: usize>(&mut self, other: &Debts<OTHER>) -> bool {
        let mut is_new = false;
        for rule in members(other.rules) {
            is_new = other.of(rule).fold(is_new, |is_new, &debt| self.add(rule, debt) | is_new);
        }
        is_new
    }

    /// Keeps those that last, of a rule that has any.
    #[inline(always)]
    pub fn retain(&mut self, rule: u8, mut lasts: impl FnMut(&mut Debt) -> bool) {
        let Some(latest) = self.links.get_mut(usize::from(rule)) else { return };
        let (is_latest_kept, mut next, mut kept) = (lasts(&mut latest.debt), latest.next, rule);
        while let Some(link) = self.links.get_mut(usize::from(next)) {
            let own = core::mem::replace(&mut next, link.next);
            if lasts(&mut link.debt) {
                kept = own;
            } else {
                link.next = core::mem::replace(&mut self.free, own);
                self.links.get_mut(usize::from(kept)).into_iter().for_each(|it| it.next = next);
            }
        }
        if !is_latest_kept {
            self.drop_latest(rule);
        }
    }

    #[inline(always)]
    fn drop_latest(&mut self, rule: u8) {
        let next = self.links.get(usize::from(rule)).map_or(END, |latest| latest.next);
        let Some(link) = self.links.get_mut(usize::from(next)) else {
            return self.rules &= !only(rule);
        };
        let second = *link;
        link.next = core::mem::replace(&mut self.free, next);
        self.links.get_mut(usize::from(rule)).into_iter().for_each(|latest| *latest = second);
    }

    /// Drops all the debts of these rules.
    #[inline]
    pub fn clear(&mut self, rules: u64) {
        members(self.among(rules)).for_each(|rule| self.retain(rule, |_| false));
    }

    /// Frees a link.
    #[cold]
    fn make_room(&mut self) {
        let Some(link) = self.links.get_mut(usize::from(self.untouched)) else {
            return self.merge_two();
        };
        (link.next, self.free, self.untouched) = (END, self.untouched, self.untouched + 1);
    }

    /// Makes one debt of the two neighbours in a chain whose registers are nearest.
    fn merge_two(&mut self) {
        let chains = members(self.rules).flat_map(|rule| {
            let pairs = self.chain(rule).zip(self.chain(rule).skip(1));
            pairs.map(move |((index, later), (_, earlier))| (rule, index, *later, *earlier))
        });
        let nearest = chains.min_by_key(|(.., later, earlier)| later.debt.gap(&earlier.debt));
        let Some((rule, index, later, earlier)) = nearest else { return };
        let merged = Link { debt: later.debt.or(earlier.debt), next: earlier.next };
        self.links.get_mut(usize::from(index)).into_iter().for_each(|link| *link = merged);
        let free = core::mem::replace(&mut self.free, later.next);
        self.links.get_mut(usize::from(later.next)).into_iter().for_each(|it| it.next = free);
        let sketch = self.sketches.get_mut(usize::from(rule));
        sketch.into_iter().for_each(|it| *it |= merged.debt.span.sketch());
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn in_a_small_room_no_debt_is_lost_and_no_link_either() {
        const ROOM: usize = MOST_RULES + 5;
        let (mut debts, mut owed) = (Debts::<ROOM>::new(), Vec::<(u8, Debt)>::new());
        for turn in 0..4000u32 {
            let [choice, rule, start, age] =
                turn.wrapping_mul(0x9e37_79b9).swap_bytes().to_le_bytes();
            let (rule, start) = (rule % 3, u16::from(start));
            let debt = Debt { age, ..Debt::new(Span { start, end: start + 2 }, turn) };
            match choice % 8 {
                0 if debts.among(only(rule)) != 0 => {
                    debts.retain(rule, |it| it.age < age);
                    owed.retain(|(own, it)| *own != rule || it.age < age);
                    continue;
                }
                0..4 => debts.push(rule, debt),
                _ => _ = debts.add(rule, debt),
            }
            owed.push((rule, debt));
            for (rule, debt) in &owed {
                assert!(debts.among(only(*rule)) != 0 && debts.of(*rule).any(|it| it.covers(debt)));
                assert!(debts.may_overlap(*rule, debt.span.sketch()));
            }
        }
        debts.clear(u64::MAX);
        assert_eq!(debts.chain(debts.free).count(), ROOM - MOST_RULES);
    }
}
