//! What earlier instructions have left to wait for, in a fixed room.
//!
//! Each rule has a chain of debts from the youngest to the oldest, so that an instruction looks only at the rules that
//! concern it. Nothing is done to a debt as it ages or lapses. Links are taken in turn, and only when the last is taken
//! are those that still matter moved together.

use gpuisa_tables::amd::hazard::{FOR_EVER, Hazards, MOST_RULES, Rule, RuleTraits, Span};
use gpuisa_tables::{members, picked};

use super::cures::Counts;

/// The place of an instruction that is not in the code.
pub const ELSEWHERE: u32 = u32::MAX;
/// The note of a debt that stands for several.
pub const ANY_NOTE: u16 = u16::MAX;
/// The index behind the last of a chain.
const END: u8 = u8::MAX;
/// As many as a set of them has.
const CLOCKS: usize = u16::BITS as usize;

/// The set that has just the rule with this number.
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
        rule.counters & counts.given != 0 && self.age >= counts.youngest_paid(rule)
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
}

/// A debt, with the time of its start in place of its age.
#[derive(Clone, Copy)]
struct Link {
    producer: u32,
    span: Span,
    started: u32,
    note: u16,
    pace: u8,
    next: u8,
}

impl Link {
    #[inline]
    const fn new(Debt { producer, span, note, age, pace }: Debt, now: u32, next: u8) -> Self {
        Self { producer, span, started: now.wrapping_sub(age as u32), note, pace, next }
    }

    #[inline]
    fn lasts(&self, now: u32, life: u32) -> bool {
        now.wrapping_sub(self.started) < life
    }

    #[inline]
    fn debt(&self, now: u32) -> Debt {
        let Self { producer, span, started, note, pace, .. } = *self;
        let age = now.wrapping_sub(started).min(u32::from(FOR_EVER - 1)) as u8;
        Debt { producer, span, note, age, pace }
    }
}

#[derive(Clone, Copy)]
struct Chain {
    /// It takes in the sketch of each debt.
    sketch: u64,
    first: u8,
}

impl Chain {
    const EMPTY: Self = Self { sketch: 0, first: END };
}

#[derive(Clone, Copy)]
pub struct Debts<const ROOM: usize> {
    links: [Link; ROOM],
    chains: [Chain; MOST_RULES],
    clocks: [u32; CLOCKS],
    /// The rules whose chains are not empty.
    rules: u64,
    /// How many links have been taken.
    taken: u8,
    hazards: &'static Hazards,
    /// Whether they last as long as a mender needs them.
    pub is_mending: bool,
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
            chains: [Chain::EMPTY; _],
            clocks: [0; _],
            rules: 0,
            taken: 0,
            hazards,
            is_mending,
        }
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
        self.chains.get(usize::from(rule)).map_or(0, |chain| chain.sketch)
    }

    /// Those of a rule, from the youngest.
    #[inline]
    pub fn of(&self, rule: &Rule) -> impl Iterator<Item = Debt> + Clone {
        let now = self.now(rule);
        self.lasting(rule).map(move |(_, link)| link.debt(now))
    }

    /// Those of them that are on any of these registers.
    #[inline]
    pub fn overlapping(&self, rule: &Rule, span: Span) -> impl Iterator<Item = Debt> {
        let now = self.now(rule);
        self.lasting(rule)
            .filter(move |(_, link)| link.span.overlaps(span))
            .map(move |(_, link)| link.debt(now))
    }

    #[inline]
    fn lasting(&self, rule: &Rule) -> impl Iterator<Item = (u8, &Link)> + Clone {
        self.walk(self.chain(rule).first, self.now(rule), self.life(rule))
    }

    /// The links from `next` on with their indices, while they are younger than `life`.
    #[inline]
    fn walk(&self, mut next: u8, now: u32, life: u32) -> impl Iterator<Item = (u8, &Link)> + Clone {
        core::iter::from_fn(move || {
            let link = self.links.get(usize::from(next)).filter(|link| link.lasts(now, life))?;
            Some((core::mem::replace(&mut next, link.next), link))
        })
    }

    #[inline]
    fn chain(&self, rule: &Rule) -> Chain {
        self.chains.get(usize::from(rule.number)).copied().unwrap_or(Chain::EMPTY)
    }

    /// For one that is not empty.
    #[inline]
    fn set_chain(&mut self, rule: &Rule, chain: Chain) {
        self.chains.get_mut(usize::from(rule.number)).into_iter().for_each(|it| *it = chain);
        self.rules |= only(rule.number);
    }

    #[inline]
    fn now(&self, rule: &Rule) -> u32 {
        self.clocks.get(usize::from(rule.clock) % CLOCKS).copied().unwrap_or(0)
    }

    #[inline]
    fn life(&self, rule: &Rule) -> u32 {
        rule.lives.get(usize::from(self.is_mending)).copied().unwrap_or(0)
    }

    /// Makes the debts that go by these clocks older.
    #[inline]
    pub fn tick(&mut self, clocks: u16, amount: u8) {
        for clock in members(clocks) {
            let now = self.clocks.get_mut(usize::from(clock) % CLOCKS);
            now.into_iter().for_each(|now| *now = now.wrapping_add(amount.into()));
        }
    }

    /// The same for one rule.
    pub fn age(&mut self, rule: &Rule, amount: u8) {
        let mut next = self.chain(rule).first;
        while let Some(link) = self.links.get_mut(usize::from(next)) {
            (link.started, next) = (link.started.wrapping_sub(amount.into()), link.next);
        }
    }

    /// Adds a debt of no age, though another may cover it.
    #[inline(always)]
    fn push(&mut self, rule: &Rule, debt: Debt) {
        let (own, now) = (self.take_link(), self.now(rule));
        let link = self.links.get_mut(usize::from(own));
        let Some((link, chain)) = link.zip(self.chains.get_mut(usize::from(rule.number))) else {
            return;
        };
        *link = Link::new(debt, now, chain.first);
        *chain = Chain { first: own, sketch: chain.sketch | debt.span.sketch() };
        self.rules |= only(rule.number);
    }

    /// Moves the first link of a chain behind those that are younger than this.
    #[cold]
    fn sink(&mut self, rule: &Rule, age: u8) {
        let (mut chain, now) = (self.chain(rule), self.now(rule));
        let own = chain.first;
        let rest = self.links.get(usize::from(own)).map_or(END, |link| link.next);
        let younger = self.walk(rest, now, u32::from(age)).last().map_or(END, |(index, _)| index);
        chain.first = rest;
        let next = self.attach(&mut chain, younger, own);
        self.attach(&mut chain, own, next);
        self.set_chain(rule, chain);
    }

    /// Has the link `last`, or with [`END`] the start of `chain`, lead to `next`. It gives where that led before.
    #[inline(always)]
    fn attach(&mut self, chain: &mut Chain, last: u8, next: u8) -> u8 {
        match self.links.get_mut(usize::from(last)) {
            Some(link) => core::mem::replace(&mut link.next, next),
            None => core::mem::replace(&mut chain.first, next),
        }
    }

    /// Makes a new debt on no registers the only one of its rule.
    #[inline(always)]
    pub fn renew(&mut self, rule: &Rule, producer: u32) {
        let (debt, now) = (Debt::new(Span::default(), producer), self.now(rule));
        let first = self.chain(rule).first;
        match self.links.get_mut(usize::from(first)) {
            Some(link) => *link = Link::new(debt, now, END),
            None => self.push(rule, debt),
        }
    }

    /// Adds a debt on registers that has no age. One that is soon gone is not worth comparing with the others.
    #[inline(always)]
    pub fn start(&mut self, rule: &Rule, debt: Debt) {
        let may_cover = !rule.traits.contains(RuleTraits::FLEETING)
            && self.sketch(rule.number) & debt.span.sketch() != 0;
        if may_cover || usize::from(self.taken) >= ROOM {
            self.add(rule, Debt { ..debt });
        } else {
            self.push(rule, debt);
        }
    }

    /// Adds any debt in place of those that it covers, and tells whether none has covered it.
    #[inline(never)]
    pub fn add(&mut self, rule: &Rule, debt: Debt) -> bool {
        if debt.span.is_empty() || self.sketch(rule.number) & debt.span.sketch() != 0 {
            if self.of(rule).any(|known| known.covers(&debt)) {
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

    /// Adds it as one with those of its rule that it touches.
    pub fn extend(&mut self, rule: &Rule, debt: Debt) {
        let mut span = debt.span;
        for known in self.of(rule).filter(|known| gap(known.span, debt.span) == 0) {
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
            is_new = other.of(rule).fold(is_new, |is_new, debt| self.add(rule, debt) | is_new);
        }
        is_new
    }

    /// Keeps those of a rule that stay.
    #[inline(always)]
    pub fn retain(&mut self, rule: &Rule, mut stays: impl FnMut(&Debt) -> bool) {
        let (mut next, now, life) = (self.chain(rule).first, self.now(rule), self.life(rule));
        let (mut kept, mut last) = (Chain::EMPTY, END);
        while let Some(link) = self.links.get(usize::from(next))
            && link.lasts(now, life)
        {
            let (own, debt) = (core::mem::replace(&mut next, link.next), link.debt(now));
            if stays(&debt) {
                self.attach(&mut kept, core::mem::replace(&mut last, own), own);
                kept.sketch |= debt.span.sketch();
            }
        }
        self.attach(&mut kept, last, END);
        if last == END { self.clear(only(rule.number)) } else { self.set_chain(rule, kept) }
    }

    /// Drops all the debts of these rules.
    #[inline]
    pub fn clear(&mut self, rules: u64) {
        for rule in members(self.among(rules)) {
            self.chains.get_mut(usize::from(rule)).into_iter().for_each(|it| *it = Chain::EMPTY);
            self.rules &= !rules;
        }
    }

    #[inline(always)]
    fn take_link(&mut self) -> u8 {
        if usize::from(self.taken) >= ROOM {
            return self.make_room();
        }
        self.taken += 1;
        self.taken - 1
    }

    /// Moves the debts that still matter to the first links, and takes one that is then free.
    #[cold]
    fn make_room(&mut self) -> u8 {
        let old = *self;
        self.clear(u64::MAX);
        self.taken = 0;
        for rule in picked(old.hazards.rules, old.rules) {
            let (mut chain, mut last) = (Chain::EMPTY, END);
            for debt in old.of(rule) {
                let own = self.taken;
                let Some(link) = self.links.get_mut(usize::from(own)) else { break };
                (*link, self.taken) = (Link::new(debt, old.now(rule), END), own + 1);
                self.attach(&mut chain, core::mem::replace(&mut last, own), own);
                chain.sketch |= debt.span.sketch();
            }
            if last != END {
                self.set_chain(rule, chain);
            }
        }
        if usize::from(self.taken) >= ROOM {
            return self.merge_two();
        }
        self.taken += 1;
        self.taken - 1
    }

    /// Makes one debt of the two neighbours in a chain whose registers are nearest, and gives the link that is left.
    fn merge_two(&mut self) -> u8 {
        let pairs = picked(self.hazards.rules, self.rules).flat_map(|rule| {
            self.lasting(rule).zip(self.lasting(rule).skip(1)).map(move |pair| (rule, pair))
        });
        let nearest = pairs.min_by_key(|(_, (later, earlier))| gap(later.1.span, earlier.1.span));
        let Some((rule, ((kept, later), (freed, earlier)))) = nearest else { return END };
        let (now, chain) = (self.now(rule), self.chain(rule));
        let merged = later.debt(now).or(earlier.debt(now));
        let link = Link::new(merged, now, earlier.next);
        self.links.get_mut(usize::from(kept)).into_iter().for_each(|it| *it = link);
        self.set_chain(rule, Chain { sketch: chain.sketch | merged.span.sketch(), ..chain });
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

    use gpuisa_tables::amd::hazard::HAZARDS;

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
                2..5 if debt.age == 0 => debts.start(rule, debt),
                _ => _ = debts.add(rule, debt),
            }
            owed.extend((choice % 8 > 1).then_some((rule, debt)));
            owed.retain(|(rule, debt)| u32::from(debt.age) < debts.life(rule));
            for (rule, debt) in &owed {
                assert!(debts.of(rule).any(|it| it.covers(debt)));
                assert!(debts.sketch(rule.number) & debt.span.sketch() != 0);
            }
            assert_eq!(debts.of(rule).next().is_some(), owed.iter().any(|it| is_own(it.0)));
        }
    }
}
