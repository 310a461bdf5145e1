//! Expands the spec into the forms and facts of one architecture.
//!
//! A `scope` holds names. The `words` of a form and its `operands` are read into a `draft`, which forks at
//! each name with alternatives. A `block` finishes the drafts of one instruction.

mod block;
mod control;
mod draft;
mod operands;
mod scope;
mod values;
mod words;

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::{Architecture, Bits, Family, Instruction, Layout, Slot, Spec};
use crate::source::{Error, Result};
use crate::targets::Targets;
use block::Block;
pub use control::name_of as control_name;
use draft::Draft;
use scope::Scope;
use words::Reader;

/// The spec, its targets, and the index of an instruction set.
pub type View<'a> = (&'a Spec, &'a Targets, usize);

/// The instruction set `isa` with the instructions of `families`. It is not yet checked.
pub fn architecture(view: View, families: &[Family]) -> Result<Architecture> {
    let (spec, targets, isa) = view;
    let common = Scope::new(None, view, &spec.common)?;
    let mut encodings = BTreeMap::new();
    for (line, words) in common.statements.iter().filter(|(_, words)| words[0] == "encoding") {
        encodings.insert(line.word(1)?.to_owned(), line.number(&words[words.len() - 1])?);
    }
    let mut architecture = Architecture {
        name: targets.isas[isa].name.clone(),
        layout: Layout::read(|name| required_field(&common, name))?,
        encodings: encodings.iter().map(|(name, value)| (*value, name.clone())).collect(),
        forms: Vec::new(),
        lines: Vec::new(),
        facts: BTreeMap::new(),
        defaults: Vec::new(),
        effects: Vec::new(),
        latencies: Vec::new(),
        wholes: Vec::new(),
    };
    for family in families {
        let scope = Scope::new(Some(&common), view, &family.lines)?;
        for instruction in &family.instructions {
            if spec.within(targets, isa, &instruction.sections[0].heading)?.is_some() {
                add(view, &scope, &encodings, instruction, &mut architecture)?;
            }
        }
    }
    add_latencies(&common, &mut architecture)?;
    share(&mut architecture);
    Ok(architecture)
}

/// The common names that stand for one register or number. Each has all the flags that a form can ask for.
pub fn plain_operands(view: View) -> Result<Vec<(String, Slot)>> {
    let (scope, encodings) = (&Scope::new(None, view, &view.0.common)?, &BTreeMap::new());
    let uniform_bits = required_field(scope, "uniform_number")?.width();
    let mut all = Vec::new();
    for name in scope.own_names() {
        let alternatives = scope.definitions(name).next().map(|it| &it.alternatives[..]);
        let Some([(line, [word])]) = alternatives else { continue };
        if word.contains('(') && !word.contains(['[', '?']) {
            let (open, printed) = Default::default();
            let reader = Reader { scope, encodings, uniform_bits, open, printed };
            for operand in
                reader.operand(Draft::default(), line, word)?.iter().flat_map(|it| &it.operands)
            {
                let mut slot = operand.slot.clone();
                slot.parts.extend(operand.offers.clone());
                all.push((name.to_owned(), slot));
            }
        }
    }
    all.sort();
    Ok(all)
}

fn required_field(common: &Scope, name: &str) -> Result<Bits> {
    let missing = || Error(format!("spec/sass/common.txt: the field `{name}` is missing"));
    let (line, _) = common.definitions(name).next().and_then(|it| it.field).ok_or_else(missing)?;
    common.bits(line, name)
}

fn add(
    view: View,
    family: &Scope,
    encodings: &BTreeMap<String, u128>,
    instruction: &Instruction,
    architecture: &mut Architecture,
) -> Result<()> {
    let (spec, targets, isa) = view;
    let (layout, mnemonic) = (&architecture.layout.clone(), &instruction.mnemonic);
    let (forms, facts, defaults, effects, wholes) = Default::default();
    let mut block = Block { layout, mnemonic, forms, facts, defaults, effects, wholes };
    block.facts.family.clone_from(&instruction.family);
    let first = &instruction.sections[0];
    let outer = Scope::new(Some(family), view, &first.lines)?;
    let mut inner = Vec::new();
    for section in &instruction.sections[1..] {
        if spec.within(targets, isa, &section.heading)?.is_some() {
            inner.push((section.opcode, Scope::new(Some(&outer), view, &section.lines)?));
        }
    }
    let reader = |scope| {
        let (open, printed) = Default::default();
        Reader { scope, encodings, uniform_bits: layout.uniform_bits, open, printed }
    };
    block.section(&reader(&outer), &outer.statements, first.opcode, None)?;
    for (opcode, scope) in &inner {
        block.section(&reader(scope), &scope.statements, *opcode, Some(*opcode))?;
    }
    block.add_odd_forms(&reader(&outer), &outer.statements)?;
    let mut classes = spec.lists("class").filter_map(|words| words.first());
    let name = &architecture.name;
    if block.facts.example.is_empty() {
        return Err(first.heading.error(format!("the block needs an `example` for {name}")));
    } else if !classes.any(|class| *class == block.facts.latency) {
        let fault = format!("the block needs a `latency` for {name}, with a class of latency.txt");
        return Err(first.heading.error(fault));
    }
    for (line, words) in outer.statements.iter().filter(|(_, words)| words[0] == "traits") {
        let is_unknown = |name: &&String| !spec.lists("trait").any(|it| it.first() == Some(name));
        if let Some(name) = words[1..].iter().find(is_unknown) {
            return Err(line.error(format!("`{name}` is no trait of common.txt")));
        }
    }
    block.finish(architecture);
    Ok(())
}

/// Reads the `default` lines.
fn add_latencies(common: &Scope, architecture: &mut Architecture) -> Result<()> {
    for (line, words) in common.statements.iter().filter(|(_, words)| words[0] == "default") {
        let cycles = (line.word(1)? != "variable").then(|| line.number(&words[1])).transpose()?;
        architecture.latencies.extend(words.iter().skip(2).map(|name| (name.clone(), cycles)));
    }
    Ok(())
}

/// Makes equal tables and operands one, so that they are packed once.
fn share(architecture: &mut Architecture) {
    fn shared<T: Eq + std::hash::Hash>(known: &mut HashSet<Rc<T>>, item: &mut Rc<T>) {
        match known.get(item) {
            Some(first) => *item = first.clone(),
            None => _ = known.insert(item.clone()),
        }
    }
    let (mut tables, mut slots) = Default::default();
    for form in &mut architecture.forms {
        form.modifiers.iter_mut().for_each(|table| shared(&mut tables, table));
        form.slots.iter_mut().for_each(|slot| shared(&mut slots, slot));
    }
}
