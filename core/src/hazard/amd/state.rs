//! The state machine: what each instruction pays and leaves.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{
    Effects, FOR_EVER, Hazards, Involvement, MOST_RULES, Outcome, Rule, RuleTraits, Span,
};

use super::cases::{cases, each_meeting, each_rule, near, successor};
use super::cures::Counts;
use super::debts::{Debt, ELSEWHERE, Owed, only};
use super::setting::{SWITCHES, Setting};
use super::subject::Subject;
use crate::Value;

/// A debt that lasts for no more instructions is not worth comparing with the others.
const BRIEF: u8 = 6;
/// Past this many that one instruction leads to, those of one rule become one.
const MANY_SUCCESSORS: usize = 16;

/// Debts that wait to be added, with their rules.
type Successors = heapless::Vec<(u8, Debt), { MANY_SUCCESSORS + MOST_RULES }>;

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
        for (rule, number) in self.hazards.rules.iter().zip(0..u8::MAX) {
            if rule.traits.intersects(traits) {
                let span = if rule.side.marks == 0 { Span::default() } else { rule.side.within };
                self.debts.add(number, Debt::new(span, ELSEWHERE));
            }
        }
    }

    /// Takes it past `subject`.
    pub fn advance(&mut self, subject: &Subject, place: u32) {
        let involvement = &subject.involvement;
        if subject.counts.given != 0 {
            self.wait(&subject.counts);
        }
        match near(&self.debts, subject, involvement.leads) {
            0 => self.age(subject),
            rules => self.lead_on(rules, subject, place),
        }
        for rule in each_rule(self.hazards, involvement.starts) {
            self.start(rule, subject, place);
        }
        self.setting.clause = self.setting.clause.saturating_sub(1);
        if subject.has(SWITCHES | Effects::CALLS) {
            self.switch(subject);
        }
    }

    #[cold]
    fn switch(&mut self, subject: &Subject) {
        if subject.has(Effects::CALLS) {
            self.debts.clear(u64::MAX);
            self.assume(RuleTraits::OUTLASTS_CALLS);
        }
        self.setting.switch(subject.involvement.effects, subject.first_word());
    }

    #[inline(never)]
    fn wait(&mut self, counts: &Counts) {
        for (number, rule) in each_rule(self.hazards, self.debts.among(u64::MAX)) {
            if rule.counters & counts.given != 0 {
                self.debts.retain(number, |debt| !debt.is_awaited(rule, counts));
            }
        }
    }

    /// Follows the cases of these rules that `subject` meets and that are no hazard: they end debts, or start
    /// others. Then it [ages](Self::age) the debts, and adds the new ones.
    #[inline(never)]
    fn lead_on(&mut self, rules: u64, subject: &Subject, place: u32) {
        let (met, successors) =
            (subject.involvement.meets & !self.hazards.reported, &mut Successors::new());
        for (number, rule) in each_rule(self.hazards, rules) {
            for (_, case) in cases(self.hazards, rule, met) {
                let mut is_met = false;
                if self.debts.among(only(number)) != 0 {
                    each_meeting(&self.debts, (number, case), subject, |debt, shared| {
                        is_met = true;
                        gather(successors, successor(case, debt, shared, subject, place));
                    });
                }
                match case.outcome {
                    Outcome::EndsAll(rule) if is_met => self.debts.clear(only(rule)),
                    Outcome::Ends if is_met => self.debts.retain(number, |debt| {
                        !subject.uses.on(case.side).any(|span| span.covers(debt.span))
                    }),
                    _ => {}
                }
            }
        }
        self.age(subject);
        successors.iter().for_each(|&(rule, debt)| _ = self.debts.add(rule, debt));
    }

    /// Makes the debts that count `subject` older, and drops those that it or their age pays.
    #[inline(always)]
    fn age(&mut self, subject: &Subject) {
        let (hazards, Involvement { starts, counts, ends, .. }) =
            (self.hazards, subject.involvement);
        self.debts.clear(ends);
        let pause = subject.instruction.operand(0).filter(|_| subject.has(Effects::PAUSES));
        let states = match pause.map(|it| it.value()) {
            Some(Value::Immediate(more)) => {
                (more as u8 & hazards.longest_pause.wrapping_sub(1)).saturating_add(1)
            }
            _ => 1,
        };
        // What it is about to renew can stay.
        let counting = self.debts.among(counts & !(starts & hazards.bare));
        for (number, rule) in each_rule(hazards, counting) {
            // A counter never passes its highest value, so what lies further back has finished.
            let leaves = !self.setting.is_mending() && rule.traits.contains(RuleTraits::IN_ORDER);
            let oldest = if leaves { rule.most } else { FOR_EVER };
            self.debts.retain(number, |debt| {
                debt.age = debt.age.saturating_add(states).min(FOR_EVER - 1);
                debt.age < debt.at_pace(rule.reach).min(oldest)
            });
        }
    }

    #[inline(always)]
    fn start(&mut self, (number, rule): (u8, &Rule), subject: &Subject, place: u32) {
        let debt = Debt { pace: subject.pace(), ..Debt::new(Span::default(), place) };
        if rule.side.marks == 0 {
            self.debts.clear(only(number));
            return self.debts.push(number, debt);
        } else if !subject.uses.may_have(rule.side) {
            return;
        }
        let is_noted = rule.traits.contains(RuleTraits::NOTES_OPCODE);
        let note = if is_noted { subject.instruction.opcode().0 } else { 0 };
        // Then the debts that a new one covers are gone before they can pile up.
        let is_brief = subject.involvement.counts & only(number) != 0
            && rule.reach.iter().all(|&it| it <= BRIEF);
        for debt in subject.uses.on(rule.side).map(|span| Debt { span, note, ..debt }) {
            if rule.traits.contains(RuleTraits::PAIRS) {
                self.start_on_pairs((number, rule), subject, debt);
            } else if is_brief {
                self.debts.push(number, debt);
            } else {
                self.debts.add(number, debt);
            }
        }
    }

    #[inline(never)]
    fn start_on_pairs(&mut self, (number, rule): (u8, &Rule), subject: &Subject, debt: Debt) {
        let Span { start, end } = debt.span;
        let pairs =
            Debt { span: Span { start: start & !1, end: end.saturating_add(1) & !1 }, ..debt };
        self.debts.extend(number, pairs);
        let cases = cases(self.hazards, rule, subject.involvement.meets);
        for (_, case) in cases.filter(|(_, case)| subject.uses.may_have(case.side)) {
            for shared in subject.uses.on(case.side).filter(|it| it.overlaps(pairs.span)) {
                let next = successor(case, &pairs, shared, subject, debt.producer);
                next.map(|(rule, debt)| self.debts.add(rule, debt));
            }
        }
    }
}

fn gather(successors: &mut Successors, new: Option<(u8, Debt)>) {
    let Some((rule, debt)) = new else { return };
    let is_crowded = successors.len() >= MANY_SUCCESSORS;
    match successors.iter_mut().rfind(|(other, _)| is_crowded && *other == rule) {
        Some((_, earlier)) => *earlier = debt.or(*earlier),
        None => _ = successors.push((rule, debt)),
    }
}
