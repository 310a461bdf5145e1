//! Compiled code: the checker must be quiet on it, find what is taken out, and the mender must put that back.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use anyhow::Result;
use gpuisa::amd::op;
use gpuisa::hazard::Kind;
use gpuisa::{Instruction, Target, Value, build};
use gpuisa_program::hazards::Finding;
use gpuisa_program::model::{Function, Module, Place, spell};
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{OnHazards, Rewriter};

use super::classes;
use super::llc::{self, Body, Gap};
use crate::tally::Tally;

/// llc judges each change in a whole function, twice. Longer ones would take it hours.
const LONGEST_MUTANT: u64 = 8 << 10;

/// What is measured, over one body of code.
#[derive(Default)]
pub struct Figures {
    pub instructions: usize,
    pub findings: Vec<Finding>,
    pub deleted_waits: Mutants,
    pub shortened_no_ops: Mutants,
    /// The waits and no-ops that the compiler had, and those that the mender has put in their place.
    pub cures: [usize; 2],
}

#[derive(Default)]
pub struct Mutants {
    pub all: Found,
    /// Those that llc would mend.
    pub restored: Found,
    /// Those that it would mend without fences too, and by the same counter, and the places of those among them that are not found.
    pub needed: Found,
    pub missed: Vec<String>,
}

/// How many are found, and among how many.
#[derive(Clone, Copy, Default)]
pub struct Found(pub [usize; 2]);

impl Found {
    fn add(&mut self, is_found: bool) {
        self.0 = [self.0[0] + usize::from(is_found), self.0[1] + 1];
    }
}

/// What llc still adds to mended code.
pub struct Cure {
    pub function: String,
    /// Whether that has a flat access, on a chip where one can finish out of turn.
    pub has_flat: bool,
    pub gap: Gap,
}

fn is_wait(instruction: &Instruction) -> bool {
    spell::mnemonic(instruction).starts_with("s_wait")
}

fn is_no_op(instruction: &Instruction) -> bool {
    [op::S_NOP, op::V_NOP].contains(&instruction.opcode())
}

/// Each instruction that can run and passes `test`.
fn sites(
    module: &Module,
    test: impl Fn(&Instruction) -> bool,
) -> Result<Vec<(Place, Instruction)>> {
    let (graphs, mut all) = (module.graphs()?, Vec::new());
    for &function in graphs.functions() {
        let graph = graphs.of(function);
        let blocks = graph.blocks().iter().filter(|block| block.is_reached);
        let code = blocks
            .flat_map(|block| block.code.clone().map(|it| graph.code().at(it)))
            .filter(|it| test(&it.instruction));
        all.extend(
            code.map(|it| {
                (Place { section: function.section, address: it.address }, it.instruction)
            }),
        );
    }
    Ok(all)
}

/// The file with each of `sites` one shorter, or gone if it is a wait or `is_whole`.
fn without(module: &Module, sites: &[(Place, Instruction)], is_whole: bool) -> Result<Vec<u8>> {
    let mut rewriter = Rewriter::new(module)?.on_hazards(OnHazards::Allow);
    for (place, it) in sites {
        let shorter = match it.operand(0).map(|it| it.value()) {
            Some(Value::Immediate(count @ 1..)) if is_no_op(it) && !is_whole => {
                spell::bytes(&build(it.target(), op::S_NOP, count - 1)?)?
            }
            _ => Vec::new(),
        };
        rewriter.replace(*place, &shorter[..])?;
    }
    Ok(rewriter.finish()?.bytes)
}

/// The bodies of the functions with these names.
fn bodies<'a>(module: &Module, names: impl Iterator<Item = &'a str>) -> Result<Vec<Body>> {
    let (graphs, by_name) =
        (module.graphs()?, HashMap::<_, _>::from_iter(module.functions().map(|it| (it.name, it))));
    Ok(names.map(|name| Body::of_graph(&graphs.of(by_name[&Some(name)]))).collect())
}

/// What llc adds to each of `bodies` that has fences, once those are out.
fn unfenced_gaps<'a>(
    target: Target,
    bodies: impl Iterator<Item = &'a Body>,
) -> Result<Vec<Option<Vec<Gap>>>> {
    let bodies = Vec::from_iter(bodies.map(Body::without_fences));
    let mut gaps =
        llc::gaps(target, &Vec::from_iter(bodies.iter().flatten().cloned()))?.into_iter();
    Ok(bodies.iter().map(|it| it.as_ref().and_then(|_| gaps.next())).collect())
}

/// llc also adds to some code as it was compiled, since it no longer knows which memory that reaches.
fn new_gaps<'a>(original: &[Gap], mutant: &'a [Gap]) -> impl Iterator<Item = &'a Gap> {
    let is_known =
        |gap: &Gap| original.iter().any(|it| (it.index, &it.ours) == (gap.index, &gap.ours));
    mutant.iter().filter(move |gap| !is_known(gap))
}

/// A wait for stores that is gone makes llc wait for another counter elsewhere, which does not put it back.
fn restores(gap: &Gap, gone: &Instruction) -> bool {
    gone.opcode() != op::S_WAIT_STORECNT || gap.theirs.iter().any(|it| it.contains("STORECNT"))
}

/// By function, how many waits and wait states are missing.
fn counts(module: &Module) -> Result<HashMap<String, usize>> {
    let mut counts = HashMap::new();
    for finding in module.hazards()? {
        let missing = if finding.hazard.kind == Kind::Wait { 1 } else { finding.hazard.amount };
        *counts.entry(finding.consumer.function.unwrap_or_default()).or_default() +=
            usize::from(missing);
    }
    Ok(counts)
}

impl Figures {
    pub fn check(&mut self, module: &Module) -> Result<()> {
        self.instructions += module.functions().flat_map(|it| it.items()).count();
        self.findings.extend(module.hazards()?);
        Ok(())
    }

    /// Takes out up to `count` waits and as many wait states, one in a function at a time.
    pub fn mutate(
        &mut self,
        module: &Module,
        count: usize,
        random: &mut fastrand::Rng,
    ) -> Result<()> {
        type IsOfKind = fn(&Instruction) -> bool;
        let kinds: [(IsOfKind, _); 2] =
            [(is_wait, &mut self.deleted_waits), (is_no_op, &mut self.shortened_no_ops)];
        let baseline = counts(module)?;
        for (test, mutants) in kinds {
            let function = |place: Place| module.sections[place.section].function_at(place.address);
            let is_short =
                |it: Function| it.end() - it.address() <= LONGEST_MUTANT && it.name.is_some();
            let all = sites(module, test)?
                .into_iter()
                .filter(|(place, _)| function(*place).is_some_and(is_short));
            let mut by_function = BTreeMap::<_, Vec<_>>::new();
            for site in random.choose_multiple(all, count) {
                by_function
                    .entry(function(site.0).and_then(|it| it.name).unwrap_or_default())
                    .or_default()
                    .push(site);
            }
            let (mut all, mut outcomes) =
                (bodies(module, by_function.keys().copied())?, Vec::new());
            for round in 0..by_function.values().map(Vec::len).max().unwrap_or(0) {
                let chosen = by_function
                    .iter()
                    .enumerate()
                    .filter_map(|(index, (name, all))| Some((index, *name, *all.get(round)?)));
                let bytes = without(module, &Vec::from_iter(chosen.clone().map(|it| it.2)), false)?;
                let mutant = Module::read(&bytes, Options::default())?;
                let counts = counts(&mutant)?;
                all.extend(bodies(&mutant, chosen.clone().map(|it| it.1))?);
                outcomes.extend(chosen.map(|(index, name, site)| {
                    (index, site, counts.get(name) > baseline.get(name))
                }));
            }
            let target = by_function.values().next().map_or(module.target, |it| it[0].1.target());
            let gaps = llc::gaps(target, &all)?;
            let unfenced = unfenced_gaps(target, all.iter())?;
            for ((original, (place, instruction), is_found), own) in
                outcomes.into_iter().zip(by_function.len()..)
            {
                mutants.all.add(is_found);
                if new_gaps(&gaps[original], &gaps[own]).next().is_none() {
                    continue;
                }
                mutants.restored.add(is_found);
                let [original, own] =
                    [original, own].map(|it| unfenced[it].as_ref().unwrap_or(&gaps[it]));
                let Some(gap) = new_gaps(original, own).find(|gap| restores(gap, &instruction))
                else {
                    continue;
                };
                mutants.needed.add(is_found);
                if !is_found {
                    let place = format!("{} {}", module.target, module.describe(place));
                    mutants
                        .missed
                        .push(format!("{instruction} before {:.80} at {place}", gap.next));
                }
            }
        }
        Ok(())
    }

    /// Takes out all waits and no-ops, mends that, and has llc judge one function in `stride`.
    pub fn mend(&mut self, module: &Module, stride: usize, tally: &mut Tally) -> Result<()> {
        let is_cure = |it: &Instruction| is_wait(it) || is_no_op(it);
        let cures = sites(module, is_cure)?;
        let bare = without(module, &cures, true)?;
        let bare = Module::read(&bare, Options::default())?;
        let mended = Rewriter::new(&bare)?.on_hazards(OnHazards::Mend).finish()?.bytes;
        let mended = Module::read(&mended, Options::default())?;
        self.cures[0] += cures.len();
        self.cures[1] += sites(&mended, is_cure)?.len();

        let functions =
            Vec::from_iter(mended.functions().filter(|it| it.name.is_some()).step_by(stride));
        let names = functions.iter().filter_map(|it| it.name);
        let target = functions.first().map_or(module.target, Function::target);
        let bodies = bodies(&mended, names.clone())?;
        let gaps = llc::gaps(target, &bodies)?;
        // Its wait before a barrier could hide one that a register needs.
        let hides = |gaps: &[Gap]| gaps.iter().any(Gap::is_before_barrier);
        let hiding = bodies.iter().zip(&gaps).filter(|(_, gaps)| hides(gaps));
        let mut hidden = unfenced_gaps(target, hiding.map(|(body, _)| body))?.into_iter();
        for ((function, body), mut gaps) in names.zip(&bodies).zip(gaps) {
            if hides(&gaps) {
                gaps.retain(Gap::is_before_barrier);
                gaps.extend(hidden.next().flatten().into_iter().flatten());
            }
            // llc waits for all at a function's start, and the mender at the first register.
            let mut gaps = gaps.into_iter().filter(|gap| gap.index > 0).peekable();
            tally.agreed += usize::from(gaps.peek().is_none());
            gaps.for_each(|gap| {
                tally.differ(
                    &Cure { function: function.into(), has_flat: body.has_unordered_flat(), gap },
                    classes::CURES,
                )
            });
        }
        Ok(())
    }
}

impl fmt::Display for Cure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Gap { index, next, ours, theirs } = &self.gap;
        write!(
            f,
            "{} before {index}: {next:.100}\n    ours:   {ours:?}\n    theirs: {theirs:?}",
            self.function
        )
    }
}
