//! Compiles `amd/hazards`. Opcodes that no class tells apart are one *kind*, and each kind gets the rules that
//! it is involved in, under each condition that matters to it.

mod class;
mod rules;
mod spans;
mod terms;
mod waits;

use std::collections::BTreeMap;

use super::condition::{Facts, known_words};
use super::isa::Isa;
use crate::Shared;
use crate::emit::{bit_set, intern, list};
use crate::source::{Error, Result};
use class::{Atoms, Classes};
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
    let tests = lines.iter().filter(|line| ["test", "setting"].contains(&&line.words[0][..]));
    let settings = bit_set(tests.clone().map(|line| line.words[0] == "setting"));
    let tests = Vec::from_iter(tests.map(|line| camel_case(&line.words[1])));
    Ok(format!(
        "{}#[derive(Clone, Copy)] pub enum Test {{ {} }}\n\
         pub const MOST_RULES: usize = {};\n\
         pub const MOST_COUNTERS: usize = {};\n\
         /// The tests that hold or fail for a stretch of code.\npub const SETTINGS: u32 = {settings};\n\
         /// By the number of each opcode.\npub static KINDS: [u8; {}] = {opcodes:?};\n\
         /// By their bits.\npub static TESTS: &[Test] = &{};\n\
         /// Each hazard's name, and where its rule comes from.\npub static NAMES: &[[&str; 2]] = &{names:?};\n\
         #[allow(dead_code)] static DISTINCT: [Hazards; {}] = {};\n\
         /// By the number of each instruction set.\npub static HAZARDS: &[Option<&Hazards>] = &{};\n",
        spans.emit(shared),
        tests.join(","),
        most(|it| it.rules.len()),
        most(|it| it.waits.counters.len()),
        opcodes.len(),
        list(tests.iter().map(|it| format!("Test::{it}"))),
        distinct.len(),
        list(&distinct),
        list(by_isa),
    ))
}

/// The `Hazards` of one instruction set.
fn emit(rules: &Rules, kinds: &[Option<&[bool]>]) -> Result<String> {
    let sets = [
        ("rules", rules.rules.len(), 64),
        ("lines that name a hazard", rules.cases.len(), 128),
        ("lines that start or end debts", rules.leads.len(), 16),
        ("classes that rules count", rules.clocks.len(), 16),
        ("waits", rules.waits.waits.len(), 16),
    ];
    if let Some((what, _, most)) = sets.iter().find(|(_, count, most)| count > most) {
        return Err(Error(format!(
            "spec/amd/hazards: an instruction set has at most {most} {what}"
        )));
    }
    let counter = |number: usize| {
        let rules_paid = bit_set(rules.rules.iter().map(|it| it.counters >> number & 1 == 1));
        let waits = bit_set(rules.waits.counters_of.iter().map(|it| it >> number & 1 == 1));
        format!("WaitCounter {{ rules: {rules_paid}, waits: {waits} }}")
    };
    Ok(format!(
        "Hazards {{ rules: &{}, cases: &{}, leads: &{}, bare: {}, ageless: {}, counters: &{}, {}, waits: &{}, \
         pause: {}, longest_pause: {} }}",
        list(rules.rules.iter().map(|it| &it.code)),
        list(rules.cases.iter().map(|it| &it.code)),
        list(rules.leads.iter().map(|it| &it.code)),
        bit_set(rules.rules.iter().map(|rule| rule.is_bare)),
        bit_set(rules.rules.iter().map(|rule| rule.is_ageless)),
        list((0..rules.waits.counters.len()).map(counter)),
        terms::emit(rules, kinds),
        list(rules.waits.waits.iter().map(|(_, code)| code)),
        rules.pause,
        rules.longest_pause,
    ))
}
