//! What an instruction comes too soon for.

use gpuisa_tables::amd::hazard::{
    Case, Cure, FOR_EVER, Involvement, Outcome, Rule, RuleTraits, Span,
};

use super::cases::{cases, each_meeting, each_rule, near};
use super::cures::Counts;
use super::debts::{Debt, ELSEWHERE, only};
use super::state::State;
use super::subject::Subject;
use super::uses::register;
use crate::hazard::finding::{Hazard, Kind};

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
        match near(&self.debts, subject, subject.involvement.risks) {
            0 => None,
            rules => self.lack_among(rules, subject),
        }
    }

    fn lack_among(&self, rules: u64, subject: &Subject) -> Option<Lack> {
        let (met, mut worst) = (subject.involvement.meets & self.hazards.reported, None);
        for (number, rule) in each_rule(self.hazards, rules) {
            for case in cases(self.hazards, rule, met) {
                each_meeting(&self.debts, (number, case.1), subject, |debt, shared| {
                    if !debt.is_awaited(rule, &subject.counts) {
                        worst = worse(worst, Lack::new(*debt, rule, case, shared));
                    }
                });
            }
        }
        worst
    }

    /// The most urgent thing for unknown code behind `branch`, which may meet any case.
    pub fn worst_debt(&self, branch: &Subject) -> Option<Lack> {
        let (Involvement { counts, ends, .. }, mut worst) = (branch.involvement, None);
        for (number, rule) in each_rule(self.hazards, self.debts.among(!ends)) {
            if rule.traits.contains(RuleTraits::ASSUMED) || rule.cure == Cure::None {
                continue;
            }
            for case in cases(self.hazards, rule, u128::MAX) {
                let is_open = matches!(case.1.outcome, Outcome::Hazard(_) | Outcome::Starts(_));
                for debt in self.debts.of(number).filter(|_| is_open) {
                    let age = debt.age.saturating_add((counts & only(number) != 0).into());
                    worst = worse(worst, Lack::new(Debt { age, ..*debt }, rule, case, debt.span));
                }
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
        for (number, rule) in each_rule(self.hazards, self.debts.among(u64::MAX)) {
            self.debts.retain(number, |debt| {
                if rule.cure == lack.cure && matches!(lack.cure, Cure::SNop | Cure::VNop) {
                    debt.age = debt.age.saturating_add(lack.amount).min(FOR_EVER - 1);
                }
                let is_lacked = (Some(number), debt.span, debt.producer)
                    == (lacked, lack.debt.span, lack.debt.producer);
                !is_lacked && !debt.is_awaited(rule, &counts)
            });
        }
    }
}

fn worse(one: Option<Lack>, other: Option<Lack>) -> Option<Lack> {
    if other.map(|it| it.urgency()) > one.map(|it| it.urgency()) { other } else { one }
}
