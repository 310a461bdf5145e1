//! SASS's hazard rules against ptxas: it must give no findings, a planted fault must give one, and code that gets its
//! control bits from the rules must keep the distances that ptxas keeps.

mod pairs;
mod proposal;
mod sample;
mod trials;

use std::fs;

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa::hazard::Kind;
use gpuisa::hazard::sass::Step;
use gpuisa::sass::op;
use gpuisa_probe::tools::workspace;
use gpuisa_program::flow::Graph;
use gpuisa_program::model::Module;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::Spec;
use gpuisa_spec_compiler::source::Sources;
use gpuisa_tables::sass::timing::{FILES, NAMES};
use rayon::prelude::*;

use crate::Options;
use crate::sass::generations;
use crate::tally::Tally;
use pairs::Pairs;
use sample::{LENGTH, Sample};
use trials::{CUT_STALL, DROPPED_WAIT, Share};

/// Of the code that is measured: what is held out of the mining, or in a quick run the project's kernels.
#[derive(Default)]
struct Figures {
    is_held_out: bool,
    instructions: usize,
    stall_findings: Vec<String>,
    other_findings: Vec<String>,
    waits_found: Share,
    stalls_found: Share,
    /// Ours among those of ptxas.
    cycles: Share,
    /// The functions that cannot have the no-ops which they need.
    refused: usize,
}

#[derive(Default)]
struct Measurements {
    figures: Figures,
    mined: Pairs,
    /// Of all code, as ptxas has it and as it is without its control bits.
    theirs: Pairs,
    ours: Pairs,
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let targets = Vec::from_iter(generations(options));
    let all = targets
        .par_iter()
        .map(|&target| measure(target, options.quick))
        .collect::<Result<Vec<_>>>()?;
    if !options.quick {
        propose(&targets, &all)?;
    }
    let known = targets.iter().zip(&all).filter(|(_, it)| it.figures.instructions != 0);
    let mut tallies = Vec::from_iter(known.map(|(&target, it)| it.judge(target)));
    tallies.push(judge_shares(&all));
    Ok(tallies)
}

fn measure(target: Target, is_quick: bool) -> Result<Measurements> {
    let (mut all, mut random) = (Measurements::default(), fastrand::Rng::with_seed(1));
    // Where the libraries have no code, the project's own must do.
    let (mut own, mut held_out) = (Figures::default(), Figures::default());
    sample::each(target, is_quick, |sample| {
        let Sample { graph, code, is_held_out, is_from_library } = sample;
        add_blocks(&mut all.theirs, graph);
        if !is_held_out {
            add_blocks(&mut all.mined, graph);
        }
        let figures = if is_held_out { &mut held_out } else { &mut own };
        if is_held_out || !is_from_library {
            figures.add(graph.function().target(), code, &mut all.ours, &mut random)?;
        }
        Ok(())
    })?;
    if held_out.instructions != 0 {
        held_out.other_findings.append(&mut own.other_findings);
        own = Figures { is_held_out: true, ..held_out };
    }
    Ok(Measurements { figures: own, ..all })
}

fn add_blocks(pairs: &mut Pairs, graph: &Graph) {
    for block in graph.blocks().iter().filter(|block| block.is_reached) {
        pairs.add(
            Vec::from_iter(block.code.clone().map(|it| graph.code().at(it).instruction)).iter(),
        );
    }
}

impl Figures {
    fn add(
        &mut self,
        target: Target,
        code: &[u8],
        ours: &mut Pairs,
        random: &mut fastrand::Rng,
    ) -> Result<()> {
        self.instructions += code.len() / LENGTH;
        self.add_findings(&Module::raw(code, target))?;
        self.waits_found.add(DROPPED_WAIT.plant(target, code, 40, random)?);
        self.stalls_found.add(CUT_STALL.plant(target, code, 200, random)?);
        let Some(new) = trials::rescheduled(target, code)? else {
            self.refused += 1;
            return Ok(());
        };
        self.cycles
            .add(Share(trials::stall_cycles(target, &new), trials::stall_cycles(target, code)));
        let module = Module::raw(&new, target);
        self.other_findings
            .extend(module.hazards()?.iter().map(|it| format!("with our control bits: {it}")));
        let graphs = module.graphs()?;
        graphs.functions().iter().for_each(|&function| add_blocks(ours, &graphs.of(function)));
        Ok(())
    }

    fn add_findings(&mut self, module: &Module) -> Result<()> {
        for finding in module.hazards()? {
            let is_stall = finding.hazard.kind == Kind::Stall;
            if is_stall { &mut self.stall_findings } else { &mut self.other_findings }
                .push(finding.to_string());
        }
        Ok(())
    }
}

impl Measurements {
    fn judge(&self, target: Target) -> Tally {
        let Figures { instructions, waits_found, stalls_found, cycles, refused, .. } = self.figures;
        let (stalls, others) = (&self.figures.stall_findings, &self.figures.other_findings);
        let compared = self
            .theirs
            .least
            .iter()
            .filter_map(|(pair, &theirs)| Some((pair, theirs, *self.ours.least.get(pair)?)));
        let forced = Vec::from_iter(compared.filter(|(_, theirs, _)| theirs.is_forced));
        let closer =
            Vec::from_iter(forced.iter().filter(|(_, theirs, ours)| ours.cycles < theirs.cycles));
        let share = |it: Share| format!("{:.1}% of {}", 100.0 * it.ratio(), it.1);
        println!(
            "{target}: {instructions} instructions; findings: {} of stalls, {} others; found: {} dropped waits, {} cut stalls; \
             without control bits: {:.2} times the cycles, {} of {} forced pairs closer, {refused} functions refused",
            stalls.len(),
            others.len(),
            share(waits_found),
            share(stalls_found),
            cycles.ratio(),
            closer.len(),
            forced.len(),
        );

        let mut tally = Tally::new(format!("hazards-sass {target}"));
        tally.differences.extend(others.iter().cloned());
        tally
            .differences
            .extend(stalls.iter().filter(|_| stalls.len() * 10_000 > instructions).cloned());
        for (pair, theirs, ours) in &closer {
            let [earlier, later] = pair
                .opcodes
                .map(|it| target.mnemonic(it).map(|it| it.to_string()).unwrap_or_default());
            let (order, class, file) = (pair.order, NAMES[pair.class], FILES[pair.file]);
            let cycles = format!("{} cycles, and not {}", ours.cycles, theirs.cycles);
            tally
                .differences
                .push(format!("{order:?} of {file} from {earlier} ({class}) to {later}: {cycles}"));
        }
        tally.agreed += forced.len() - closer.len();
        tally
    }
}

/// Of all architectures together, since each has few trials.
fn judge_shares(all: &[Measurements]) -> Tally {
    let is_held_out = all.iter().any(|it| it.figures.is_held_out);
    let [mut waits, mut stalls, mut cycles] = [Share::default(); 3];
    for figures in all.iter().map(|it| &it.figures).filter(|it| it.is_held_out == is_held_out) {
        waits.add(figures.waits_found);
        stalls.add(figures.stalls_found);
        cycles.add(figures.cycles);
    }
    let [waits, stalls, cycles] = [waits, stalls, cycles].map(Share::ratio);
    println!(
        "in all: found {waits:.3} of dropped waits and {stalls:.3} of cut stalls; {cycles:.2} times the cycles"
    );
    let mut tally = Tally::new("hazards-sass");
    for (holds, what) in [
        (waits >= 0.9, "fewer than 90% of dropped waits are found"),
        (stalls >= 0.25, "fewer than 25% of cut stalls are found"),
        (cycles <= 1.25, "the stalls come to more than 1.25 times those of ptxas"),
    ] {
        if holds { tally.agree() } else { tally.differences.push(what.into()) }
    }
    tally
}

/// Writes the rows that this code asks for to `target/distances.txt`, in the paragraphs that the spec has.
fn propose(targets: &[Target], all: &[Measurements]) -> Result<()> {
    let shared = Shared::parse(Sources::read(&workspace().join("tables/spec"))?)?;
    let (spec, mut paragraphs) = (Spec::parse(&shared)?, Vec::new());
    for (heading, _) in shared.sources.paragraphs("sass/distances.txt")? {
        let (mut pairs, mut classes) = (Pairs::default(), None);
        for (target, measured) in targets.iter().zip(all) {
            let isa = shared.targets.isa(target.name()).context("no instruction set")?;
            if spec.within(&shared.targets, isa, &heading)?.is_some() {
                pairs.merge(&measured.mined);
                classes = Step::new(&gpuisa::build(*target, op::NOP, ())?).map(|it| it.class().1);
            }
        }
        let rows = classes.map(|classes| proposal::rows(&pairs, classes, NAMES).join("\n  "));
        paragraphs.extend(rows.map(|rows| format!("{}\n  {rows}\n", heading.words.join(" "))));
    }
    let path = workspace().join("target/distances.txt");
    println!("the rows that ptxas asks for are in {}", path.display());
    Ok(fs::write(path, paragraphs.join("\n"))?)
}
