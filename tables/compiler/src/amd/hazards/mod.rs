//! Compiles `amd/hazards`. Opcodes that no class tells apart are one *kind*, and each kind gets the rules that
//! it is involved in, under each condition that matters to it.

mod class;
mod rules;
mod spans;
mod waits;

use std::collections::BTreeMap;

use super::condition::{Facts, known_words};
use super::isa::Isa;
use crate::Shared;
use crate::emit::{bit_set, intern, list, union};
use crate::source::{Error, Result};
use class::{Atoms, Class, Classes, Condition};
use rules::{Reader, Rules, camel_case};
use spans::Spans;

pub fn compile(shared: &Shared, isas: &[Isa], features: &[&str]) -> Result<String> {
    let (known, lines) = (known_words(shared)?, shared.sources.lines("amd/hazards/"));
    let (spans, paragraphs) = (Spans::parse(&lines)?, shared.sources.paragraphs("amd/hazards/")?);
    let (mut atoms, mut names) = (Atoms::new(&shared.sources.paragraphs("amd/rows/")?), Vec::new());
    let mut read = Vec::new();
    for isa in isas {
        let facts = Facts::new(shared, isa.index, &known);
        let classes = Classes { facts: &facts, atoms: &mut atoms, named: BTreeMap::new() };
        let reader =
            Reader { isa, classes, spans: &spans, names: &mut names, read: Rules::default() };
        let is_built = features.contains(&&shared.targets.isas[isa.index].family[..]);
        read.push(Some(reader.read(&paragraphs)?).filter(|_| is_built));
    }

    let (mut kinds, mut distinct) = (Vec::new(), Vec::new());
    let opcodes = &shared.numbers.amd.opcodes.names;
    let opcodes = Vec::from_iter(opcodes.iter().map(|opcode| intern(&mut kinds, atoms.of(opcode))));
    let mut by_isa = Vec::new();
    for (isa, rules) in isas.iter().zip(&read) {
        let mut present = vec![None; kinds.len()];
        for entry in isa.formats.values().flat_map(BTreeMap::values) {
            let kind = opcodes[usize::from(entry.opcode)];
            present[kind] = Some(&kinds[kind][..]);
        }
        let code = rules.as_ref().map(|rules| emit(rules, &present)).transpose()?;
        by_isa.push(code.map_or("None".into(), |code| {
            format!("Some(&DISTINCT[{}])", intern(&mut distinct, code))
        }));
    }
    let most = |count: fn(&Rules) -> usize| read.iter().flatten().map(count).max().unwrap_or(0);
    let tests = lines.iter().filter(|line| line.words[0] == "test");
    let tests = Vec::from_iter(tests.map(|line| camel_case(&line.words[1])));
    Ok(format!(
        "{}#[derive(Clone, Copy)] pub enum Test {{ {} }}\n\
         pub const MOST_RULES: usize = {};\n\
         pub const MOST_COUNTERS: usize = {};\n\
         /// By the number of each opcode.\npub static KINDS: &[u8] = &{opcodes:?};\n\
         /// By their bits.\npub static TESTS: &[Test] = &{};\n\
         /// Each hazard's name, and where its rule comes from.\npub static NAMES: &[[&str; 2]] = &{names:?};\n\
         #[allow(dead_code)] static DISTINCT: [Hazards; {}] = {};\n\
         /// By the number of each instruction set.\npub static HAZARDS: &[Option<&Hazards>] = &{};\n",
        spans.emit(shared),
        tests.join(","),
        most(|it| it.rules.len()),
        most(|it| it.waits.counters.len()),
        list(tests.iter().map(|it| format!("Test::{it}"))),
        distinct.len(),
        list(&distinct),
        list(by_isa),
    ))
}

/// The `Hazards` of one instruction set.
fn emit(rules: &Rules, kinds: &[Option<&[bool]>]) -> Result<String> {
    if rules.rules.len() > 64 || rules.cases.len() > 128 {
        return Err(Error(
            "spec/amd/hazards: an instruction set has at most 64 rules and 128 cases".into(),
        ));
    }
    let groups: [Vec<&Class>; 8] = [
        rules.cases.iter().map(|it| &it.meets).collect(),
        rules.rules.iter().map(|it| &it.starts).collect(),
        rules.rules.iter().map(|it| &it.counts).collect(),
        rules.rules.iter().map(|it| &it.ends).collect(),
        rules.rules.iter().map(|it| &it.reaches).collect(),
        rules.effects.iter().map(|(_, class)| class).collect(),
        rules.paces.iter().collect(),
        rules.waits.waits.iter().map(|(class, _)| class).collect(),
    ];
    let (mut by_kind, mut runs, mut terms) = (Vec::new(), Vec::<Vec<usize>>::new(), Vec::new());
    for atoms in kinds {
        // The first term has no condition.
        let mut by_condition = BTreeMap::from([((0, 0), [0u128; 8])]);
        for (group, classes) in groups.iter().enumerate() {
            for (bit, class) in classes.iter().enumerate() {
                for condition in atoms.iter().flat_map(|atoms| class.conditions(atoms, true)) {
                    by_condition.entry(condition).or_default()[group] |= 1 << bit;
                }
            }
        }
        let run =
            intern(&mut runs, by_condition.into_iter().map(|it| intern(&mut terms, it)).collect());
        by_kind.push([runs[..run].iter().map(Vec::len).sum::<usize>(), runs[run].len()]);
    }
    let terms = terms.iter().map(|&(condition, sets)| term(rules, condition, sets));
    Ok(format!(
        "Hazards {{ rules: &{}, cases: &{}, reported: {}, bare: {}, kinds: &{by_kind:?}, term_lists: &{:?}, terms: &{}, \
         waits: &{}, pause: {}, longest_pause: {} }}",
        list(rules.rules.iter().map(|it| &it.code)),
        list(rules.cases.iter().map(|it| &it.code)),
        bit_set(rules.cases.iter().map(|case| case.is_reported)),
        bit_set(rules.rules.iter().map(|rule| rule.is_bare)),
        runs.concat(),
        list(terms),
        list(rules.waits.waits.iter().map(|(_, code)| code)),
        rules.pause,
        rules.longest_pause,
    ))
}

/// The `Term` for one set of each group.
fn term(rules: &Rules, (holding, failing): Condition, sets: [u128; 8]) -> String {
    let [meets, starts, counts, ends, reaches, effects, paces, waits] = sets;
    let effects = rules.effects.iter().zip(0..).filter(|(_, bit)| effects >> bit & 1 == 1);
    let [risks, leads] = [true, false].map(|is_reported| {
        let met = rules.cases.iter().zip(0..).filter(|(_, bit)| meets >> bit & 1 == 1);
        met.filter(|(case, _)| case.is_reported == is_reported)
            .fold(0u64, |all, (case, _)| all | 1 << case.rule)
    });
    format!(
        "Term {{ answers: {}, involvement: Involvement {{ meets: {meets}, starts: {starts}, counts: {counts}, \
         ends: {ends}, reaches: {reaches}, risks: {risks}, leads: {leads}, effects: {}, paces: {paces}, \
         waits: {waits} }} }}",
        u64::from(failing) << u32::BITS | u64::from(holding),
        union("Effects", effects.map(|((name, _), _)| name)),
    )
}
