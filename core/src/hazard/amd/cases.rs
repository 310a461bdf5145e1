//! Which cases of which rules an instruction meets, and with which debts.

use gpuisa_tables::amd::hazard::{Case, Hazards, Outcome, Relation, Rule, Span};
use gpuisa_tables::members;

use super::debts::{ANY_NOTE, Debt, Owed, only};
use super::subject::Subject;
use super::uses::SOURCES;

/// The rules in a set, with their numbers.
#[inline]
pub fn each_rule(hazards: &'static Hazards, set: u64) -> impl Iterator<Item = (u8, &'static Rule)> {
    members(set).map_while(|number| Some((number, hazards.rules.get(usize::from(number))?)))
}

/// Those of these rules that may have a debt by which `subject` meets a case.
#[inline]
pub fn near(debts: &Owed, subject: &Subject, rules: u64) -> u64 {
    let (rules, reaches) = (debts.among(rules), subject.involvement.reaches);
    let is_near = |&rule: &u8| debts.may_overlap(rule, subject.uses.sketch);
    members(rules & !reaches).filter(is_near).fold(rules & reaches, |all, it| all | only(it))
}

/// Those of the cases of `rule` that are among `met`, with their numbers.
#[inline]
pub fn cases(
    hazards: &'static Hazards,
    rule: &Rule,
    met: u128,
) -> impl Iterator<Item = (u8, &'static Case)> + use<> {
    let [first, count] = rule.cases;
    let own = met.wrapping_shr(first.into()) as u64 & !u64::MAX.wrapping_shl(count.into());
    let numbers = members(own).map(move |bit| first.wrapping_add(bit));
    numbers.filter_map(|number| Some((number, hazards.cases.get(usize::from(number))?)))
}

/// Gives `visit` each debt of `rule` with which `subject` meets `case`, and the registers by which it does.
#[inline(always)]
pub fn each_meeting(
    debts: &Owed,
    (rule, case): (u8, &Case),
    subject: &Subject,
    mut visit: impl FnMut(&Debt, Span),
) {
    if case.side.marks == 0 {
        let is_within = |it: &&Debt| it.span.is_empty() || it.span.overlaps(case.side.within);
        debts.of(rule).filter(is_within).for_each(|debt| visit(debt, debt.span));
    } else if subject.uses.may_have(case.side) {
        for span in subject.uses.on(case.side) {
            let met = debts.of(rule).filter(|debt| meets(case, debt, span, subject));
            met.for_each(|debt| visit(debt, span));
        }
    }
}

/// Whether registers of `subject`, which are on the side of `case`, stand to `debt` as that asks.
#[inline]
fn meets(case: &Case, debt: &Debt, span: Span, subject: &Subject) -> bool {
    let is_noted = |note: u16| note == debt.note;
    match case.relation {
        _ if debt.span.is_empty() => true,
        Relation::Beside => true,
        Relation::Noting => !span.overlaps(debt.span),
        _ if !span.overlaps(debt.span) => false,
        Relation::Overlapping => true,
        _ if debt.note == ANY_NOTE => true,
        Relation::NotChained => (span, subject.pace()) != (debt.span, debt.pace),
        Relation::OtherOpcode => !is_noted(subject.instruction.opcode().0),
        Relation::WithNoted => {
            let mut sources = subject.uses.on(SOURCES);
            sources.any(|other| other != span && (other.start..other.end).any(is_noted))
        }
    }
}

/// The debt that `case` starts, and its rule.
pub fn successor(
    case: &Case,
    debt: &Debt,
    shared: Span,
    subject: &Subject,
    place: u32,
) -> Option<(u8, Debt)> {
    let Outcome::Starts(rule) = case.outcome else { return None };
    let age = debt.age.saturating_add((subject.involvement.counts & only(case.rule) != 0).into());
    let next = match case.relation {
        Relation::Noting => Debt { age: 0, note: shared.start, ..*debt },
        _ if case.relation == Relation::Beside || case.side.marks == 0 => Debt { age, ..*debt },
        _ => Debt::new(shared, place),
    };
    (debt.age < debt.at_pace(case.distance)).then_some((rule, next))
}
