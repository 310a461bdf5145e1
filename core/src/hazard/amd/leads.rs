//! The cases that are no hazard: they end debts, or lead to those of another rule.

use gpuisa_tables::amd::hazard::{Case, MOST_RULES, Outcome, Relation, Rule, Span};

use super::cases::each_meeting;
use super::debt::Debt;
use super::debts::{Owed, only};
use super::subject::Subject;

/// Past this many that one instruction leads to, those of one rule become one.
const MANY: usize = 16;

/// Debts that wait to be added, with the numbers of their rules.
pub type Successors = heapless::Vec<(u8, Debt), { MANY + MOST_RULES }>;

/// Follows a `lead` of `rule` that the `subject` at `place` meets.
#[inline(always)]
pub fn follow(
    debts: &mut Owed,
    (rule, lead): (&Rule, &Case),
    (subject, place): (&Subject, u32),
    successors: &mut Successors,
) {
    match lead.outcome {
        Outcome::Starts(_) => each_meeting(debts, (rule, lead), subject, &mut |&debt, shared| {
            gather(successors, successor((rule, lead), (debt, shared), subject, place));
        }),
        Outcome::EndsAll(ended) if !debts.may_have(ended) => {}
        _ => end(debts, (rule, lead), subject),
    }
}

#[inline(never)]
fn end(debts: &mut Owed, (rule, lead): (&Rule, &Case), subject: &Subject) {
    let mut is_met = false;
    each_meeting(debts, (rule, lead), subject, &mut |_, _| is_met = true);
    match lead.outcome {
        Outcome::EndsAll(ended) if is_met => debts.clear(only(ended)),
        Outcome::Ends if is_met => {
            debts.retain(rule, |debt| {
                !subject.uses.on(lead.side).any(|span| span.covers(debt.span))
            });
        }
        _ => {}
    }
}

/// The debt that a `lead` of `rule` starts where it meets another by some registers, and the number of its rule.
#[inline(always)]
pub fn successor(
    (rule, lead): (&Rule, &Case),
    (debt, shared): (Debt, Span),
    subject: &Subject,
    place: u32,
) -> Option<(u8, Debt)> {
    let Outcome::Starts(next_rule) = lead.outcome else { return None };
    let aged = || Debt {
        age: debt.age.saturating_add(subject.involvement.counts_for(rule).into()),
        ..debt
    };
    let next = match lead.relation {
        Relation::Noting => Debt { age: 0, note: shared.start, ..debt },
        _ if lead.relation == Relation::Beside || lead.side.marks == 0 => aged(),
        _ => Debt::new(shared, place),
    };
    (debt.age < debt.at_pace(lead.distance)).then_some((next_rule, next))
}

#[inline(always)]
fn gather(successors: &mut Successors, new: Option<(u8, Debt)>) {
    let Some((rule, debt)) = new else { return };
    let is_crowded = successors.len() >= MANY;
    match successors.iter_mut().rfind(|(other, _)| is_crowded && *other == rule) {
        Some((_, earlier)) => *earlier = debt.or(*earlier),
        None => _ = successors.push((rule, debt)),
    }
}
