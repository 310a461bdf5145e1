//! What earlier instructions have left to wait for, in a fixed room.
//!
//! Each rule has a chain of debts, so that an instruction looks only at the rules that concern it. Nothing is done to
//! a debt as it ages or lapses: its rule's clock tells.

mod adding;
mod chain;

use gpuisa_tables::amd::hazard::{Hazards, MOST_RULES, Rule, Span};
use gpuisa_tables::{members, picked};

use super::debt::Debt;
use chain::{Chain, END, Head, Link};

/// As many as a set of them has.
const CLOCKS: usize = u16::BITS as usize;

/// The set that has just the rule with this number.
#[inline]
pub fn only(rule: u8) -> u64 {
    1u64.wrapping_shl(rule.into())
}

#[derive(Clone, Copy)]
pub struct Debts<const ROOM: usize> {
    links: [Link; ROOM],
    heads: [Head; MOST_RULES],
    clocks: [u32; CLOCKS],
    /// The rules that have links. All of those may have lapsed.
    rules: u64,
    /// How many links have been taken.
    taken: u8,
    hazards: &'static Hazards,
    /// Whether they last as long as a mender needs them.
    is_mending: bool,
}

/// All that is in flight at one place.
pub type Owed = Debts<{ MOST_RULES + 128 }>;

impl<const ROOM: usize> Debts<ROOM> {
    /// Nearly all its bytes are 0, so that it is made in place and takes no stack.
    #[inline(always)]
    pub fn new(hazards: &'static Hazards, is_mending: bool) -> Self {
        const { assert!(MOST_RULES < ROOM && ROOM < END as usize) };
        let links = const { [Link::new(Debt::new(Span { start: 0, end: 0 }, 0), 0, 0); _] };
        Self {
            links,
            heads: const { [Head::EMPTY; _] },
            clocks: [0; _],
            rules: 0,
            taken: 0,
            hazards,
            is_mending,
        }
    }

    /// From here on they last as long as a mender needs them. What has lapsed stays so.
    pub fn start_mending(&mut self) {
        self.drop_lapsed();
        self.is_mending = true;
    }

    fn drop_lapsed(&mut self) {
        picked(self.hazards.rules, self.rules).for_each(|rule| self.retain(rule, |_| true));
    }

    /// Those of these rules that may have debts.
    #[inline]
    pub fn among(&self, rules: u64) -> u64 {
        self.rules & rules
    }

    /// If not, the rule with this number has none.
    #[inline]
    pub fn may_have(&self, rule: u8) -> bool {
        self.among(only(rule)) != 0
    }

    /// It takes in the sketch of each debt of the rule with this number.
    #[inline]
    pub fn sketch(&self, rule: u8) -> u64 {
        self.heads.get(usize::from(rule)).map_or(0, |head| head.sketch)
    }

    #[inline]
    pub fn chain(&self, rule: &Rule) -> Chain<'_> {
        let head = self.heads.get(usize::from(rule.number)).copied().unwrap_or(Head::EMPTY);
        let life = rule.lifetimes.get(usize::from(self.is_mending)).copied().unwrap_or(0);
        Chain { links: &self.links, head, now: self.now(rule), life }
    }

    #[inline]
    fn set_head(&mut self, rule: &Rule, head: Head) {
        if head.first() == END {
            return self.clear(only(rule.number));
        }
        self.heads.get_mut(usize::from(rule.number)).into_iter().for_each(|it| *it = head);
        self.rules |= only(rule.number);
    }

    #[inline]
    fn now(&self, rule: &Rule) -> u32 {
        self.clocks.get(usize::from(rule.clock) % CLOCKS).copied().unwrap_or(0)
    }

    /// Makes the debts that go by these clocks older.
    #[inline]
    pub fn tick(&mut self, clocks: u16, amount: u8) {
        for clock in members(clocks) {
            let now = self.clocks.get_mut(usize::from(clock) % CLOCKS);
            now.into_iter().for_each(|now| *now = now.wrapping_add(amount.into()));
        }
    }

    /// Makes those of one rule older, and leaves its clock as it is.
    pub fn age(&mut self, rule: &Rule, amount: u8) {
        let mut next = self.chain(rule).head.first();
        while let Some(link) = self.links.get_mut(usize::from(next)) {
            (link.started, next) = (link.started.wrapping_sub(amount.into()), link.next);
        }
    }

    /// Keeps those of a rule that stay.
    #[inline(always)]
    pub fn retain(&mut self, rule: &Rule, mut stays: impl FnMut(&Debt) -> bool) {
        let Chain { head, now, life, .. } = self.chain(rule);
        let (mut next, mut kept, mut last) = (head.first(), Head::EMPTY, END);
        while let Some(link) = self.links.get(usize::from(next))
            && link.lasts(now, life)
        {
            let (own, debt) = (core::mem::replace(&mut next, link.next), link.debt(now));
            if stays(&debt) {
                kept.attach(&mut self.links, core::mem::replace(&mut last, own), own);
                kept.sketch |= debt.span.sketch();
            }
        }
        kept.attach(&mut self.links, last, END);
        self.set_head(rule, kept);
    }

    /// Drops all the debts of these rules.
    #[inline]
    pub fn clear(&mut self, rules: u64) {
        for rule in members(self.among(rules)) {
            self.heads.get_mut(usize::from(rule)).into_iter().for_each(|it| *it = Head::EMPTY);
        }
        self.rules &= !rules;
    }
}
