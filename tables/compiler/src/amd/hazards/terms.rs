//! What each kind of opcode is involved in, and under which conditions.

use std::collections::BTreeMap;

use super::class::{Class, Condition};
use super::rules::Rules;
use crate::emit::{intern, list, union};

/// A set for each of the [`groups`], and last the tests that its members depend on.
type Sets = [u128; ASKS + 1];
const ASKS: usize = 8;
type Terms = BTreeMap<Condition, Sets>;

fn groups(rules: &Rules) -> [Vec<&Class>; ASKS] {
    [
        rules.cases.iter().map(|it| &it.meets).collect(),
        rules.rules.iter().map(|it| &it.starts).collect(),
        rules.rules.iter().map(|it| &it.ends).collect(),
        rules.leads.iter().map(|it| &it.meets).collect(),
        rules.clocks.iter().collect(),
        rules.effects.iter().map(|(_, class)| class).collect(),
        rules.paces.iter().collect(),
        rules.waits.waits.iter().map(|(class, _)| class).collect(),
    ]
}

/// The fields of `Hazards` that have terms.
pub fn emit(rules: &Rules, kinds: &[Option<&[bool]>]) -> String {
    let (by_kind, by_settings) = split(rules, kinds);
    let (mut records, mut runs, mut terms) = (Vec::new(), Vec::<Vec<usize>>::new(), Vec::new());
    for mut own in by_kind {
        // Then for most kinds, the term without a condition is the plain one.
        let plain = plain(&own);
        own.values_mut().for_each(|sets| sets[ASKS] = 0);
        own.entry((0, 0)).and_modify(|sets| sets[ASKS] = plain[ASKS]);
        let plain = intern(&mut terms, ((0, 0), plain));
        let run = intern(&mut runs, own.into_iter().map(|it| intern(&mut terms, it)).collect());
        let (first, count) = (runs[..run].iter().map(Vec::len).sum::<usize>(), runs[run].len());
        records.push(format!("Kind {{ first: {first}, count: {count}, plain: {plain} }}"));
    }
    format!(
        "kinds: &{}, term_lists: &{:?}, terms: &{}, by_settings: &{}",
        list(records),
        runs.concat(),
        list(terms.into_iter().map(|it| term(rules, it))),
        list(by_settings.into_iter().map(|it| term(rules, it))),
    )
}

/// The terms of each kind, and those by settings. What a class needs of the settings for every kind is only in the latter.
fn split(rules: &Rules, kinds: &[Option<&[bool]>]) -> (Vec<Terms>, Terms) {
    let (mut by_kind, mut by_settings) = (vec![Terms::new(); kinds.len()], Terms::new());
    for (group, classes) in groups(rules).iter().enumerate() {
        for (bit, class) in classes.iter().enumerate() {
            let of_kind = |kind: usize| {
                let own = kinds[kind].into_iter().flat_map(|atoms| class.conditions(atoms, true));
                own.map(move |condition| (kind, condition))
            };
            let all = Vec::from_iter((0..kinds.len()).flat_map(of_kind));
            let settings = (rules.settings, rules.settings);
            let common =
                all.iter().fold(settings, |common, (_, it)| (common.0 & it.0, common.1 & it.1));
            for (kind, (holding, failing)) in all {
                let rest = (holding ^ common.0, failing ^ common.1);
                for sets in [by_kind[kind].entry(rest), by_settings.entry(common)] {
                    let sets = sets.or_default();
                    sets[group] |= 1 << bit;
                    sets[ASKS] |= u128::from(rest.0 | rest.1);
                }
            }
        }
    }
    (by_kind, by_settings)
}

/// The sum of those that need no test to hold, with the tests of all.
fn plain(terms: &Terms) -> Sets {
    std::array::from_fn(|group| {
        let summed = terms.iter().filter(|((holding, _), _)| *holding == 0 || group == ASKS);
        summed.fold(0, |all, (_, sets)| all | sets[group])
    })
}

fn term(rules: &Rules, ((holding, failing), sets): (Condition, Sets)) -> String {
    let [meets, starts, ends, leads, ticks, effects, paces, waits, asks] = sets;
    let effects = rules.effects.iter().zip(0..).filter(|(_, bit)| effects >> bit & 1 == 1);
    let met = rules.cases.iter().zip(0..).filter(|(_, bit)| meets >> bit & 1 == 1);
    let [risks, risks_apart] = [false, true].map(|must_be_apart| {
        met.clone()
            .filter(|(case, _)| case.may_be_apart || !must_be_apart)
            .fold(0u64, |all, (case, _)| all | 1 << case.rule)
    });
    format!(
        "Term {{ holding: {holding}, failing: {failing}, involvement: Involvement {{ meets: {meets}, \
         starts: {starts}, ends: {ends}, risks_apart: {risks_apart}, risks: {risks}, leads: {leads}, \
         ticks: {ticks}, asks: {asks}, waits: {waits}, effects: {}, paces: {paces} }} }}",
        union("Effects", effects.map(|((name, _), _)| name)),
    )
}
