//! With which debts an instruction meets a case.

use gpuisa_tables::amd::hazard::{Case, Relation, Rule, Span};

use super::debt::{ANY_NOTE, Debt};
use super::debts::Owed;
use super::subject::Subject;
use super::uses::SOURCES;

/// If not, `subject` meets `case` with no debt.
#[inline(always)]
pub fn may_meet(debts: &Owed, case: &Case, subject: &Subject) -> bool {
    debts.may_have(case.rule)
        && (case.may_be_apart
            || subject.uses.may_have(case.side)
                && debts.sketch(case.rule) & subject.uses.sketch != 0)
}

/// Gives `visit` each debt of `rule` with which `subject` meets `case`, and the registers by which it does.
#[inline(always)]
pub fn each_meeting(
    debts: &Owed,
    (rule, case): (&Rule, &Case),
    subject: &Subject,
    visit: &mut impl FnMut(&Debt, Span),
) {
    match cfg!(feature = "fast") && !case.may_be_apart && case.relation == Relation::Overlapping {
        true => each_overlap(debts, (rule, case), subject, visit),
        false => each_related(debts, (rule, case), subject, visit),
    }
}

/// The same for the usual case. To prepare for an inlined `visit` costs more than to call it, but firmware's stack has
/// no bound with such a call.
#[inline(never)]
fn each_overlap(
    debts: &Owed,
    (rule, case): (&Rule, &Case),
    subject: &Subject,
    visit: &mut dyn FnMut(&Debt, Span),
) {
    let chain = debts.chain(rule);
    for span in subject.uses.near(chain.head.sketch, case.side) {
        chain.overlapping(span).for_each(|debt| visit(&debt, span));
    }
}

/// The same for any case.
#[inline(never)]
fn each_related(
    debts: &Owed,
    (rule, case): (&Rule, &Case),
    subject: &Subject,
    visit: &mut impl FnMut(&Debt, Span),
) {
    let chain = debts.chain(rule);
    if case.side.marks == 0 {
        let is_within = |it: &Debt| it.span.is_empty() || it.span.overlaps(case.side.within);
        return chain.debts().filter(is_within).for_each(|debt| visit(&debt, debt.span));
    }
    for span in subject.uses.on(case.side) {
        chain
            .debts()
            .filter(|debt| meets(case, debt, span, subject))
            .for_each(|debt| visit(&debt, span));
    }
}

/// Whether registers of `subject`, which are on the side of `case`, stand to `debt` as that asks.
fn meets(case: &Case, debt: &Debt, span: Span, subject: &Subject) -> bool {
    match case.relation {
        _ if debt.span.is_empty() => true,
        Relation::Beside => true,
        Relation::Noting => !span.overlaps(debt.span),
        _ if !span.overlaps(debt.span) => false,
        Relation::Overlapping => true,
        _ if debt.note == ANY_NOTE => true,
        Relation::NotChained => (span, subject.pace) != (debt.span, debt.pace),
        Relation::OtherOpcode => subject.opcode != debt.note,
        Relation::WithNoted => {
            let mut sources = subject.uses.on(SOURCES);
            sources.any(|other| other != span && (other.start..other.end).contains(&debt.note))
        }
    }
}
