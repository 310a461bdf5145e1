//! Adding debts. Links are taken in turn, and only when the last is taken are those that still matter moved together.

use gpuisa_tables::amd::hazard::{Rule, RuleTraits, Span};
use gpuisa_tables::picked;

use super::chain::{Chain, END, Link};
use super::{Debts, only};
use crate::hazard::amd::debt::Debt;

impl<const ROOM: usize> Debts<ROOM> {
    /// Adds any debt in place of those that it covers, and tells whether it is new: none covers it, and it has not lapsed.
    #[inline(never)]
    pub fn add(&mut self, rule: &Rule, debt: Debt) -> bool {
        if u32::from(debt.age) >= self.chain(rule).life {
            return false;
        } else if !self.is_apart(rule, debt.span) {
            if self.chain(rule).debts().any(|known| known.covers(&debt)) {
                return false;
            }
            self.retain(rule, |known| !debt.covers(known));
        }
        self.push(rule, debt);
        if debt.age != 0 {
            self.sink(rule, debt.age);
        }
        true
    }

    /// The same in less time for most. A debt that is soon gone is not worth comparing with the others.
    #[inline(always)]
    pub fn start(&mut self, rule: &Rule, debt: Debt) {
        if debt.age == 0
            && (rule.traits.contains(RuleTraits::BRIEF) || self.is_apart(rule, debt.span))
            && let Some(free) = self.take_link()
        {
            return self.put_first(free, rule, debt);
        }
        self.add(rule, debt);
    }

    /// Makes a new debt on no registers the only one of its rule.
    #[inline(always)]
    pub fn renew(&mut self, rule: &Rule, producer: u32) {
        let (debt, Chain { head, now, .. }) =
            (Debt::new(Span::default(), producer), self.chain(rule));
        if let Some(link) = self.links.get_mut(usize::from(head.first())) {
            *link = Link::new(debt, now, END);
        } else {
            self.push(rule, debt);
        }
    }

    /// Adds it as one with those of its rule that it touches.
    pub fn extend(&mut self, rule: &Rule, debt: Debt) {
        let mut span = debt.span;
        for known in self.chain(rule).debts().filter(|known| gap(known.span, debt.span) == 0) {
            if known.covers(&debt) {
                return;
            }
            span = span.or(known.span);
        }
        self.add(rule, Debt { span, ..debt });
    }

    pub fn add_all<const OTHER: usize>(&mut self, other: &Debts<OTHER>) -> bool {
        let mut is_new = false;
        for rule in picked(self.hazards.rules, other.rules) {
            is_new = other
                .chain(rule)
                .debts()
                .fold(is_new, |is_new, debt| self.add(rule, debt) | is_new);
        }
        is_new
    }

    /// If so, `span` has registers, and no debt of the rule is on one of them.
    #[inline(always)]
    fn is_apart(&self, rule: &Rule, span: Span) -> bool {
        !span.is_empty() && self.sketch(rule.number) & span.sketch() == 0
    }

    #[inline(always)]
    fn push(&mut self, rule: &Rule, debt: Debt) {
        let free = self.take_link().unwrap_or_else(|| self.make_room());
        self.put_first(free, rule, debt);
    }

    #[inline(always)]
    fn put_first(&mut self, free: u8, rule: &Rule, debt: Debt) {
        let (now, link) = (self.now(rule), self.links.get_mut(usize::from(free)));
        let Some((link, head)) = link.zip(self.heads.get_mut(usize::from(rule.number))) else {
            return;
        };
        *link = Link::new(debt, now, head.set_first(free));
        head.sketch |= debt.span.sketch();
        self.rules |= only(rule.number);
    }

    /// Moves the first link of a chain behind those that are younger than this.
    #[cold]
    fn sink(&mut self, rule: &Rule, age: u8) {
        let mut rest = Chain { life: age.into(), ..self.chain(rule) };
        let own = rest.head.first();
        rest.head.set_first(self.links.get(usize::from(own)).map_or(END, |link| link.next));
        let (mut head, younger) = (rest.head, rest.links().last().map_or(END, |(index, _)| index));
        let next = head.attach(&mut self.links, younger, own);
        head.attach(&mut self.links, own, next);
        self.set_head(rule, head);
    }

    #[inline(always)]
    fn take_link(&mut self) -> Option<u8> {
        let free = Some(self.taken).filter(|&it| usize::from(it) < ROOM)?;
        self.taken += 1;
        Some(free)
    }

    /// Moves the debts that still matter to the first links, and takes one that is then free.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self) -> u8 {
        self.drop_lapsed();
        let (rules, mut is_kept) = (picked(self.hazards.rules, self.rules), [false; ROOM]);
        let kept = rules.clone().flat_map(|rule| self.chain(rule).links());
        let marked =
            kept.filter_map(|(index, _)| is_kept.get_mut(usize::from(index)).map(|it| *it = true));
        self.taken = marked.count() as u8;
        let mut gaps =
            (0..END).zip(&is_kept).filter(|(_, is_kept)| !**is_kept).map(|(index, _)| index);
        for rule in rules {
            let (mut head, mut last) = (self.chain(rule).head, END);
            let mut own = head.first();
            while let Some(&link) = self.links.get(usize::from(own)) {
                if own >= self.taken {
                    own = gaps.next().unwrap_or(own);
                    self.links.get_mut(usize::from(own)).into_iter().for_each(|it| *it = link);
                    head.attach(&mut self.links, last, own);
                }
                (last, own) = (own, link.next);
            }
            self.set_head(rule, head);
        }
        self.take_link().unwrap_or_else(|| self.merge_two())
    }

    /// Makes one debt of the two neighbours in a chain whose registers are nearest, and gives the link that is left.
    fn merge_two(&mut self) -> u8 {
        let pairs = picked(self.hazards.rules, self.rules).flat_map(|rule| {
            let links = self.chain(rule).links();
            links.clone().zip(links.skip(1)).map(move |pair| (rule, pair))
        });
        let nearest = pairs.min_by_key(|(_, (later, earlier))| gap(later.1.span, earlier.1.span));
        let Some((rule, ((kept, later), (freed, earlier)))) = nearest else { return END };
        let Chain { mut head, now, .. } = self.chain(rule);
        let merged = Link::new(later.debt(now).or(earlier.debt(now)), now, earlier.next);
        self.links.get_mut(usize::from(kept)).into_iter().for_each(|it| *it = merged);
        head.sketch |= merged.span.sketch();
        self.set_head(rule, head);
        freed
    }
}

/// How many registers lie between the two.
#[inline]
fn gap(one: Span, other: Span) -> u16 {
    let Span { start, end } = one.and(other);
    start.saturating_sub(end)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use gpuisa_tables::amd::hazard::{FOR_EVER, HAZARDS, MOST_RULES};

    use super::*;

    /// Each rule of some instruction set, with clocks that come round.
    #[test]
    fn in_a_small_room_no_debt_is_lost_before_it_lapses_and_none_is_seen_after() {
        let Some(hazards) = HAZARDS.iter().flatten().next() else { return };
        let mut debts = Debts::<{ MOST_RULES + 5 }>::new(hazards, true);
        debts.clocks.fill(u32::MAX - 100);
        let mut owed = Vec::<(&Rule, Debt)>::new();
        for turn in 0..4000u32 {
            let [choice, rule, start, age] =
                turn.wrapping_mul(0x9e37_79b9).swap_bytes().to_le_bytes();
            let (rule, start) =
                (&hazards.rules[usize::from(rule) % hazards.rules.len()], start.into());
            let debt = Debt { age: age % 4, ..Debt::new(Span { start, end: start + 2 }, turn) };
            let is_own = |own: &Rule| own.number == rule.number;
            match choice % 8 {
                0 => {
                    debts.retain(rule, |it| it.age < age);
                    owed.retain(|(own, it)| !is_own(own) || it.age < age);
                }
                1 => {
                    debts.tick(u16::MAX, 1);
                    owed.iter_mut().for_each(|(_, it)| it.age = (it.age + 1).min(FOR_EVER - 1));
                }
                2..5 => debts.start(rule, debt),
                _ => _ = debts.add(rule, debt),
            }
            owed.extend((choice % 8 > 1).then_some((rule, debt)));
            owed.retain(|(rule, debt)| u32::from(debt.age) < debts.chain(rule).life);
            for (rule, debt) in &owed {
                assert!(debts.chain(rule).debts().any(|it| it.covers(debt)));
                assert!(debts.sketch(rule.number) & debt.span.sketch() != 0);
            }
            assert_eq!(
                debts.chain(rule).debts().next().is_some(),
                owed.iter().any(|it| is_own(it.0))
            );
        }
    }
}
