//! Works out the change to the spec that gives an architecture the forms that were learned.
//!
//! It leaves people's lines as they are, but for their ranges. What they lack comes at the end of the block.

mod edits;
mod operands;
mod spell;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result};
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::{
    Architecture, Bits, Form, Instruction, ODDITIES, Pattern, Spec, plain_operands, read_unchecked,
    vocabulary,
};
use gpuisa_spec_compiler::source::Sources;

use edits::Edits;
use spell::{Speller, requirements, wrapped};

/// Where a mnemonic goes that has no block yet.
const UNSORTED: &str = "sass/instructions/unsorted.txt";

/// What an architecture should have.
pub struct Goal<'a> {
    /// Its index among the instruction sets.
    pub isa: usize,
    pub forms: &'a [Form],
    /// Words that NVIDIA's compiler has written for it.
    pub compiled: &'a [u128],
    /// All architectures as they are, which lend the names of their fields.
    pub others: &'a [Architecture],
    /// The text of some word of a form.
    pub example: &'a dyn Fn(&Form) -> Result<String>,
}

/// The text of the spec after the change.
pub fn change(shared: &Shared, goal: &Goal) -> Result<Sources> {
    let mut sources = shared.sources.clone();
    for step in [add_blocks, leave_out_lines, add_forms, add_numbers, add_defaults] {
        let shared = Shared::parse(sources)?;
        let mut edits = Edits::new(&shared.sources, &shared.targets.isas[goal.isa].name);
        step(&shared, &Spec::parse(&shared)?, goal, &mut edits)?;
        sources = edits.apply();
    }
    let shared = Shared::parse(sources)?;
    Architecture::read(&shared, &Spec::parse(&shared)?, goal.isa)?;
    Ok(shared.sources)
}

/// The change as `git apply` takes it.
pub fn patch(before: &Sources, after: &Sources) -> String {
    let file = |(name, new): (&String, &String)| {
        let old = before.0.get(name);
        let from = old.map_or("/dev/null".into(), |_| format!("a/tables/spec/{name}"));
        let diff = similar::TextDiff::from_lines(old.map_or("", String::as_str), new);
        diff.unified_diff().header(&from, &format!("b/tables/spec/{name}")).to_string()
    };
    after.0.iter().map(file).collect()
}

/// Makes the blocks hold for the architecture whose mnemonics it has, and no others.
fn add_blocks(shared: &Shared, spec: &Spec, goal: &Goal, edits: &mut Edits) -> Result<()> {
    let name = &shared.targets.isas[goal.isa].name;
    let holds = |line| spec.within(&shared.targets, goal.isa, line).map(|it| it.is_some());
    let mut wanted = BTreeMap::from_iter(goal.forms.iter().rev().map(|it| (&it.mnemonic, it)));
    for Instruction { mnemonic, sections, .. } in spec.instructions() {
        let (heading, lines) = (&sections[0].heading, &sections[0].lines);
        match (wanted.remove(mnemonic), holds(heading)?) {
            (None, true) => edits.exclude(heading),
            (Some(form), false) => {
                edits.include(heading);
                let mut examples = lines.iter().filter(|line| line.words[0] == "example");
                if !examples.clone().any(|line| holds(line) == Ok(true)) {
                    let text = format!("  example  {}  {name}\n", (goal.example)(form)?);
                    edits.insert_behind(examples.next_back().unwrap_or(heading), text);
                }
            }
            _ => {}
        }
    }
    for (mnemonic, form) in wanted {
        let (opcode, example) =
            (goal.others[0].layout.opcode.get(form.fixed.value), (goal.example)(form)?);
        let facts = format!("  \"Not known.\"\n  example  {example}\n  latency  ordered\n");
        edits.append(UNSORTED, format!("\ninstruction {mnemonic} {opcode:#05x}  {name}\n{facts}"));
    }
    Ok(())
}

/// Takes the architecture out of each line that gives it a form which it lacks.
fn leave_out_lines(shared: &Shared, spec: &Spec, goal: &Goal, edits: &mut Edits) -> Result<()> {
    let stated = read_unchecked((spec, &shared.targets, goal.isa), &spec.families)?;
    let (wanted, mut done) = (HashSet::<&Form>::from_iter(goal.forms), HashSet::new());
    for (form, line) in stated.forms.iter().zip(&stated.lines) {
        if !wanted.contains(form) && done.insert(&line.place) {
            edits.exclude(line);
        }
    }
    Ok(())
}

/// Writes out the forms that no line gives, under a new `opcode` line for each opcode.
fn add_forms(shared: &Shared, spec: &Spec, goal: &Goal, edits: &mut Edits) -> Result<()> {
    let view = (spec, &shared.targets, goal.isa);
    let (stated, operands) = (read_unchecked(view, &spec.families)?, plain_operands(view)?);
    let (known, layout) = (HashSet::<&Form>::from_iter(&stated.forms), &stated.layout);
    let mut missing: BTreeMap<_, Vec<&Form>> = BTreeMap::new();
    for form in goal.forms.iter().filter(|form| !known.contains(form)) {
        missing
            .entry((&form.mnemonic, layout.opcode.get(form.fixed.value)))
            .or_default()
            .push(form);
    }
    for ((mnemonic, opcode), forms) in missing {
        let block = spec.instructions().find(|it| it.mnemonic == *mnemonic);
        let block = block.with_context(|| format!("{mnemonic} has no block"))?;
        let family = spec.families.iter().filter(|it| it.name == block.family);
        let around = family.flat_map(|it| &it.lines).chain(&block.sections[0].lines);
        let is_hidden = |name: &String| around.clone().any(|line| line.words[0] == *name);
        let operands = operands.iter().filter(|(name, _)| !is_hidden(name)).collect();
        let facts = goal.others.iter().filter_map(|it| it.facts.get(mnemonic));
        let fields = facts.flat_map(|facts| &facts.fields).collect();
        let text = Speller::new(spec, &stated, operands, fields).forms(&forms);
        let (name, heading) = (&stated.name, &block.sections[0].heading);
        edits.insert_behind_block(
            heading,
            format!("\n  opcode {opcode:#05x}  {name}\n{}", text.regular),
        );
        if !text.odd.is_empty() {
            edits.append(
                ODDITIES,
                format!("\noddities {mnemonic}:{opcode:#05x}:{name}\n{}", text.odd),
            );
        }
    }
    Ok(())
}

/// Writes a `sets` line for each form whose compiled words agree on other ignored bits than the spec has.
fn add_defaults(shared: &Shared, spec: &Spec, goal: &Goal, edits: &mut Edits) -> Result<()> {
    let stated = Architecture::read(shared, spec, goal.isa)?;
    let layout = &stated.layout;
    for form in &stated.forms {
        let (words, ignored) = (goal.compiled.iter(), layout.ignored(form));
        let set = BTreeSet::from_iter(words.filter(|&&it| form.matches(it)).map(|it| it & ignored));
        let Some(&bits) = set.first().filter(|_| set.len() == 1) else { continue };
        let block = spec.instructions().find(|it| it.mnemonic == form.mnemonic);
        let Some(block) = block.filter(|_| bits != stated.default_bits(form, u128::MAX)) else {
            continue;
        };
        let run =
            |(start, width)| format!("unsigned({})", Bits((start..start + width).collect()).text());
        let operands = Vec::from_iter(Bits::of(bits).runs().into_iter().map(run)).join(", ");
        let operands = if bits == 0 { "-" } else { &operands };
        let fixed =
            requirements(Pattern::new(form.fixed.mask & !layout.code_mask(), form.fixed.value));
        let line = wrapped(&format!("sets {} {operands} {fixed}", stated.encoding(form)));
        let (opcode, name) = (layout.opcode.get(form.fixed.value), &stated.name);
        let text = format!("\n  opcode {opcode:#05x}  {name}\n{line}");
        edits.insert_behind_block(&block.sections[0].heading, text);
    }
    Ok(())
}

/// Gives a number to each name that has none yet.
fn add_numbers(shared: &Shared, _: &Spec, goal: &Goal, edits: &mut Edits) -> Result<()> {
    let used: BTreeSet<_> = goal.forms.iter().flat_map(vocabulary::names).collect();
    for list in vocabulary::List::ALL {
        let numbers = list.of(&shared.numbers);
        let new = used.iter().filter(|(of, name)| *of == list && numbers.find(name).is_none());
        for (number, (_, name)) in (numbers.next()..).zip(new) {
            edits.append(&numbers.file, format!("{number} {name}\n"));
        }
    }
    Ok(())
}
