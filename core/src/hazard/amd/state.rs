//! The state machine: what each instruction pays and leaves.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{Effects, Hazards, Involvement, Rule, RuleTraits, Span};
use gpuisa_tables::picked;

use super::cases::may_meet;
use super::cures::Counts;
use super::debt::{Debt, ELSEWHERE};
use super::debts::{Owed, only};
use super::leads::{Successors, follow, successor};
use super::setting::{SWITCHES, Setting};
use super::subject::Subject;

#[derive(Clone, Copy)]
pub struct State {
    pub isa: &'static Isa,
    pub hazards: &'static Hazards,
    pub setting: Setting,
    pub debts: Owed,
}

impl State {
    /// Adds a debt on all registers for each rule that has one of these traits.
    pub fn assume(&mut self, traits: RuleTraits) {
        for rule in self.hazards.rules.iter().filter(|rule| rule.traits.intersects(traits)) {
            let span = if rule.side.marks == 0 { Span::default() } else { rule.side.within };
            self.debts.add(rule, Debt::new(span, ELSEWHERE));
        }
    }

    /// Takes it past `subject`.
    #[inline(never)]
    pub fn advance(&mut self, subject: &Subject, place: u32) {
        let involvement = &subject.involvement;
        if subject.counts.given != 0 {
            self.wait(&subject.counts);
        }
        let successors = &mut Successors::new();
        for lead in picked(self.hazards.leads, involvement.leads) {
            if may_meet(&self.debts, lead, subject)
                && let Some(rule) = self.hazards.rules.get(usize::from(lead.rule))
            {
                follow(&mut self.debts, (rule, lead), (subject, place), successors);
            }
        }
        self.age(involvement, subject.pause);
        successors.iter().for_each(|it| self.add_successor(it));
        self.start_bare(involvement, place);
        for rule in picked(self.hazards.rules, involvement.starts & !self.hazards.bare) {
            if subject.uses.may_have(rule.side) {
                subject.uses.on(rule.side).for_each(|span| self.start(rule, span, subject, place));
            }
        }
        self.setting.clause = self.setting.clause.saturating_sub(1);
        if subject.has(SWITCHES | Effects::CALLS) {
            self.switch(subject);
        }
    }

    /// Takes it past an instruction that does nothing but [wait](Self::wait).
    #[inline]
    pub fn pass_wait(&mut self, plain: &Involvement) {
        let involvement = &plain.and(&self.setting.allowed);
        self.age(involvement, 0);
        self.start_bare(involvement, ELSEWHERE);
    }

    #[cold]
    fn switch(&mut self, subject: &Subject) {
        if subject.has(Effects::CALLS) {
            self.debts.clear(u64::MAX);
            self.assume(RuleTraits::OUTLASTS_CALLS);
        }
        self.setting.switch(subject.involvement.effects, subject.first_word);
    }

    /// Drops the debts that a wait for `counts` pays.
    #[inline(never)]
    pub fn wait(&mut self, counts: &Counts) {
        let rules = picked(self.hazards.counters, counts.given).fold(0, |all, it| all | it.rules);
        for rule in picked(self.hazards.rules, self.debts.among(rules)) {
            match counts.youngest_paid(rule) {
                0 => self.debts.clear(only(rule.number)),
                youngest => self.debts.retain(rule, |debt| debt.age < youngest),
            }
        }
    }

    #[inline(never)]
    fn add_successor(&mut self, &(rule, debt): &(u8, Debt)) {
        if let Some(rule) = self.hazards.rules.get(usize::from(rule)) {
            self.debts.start(rule, debt);
        }
    }

    /// Drops the debts that an instruction pays, and makes those that count it older.
    #[inline(always)]
    fn age(&mut self, involvement: &Involvement, pause: u8) {
        self.debts.clear(involvement.ends);
        self.debts.tick(involvement.ticks, pause.wrapping_add(1));
    }

    /// Starts its debts that are on no registers.
    #[inline(always)]
    fn start_bare(&mut self, involvement: &Involvement, place: u32) {
        // Without an age or a place, a new debt would be just as the old one.
        let lasting = if place == ELSEWHERE { self.debts.among(self.hazards.ageless) } else { 0 };
        for rule in picked(self.hazards.rules, involvement.starts & self.hazards.bare & !lasting) {
            self.debts.renew(rule, place);
        }
    }

    /// Within its caller's loops, the optimiser would prepare for it in vain.
    #[inline(never)]
    fn start(&mut self, rule: &Rule, span: Span, subject: &Subject, place: u32) {
        if rule.traits.contains(RuleTraits::PAIRS) {
            return self.start_on_pairs(rule, span, subject, place);
        }
        let note = if rule.traits.contains(RuleTraits::NOTES_OPCODE) { subject.opcode } else { 0 };
        self.debts.start(rule, Debt { note, pace: subject.pace, ..Debt::new(span, place) });
    }

    #[inline(never)]
    fn start_on_pairs(&mut self, rule: &Rule, span: Span, subject: &Subject, place: u32) {
        let pairs =
            Debt::new(Span { start: span.start & !1, end: span.end.saturating_add(1) & !1 }, place);
        self.debts.extend(rule, pairs);
        let own = picked(self.hazards.leads, subject.involvement.leads)
            .filter(|it| it.rule == rule.number);
        for lead in own.filter(|it| subject.uses.may_have(it.side)) {
            for shared in subject.uses.on(lead.side).filter(|it| it.overlaps(pairs.span)) {
                successor((rule, lead), (pairs, shared), subject, place)
                    .iter()
                    .for_each(|it| self.add_successor(it));
            }
        }
    }
}
