//! The state machine: what each instruction lacks, pays and leaves.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{
    Case, Cure, Effects, FOR_EVER, Hazards, Involvement, Outcome, Parts, Relation, Rule,
    RuleTraits, Side, Span, registers,
};

use super::answers::word;
use super::cures::{Counts, bits};
use super::debts::{ANY_NOTE, Debt, Debts, ELSEWHERE, Few, has};
use super::setting::Setting;
use super::subject::Subject;
use super::uses::register;
use crate::Value;
use crate::hazard::finding::{Hazard, Kind};

#[derive(Clone)]
pub struct State {
    pub isa: &'static Isa,
    pub hazards: &'static Hazards,
    pub setting: Setting,
    pub debts: Debts<160>,
}

/// A debt that an instruction comes too soon for.
#[derive(Clone, Copy)]
pub struct Lack {
    pub debt: Debt,
    pub cure: Cure,
    /// A count to wait for, or how many are missing.
    pub amount: u8,
    case: u8,
    shared: Span,
}

impl Lack {
    fn new(debt: Debt, rule: &Rule, (number, case): (u8, &Case), shared: Span) -> Option<Self> {
        let distance = of_pace(case.distance, debt.pace);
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
    /// Room for a [copy](Self::copy_from).
    #[inline]
    pub fn room(&self) -> Self {
        Self { debts: self.debts.room(), ..*self }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.setting = other.setting;
        self.debts.copy_from(&other.debts);
    }

    /// Adds a debt on all registers for each rule that has one of these traits.
    pub fn assume(&mut self, traits: RuleTraits) {
        for (rule, number) in self.hazards.rules.iter().zip(0..u8::MAX) {
            if rule.traits.intersects(traits) {
                let span =
                    if rule.side.parts.is_empty() { Span::default() } else { rule.side.within };
                self.debts.add(Debt::new(number, span, ELSEWHERE));
            }
        }
    }

    /// The most urgent thing that `subject` lacks.
    #[inline]
    pub fn lack(&self, subject: &Subject) -> Option<Lack> {
        let (met, mut worst) = (subject.involvement.meets & self.hazards.reported, None);
        let risks = subject.involvement.risks;
        let near = self.debts.near(risks).iter().filter(|debt| subject.may_meet(risks, debt));
        for (debt, rule) in near.filter_map(|debt| Some((debt, self.rule(debt)?))) {
            for (number, case) in cases(self.hazards, rule, met) {
                if let Some(shared) = shared(case, debt, subject)
                    && !is_awaited(debt, rule, &subject.counts)
                {
                    worst = worse(worst, Lack::new(*debt, rule, (number, case), shared));
                }
            }
        }
        worst
    }

    /// The same for unknown code behind `branch`, which may meet any case.
    pub fn worst_debt(&self, branch: &Subject) -> Option<Lack> {
        let Involvement { counts, ends, .. } = branch.involvement;
        let rules =
            self.debts.near(u64::MAX).iter().filter_map(|debt| Some((debt, self.rule(debt)?)));
        let open = rules.filter(|(debt, rule)| {
            !rule.traits.contains(RuleTraits::ASSUMED)
                && rule.cure != Cure::None
                && !has(ends, debt.rule)
        });
        open.fold(None, |worst, (debt, rule)| {
            let debt =
                Debt { age: debt.age.saturating_add(has(counts, debt.rule).into()), ..*debt };
            let cases = cases(self.hazards, rule, u128::MAX);
            let cases = cases.filter(|(_, case)| {
                matches!(case.outcome, Outcome::Hazard(_) | Outcome::Starts(_))
            });
            cases.fold(worst, |worst, case| worse(worst, Lack::new(debt, rule, case, debt.span)))
        })
    }

    /// Goes on as if the cure for `lack` stood here.
    pub fn forgive(&mut self, lack: &Lack) {
        let (mut counts, hazards) = (Counts::default(), self.hazards);
        if let Cure::Wait(counter) = lack.cure {
            counts.lower(counter, lack.amount);
        }
        self.debts.retain(u64::MAX, |debt| {
            let Some(rule) = hazards.rules.get(usize::from(debt.rule)) else { return false };
            if rule.cure == lack.cure && matches!(lack.cure, Cure::SNop | Cure::VNop) {
                debt.age = debt.age.saturating_add(lack.amount).min(FOR_EVER - 1);
            }
            let is_lacked = (debt.rule, debt.span, debt.producer)
                == (lack.debt.rule, lack.debt.span, lack.debt.producer);
            !is_lacked && !is_awaited(debt, rule, &counts)
        });
    }

    /// Takes it past `subject`.
    pub fn advance(&mut self, subject: &Subject, place: u32) {
        let (rules, involvement) = (self.hazards.rules, &subject.involvement);
        if subject.counts.given != 0 {
            self.debts.retain(u64::MAX, |debt| {
                rules
                    .get(usize::from(debt.rule))
                    .is_some_and(|rule| !is_awaited(debt, rule, &subject.counts))
            });
        }
        let mut successors = None;
        self.lead_on(subject, place, &mut successors);
        self.age(subject);
        successors.as_ref().map(|all| self.debts.add_all(all));
        bits(involvement.starts).for_each(|rule| self.start(rule as u8, subject, place));
        if subject.has(Effects::CALLS) {
            self.debts.retain(u64::MAX, |_| false);
            self.assume(RuleTraits::OUTLASTS_CALLS);
        }
        self.setting.pass(involvement.effects, || word(subject.instruction, 0));
    }

    /// Follows the cases that `subject` meets and that are no hazard: they end debts, or start others.
    #[inline]
    fn lead_on(&mut self, subject: &Subject, place: u32, successors: &mut Option<Few>) {
        let (hazards, Involvement { meets, leads, .. }) = (self.hazards, subject.involvement);
        let (met, mut all_ended) = (meets & !hazards.reported, 0);
        let mut lasts = |debt: &Debt, rule| {
            let mut lasts = true;
            for (_, case) in cases(hazards, rule, met) {
                let Some(shared) = shared(case, debt, subject) else { continue };
                match case.outcome {
                    Outcome::Ends => lasts &= !shared.covers(debt.span),
                    Outcome::EndsAll(rule) => all_ended |= 1u64.wrapping_shl(rule.into()),
                    _ => {
                        _ = successor(case, debt, shared, subject, place)
                            .map(|it| successors.get_or_insert_with(Few::new).add(it))
                    }
                }
            }
            lasts
        };
        self.debts.retain(leads, |debt| {
            let rule =
                hazards.rules.get(usize::from(debt.rule)).filter(|_| subject.may_meet(leads, debt));
            rule.is_none_or(|rule| lasts(debt, rule))
        });
        self.debts.retain(all_ended, |_| false);
    }

    /// Makes the debts that count `subject` older, and drops those that it or their age pays.
    #[inline]
    fn age(&mut self, subject: &Subject) {
        let (hazards, Involvement { starts, counts, ends, .. }) =
            (self.hazards, subject.involvement);
        let is_mending = self.setting.is_mending;
        let pause = subject.instruction.operand(0).filter(|_| subject.has(Effects::PAUSES));
        let states = match pause.map(|it| it.value()) {
            Some(Value::Immediate(more)) => {
                (more as u8 & hazards.longest_pause.wrapping_sub(1)).saturating_add(1)
            }
            _ => 1,
        };
        // What it is about to renew can stay.
        self.debts.retain((counts | ends) & !(starts & hazards.bare), |debt| {
            let Some(rule) = hazards.rules.get(usize::from(debt.rule)) else { return false };
            debt.age = debt.age.saturating_add(states).min(FOR_EVER - 1);
            // A counter never passes its highest value, so what lies further back has finished.
            let has_left =
                !is_mending && rule.traits.contains(RuleTraits::IN_ORDER) && debt.age >= rule.most;
            !has(ends, debt.rule) & !has_left & (debt.age < of_pace(rule.reach, debt.pace))
        });
    }

    #[inline]
    fn start(&mut self, number: u8, subject: &Subject, place: u32) {
        let Some(rule) = self.hazards.rules.get(usize::from(number)) else { return };
        let note = if rule.traits.contains(RuleTraits::NOTES_OPCODE) {
            subject.instruction.opcode().0
        } else {
            0
        };
        let debt = Debt { note, pace: subject.pace(), ..Debt::new(number, Span::default(), place) };
        if rule.side.parts.is_empty() {
            return self.debts.renew(debt);
        }
        for span in subject.uses.on(rule.side) {
            if !rule.traits.contains(RuleTraits::PAIRS) {
                self.debts.add(Debt { span, ..debt });
                continue;
            }
            let pairs = Debt {
                span: Span { start: span.start & !1, end: span.end.saturating_add(1) & !1 },
                ..debt
            };
            self.debts.extend(pairs);
            for (_, case) in cases(self.hazards, rule, subject.involvement.meets) {
                let next = shared(case, &pairs, subject)
                    .and_then(|it| successor(case, &pairs, it, subject, place));
                next.map(|it| self.debts.add(it));
            }
        }
    }

    fn rule(&self, debt: &Debt) -> Option<&'static Rule> {
        self.hazards.rules.get(usize::from(debt.rule))
    }
}

fn of_pace(distances: [u8; 4], pace: u8) -> u8 {
    distances.get(usize::from(pace)).copied().unwrap_or(FOR_EVER)
}

fn worse(one: Option<Lack>, other: Option<Lack>) -> Option<Lack> {
    if other.map(|it| it.urgency()) > one.map(|it| it.urgency()) { other } else { one }
}

#[inline]
fn is_awaited(debt: &Debt, rule: &Rule, counts: &Counts) -> bool {
    let most = if rule.traits.contains(RuleTraits::IN_ORDER) { debt.age } else { 0 };
    bits(rule.counters & counts.given).any(|counter| counts.get(counter as u8) <= Some(most))
}

/// Those of the cases of `rule` that are among `met`, with their numbers.
#[inline]
fn cases(
    hazards: &'static Hazards,
    rule: &Rule,
    met: u128,
) -> impl Iterator<Item = (u8, &'static Case)> + use<> {
    let [first, count] = rule.cases;
    let own = met.wrapping_shr(first.into()) as u64 & !u64::MAX.wrapping_shl(count.into());
    let numbers = bits(own).map(move |bit| first.wrapping_add(bit as u8));
    numbers.filter_map(|number| Some((number, hazards.cases.get(usize::from(number))?)))
}

/// The registers by which `subject` meets `case`: its own, or the debt's if the case asks for none.
#[inline]
fn shared(case: &Case, debt: &Debt, subject: &Subject) -> Option<Span> {
    if case.side.parts.is_empty() {
        return (debt.span.is_empty() || debt.span.overlaps(case.side.within)).then_some(debt.span);
    }
    let is_noted = |note: u16| note == debt.note;
    subject.uses.on(case.side).find(|&span| match case.relation {
        _ if debt.span.is_empty() => true,
        Relation::Beside => true,
        Relation::Noting => !span.overlaps(debt.span),
        _ if !span.overlaps(debt.span) => false,
        Relation::Overlapping => true,
        _ if debt.note == ANY_NOTE => true,
        Relation::NotChained => (span, subject.pace()) != (debt.span, debt.pace),
        Relation::OtherOpcode => !is_noted(subject.instruction.opcode().0),
        Relation::WithNoted => {
            let mut sources = subject.uses.on(const { Side::new(Parts::SOURCE, registers::ALL) });
            sources.any(|other| other != span && (other.start..other.end).any(is_noted))
        }
    })
}

/// The debt that `case` starts.
fn successor(
    case: &Case,
    debt: &Debt,
    shared: Span,
    subject: &Subject,
    place: u32,
) -> Option<Debt> {
    let Outcome::Starts(rule) = case.outcome else { return None };
    let age = debt.age.saturating_add(has(subject.involvement.counts, debt.rule).into());
    (debt.age < of_pace(case.distance, debt.pace)).then_some(match case.relation {
        Relation::Noting => Debt { rule, age: 0, note: shared.start, ..*debt },
        _ if case.relation == Relation::Beside || case.side.parts.is_empty() => {
            Debt { rule, age, ..*debt }
        }
        _ => Debt::new(rule, shared, place),
    })
}
