//! What an instruction comes too soon for.

use gpuisa_tables::amd::hazard::{Case, Cure, FOR_EVER, Hazards, Outcome, Rule, RuleTraits, Span};
use gpuisa_tables::{members, picked};

use super::cases::each_meeting;
use super::cures::Counts;
use super::debt::{Debt, ELSEWHERE};
use super::debts::only;
use super::state::State;
use super::subject::Subject;
use super::uses::register;
use crate::hazard::finding::{Hazard, Kind};

/// For a lack that only a stream cures, and nobody explains.
const NO_CASE: u8 = u8::MAX;

/// A debt that an instruction comes too soon for.
#[derive(Clone, Copy)]
pub struct Lack {
    debt: Debt,
    pub cure: Cure,
    /// A count to wait for, or how many are missing.
    pub amount: u8,
    case: u8,
    shared: Span,
}

impl Lack {
    #[inline(always)]
    fn new(debt: Debt, rule: &Rule, (number, case): (u8, &Case), shared: Span) -> Option<Self> {
        let distance = debt.at_pace(case.distance);
        let missing = distance.checked_sub(debt.age).filter(|&it| it != 0)?;
        let amount = match rule.cure {
            Cure::Wait(_) if rule.traits.contains(RuleTraits::IN_ORDER) => {
                debt.age.min(rule.most.saturating_sub(1))
            }
            Cure::Wait(_) => 0,
            _ if distance == FOR_EVER => 1,
            _ => missing,
        };
        Some(Self { debt, cure: rule.cure, amount, case: number, shared })
    }

    /// Cures count as wait states, so no-ops come last. Of one kind, the greatest need covers the others.
    fn urgency(&self) -> (u8, u8) {
        match self.cure {
            Cure::None => (7, 0),
            Cure::Wait(_) => (6, !self.amount),
            Cure::SMovNull => (5, 0),
            Cure::VMovInPlace => (4, 0),
            Cure::VNop => (3, self.amount),
            Cure::SNop => (2, self.amount),
            Cure::SNopBehind => (1, 0),
        }
    }

    pub fn hazard(&self) -> Hazard {
        let kind = match self.cure {
            Cure::Wait(_) => Kind::Wait,
            Cure::SNop => Kind::WaitStates,
            _ => Kind::Erratum,
        };
        let producer = Some(self.debt.producer).filter(|&it| it != ELSEWHERE);
        let register = Some(self.shared).filter(|it| !it.is_empty()).and_then(register);
        Hazard { kind, producer, register, amount: self.amount, rule: self.case }
    }
}

impl State {
    /// The most urgent thing that `subject` lacks.
    #[inline]
    pub fn lack(&self, subject: &Subject) -> Option<Lack> {
        match self.at_risk(subject) {
            0 => None,
            rules => self.worst_lack(rules, subject),
        }
    }

    #[inline(never)]
    fn worst_lack(&self, rules: u64, subject: &Subject) -> Option<Lack> {
        let mut worst = None;
        self.each_lack(rules, subject, |_, lack| worst = worse(worst, Some(lack)));
        worst
    }

    /// The rules by which `subject` may lack something.
    #[inline]
    pub fn at_risk(&self, subject: &Subject) -> u64 {
        let (rules, apart) =
            (self.debts.among(subject.involvement.risks), subject.involvement.risks_apart);
        let is_near = |&rule: &u8| self.debts.sketch(rule) & subject.uses.sketch != 0;
        members(rules & !apart).filter(is_near).fold(rules & apart, |all, it| all | only(it))
    }

    /// Adds the waits that `subject` lacks by these rules to `counts`, and tells whether it lacks nothing else.
    #[inline]
    pub fn lacks_only_waits(&self, rules: u64, subject: &Subject, counts: &mut Counts) -> bool {
        let mut is_all = true;
        self.each_lack(rules, subject, |rule, lack| match lack.cure {
            Cure::Wait(_) if lack.debt.is_awaited(rule, counts) => {}
            Cure::Wait(counter) => counts.lower(counter, lack.amount),
            _ => is_all = false,
        });
        is_all
    }

    /// Gives `visit` each lack by these rules.
    #[inline(always)]
    fn each_lack(&self, rules: u64, subject: &Subject, mut visit: impl FnMut(&Rule, Lack)) {
        for rule in picked(self.hazards.rules, rules) {
            for (number, case) in self.cases(rule, subject.involvement.meets) {
                each_meeting(&self.debts, (rule, case), subject, &mut |debt, shared| {
                    if !debt.is_awaited(rule, &subject.counts)
                        && let Some(lack) = Lack::new(*debt, rule, (number, case), shared)
                    {
                        visit(rule, lack);
                    }
                });
            }
        }
    }

    /// Those of the cases of `rule` that are among `met`, with their numbers.
    #[inline]
    fn cases(&self, rule: &Rule, met: u128) -> impl Iterator<Item = (u8, &'static Case)> + use<> {
        let ([first, count], all) = (rule.cases, self.hazards.cases);
        let own = met.wrapping_shr(first.into()) as u64 & !u64::MAX.wrapping_shl(count.into());
        let numbers = members(own).map(move |bit| first.wrapping_add(bit));
        numbers.map_while(move |number| Some((number, all.get(usize::from(number))?)))
    }

    /// The most urgent thing for unknown code behind `branch`, which may meet any case.
    pub fn worst_debt(&self, Subject { involvement: branch, .. }: &Subject) -> Option<Lack> {
        let (Hazards { rules, cases, leads, .. }, mut worst) = (self.hazards, None);
        let starting = leads.iter().filter(|it| matches!(it.outcome, Outcome::Starts(_)));
        for case in cases
            .iter()
            .chain(starting)
            .filter(|it| self.debts.among(only(it.rule) & !branch.ends) != 0)
        {
            let rule = rules.get(usize::from(case.rule))?;
            let is_open = !rule.traits.contains(RuleTraits::ASSUMED) && rule.cure != Cure::None;
            for debt in self.debts.chain(rule).debts().filter(|_| is_open) {
                let debt =
                    Debt { age: debt.age.saturating_add(branch.counts_for(rule).into()), ..debt };
                worst = worse(worst, Lack::new(debt, rule, (NO_CASE, case), debt.span));
            }
        }
        worst
    }

    /// Goes on as if the cure for `lack` stood here.
    pub fn forgive(&mut self, lack: &Lack) {
        let mut counts = Counts::default();
        if let Cure::Wait(counter) = lack.cure {
            counts.lower(counter, lack.amount);
        }
        let lacked = self.hazards.cases.get(usize::from(lack.case)).map(|case| case.rule);
        for rule in picked(self.hazards.rules, self.debts.among(u64::MAX)) {
            if rule.cure == lack.cure && matches!(lack.cure, Cure::SNop | Cure::VNop) {
                self.debts.age(rule, lack.amount);
            }
            self.debts.retain(rule, |debt| {
                let is_lacked = (Some(rule.number), debt.span, debt.producer)
                    == (lacked, lack.debt.span, lack.debt.producer);
                !is_lacked && !debt.is_awaited(rule, &counts)
            });
        }
    }
}

fn worse(one: Option<Lack>, other: Option<Lack>) -> Option<Lack> {
    if other.map(|it| it.urgency()) > one.map(|it| it.urgency()) { other } else { one }
}
