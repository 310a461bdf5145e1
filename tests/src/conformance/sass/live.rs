//! Live registers, against the life ranges that nvdisasm charts.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gpuisa::RegisterFile;
use gpuisa::sass::op;
use gpuisa_probe::{cubins, life_ranges};
use gpuisa_program::flow::Graph;
use gpuisa_program::model::Module;
use gpuisa_program::object;

use super::generations;
use crate::Options;
use crate::inspect::names;
use crate::tally::{Class, Tally};

type Names = BTreeSet<String>;

struct Case {
    place: String,
    ours: Names,
    theirs: Names,
    /// Those that the function writes under a guard or in part, or that are a texture's sources or in `PR`.
    doubtful: Names,
    /// Those that an instruction at a lower address writes.
    written: Names,
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let only = [self.ours.difference(&self.theirs), self.theirs.difference(&self.ours)];
        let [ours, theirs] = only.map(Vec::from_iter);
        write!(f, "{}\n    only ours:   {ours:?}\n    only theirs: {theirs:?}", self.place)
    }
}

const DOUBTFUL: Class<Case> = Class {
    name: "no sure value",
    reason: "we keep a value alive through a write under a guard or in part, and take the widest of a texture's sources and of PR; the chart also has registers that nothing has written yet",
    rewrite: |Case { ours, theirs, doubtful, written, .. }| {
        let kept = ours.iter().filter(|name| theirs.contains(*name) || !doubtful.contains(*name));
        let held = theirs.iter().filter(|name| ours.contains(*name) || written.contains(*name));
        Some([Vec::from_iter(kept), Vec::from_iter(held)].map(|it| format!("{it:?}")))
    },
};

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in generations(options) {
        let mut tally = Tally::new(format!("sass-live {target}"));
        let paths = cubins::kernels(target.name())?;
        paths.iter().try_for_each(|path| compare(path, &mut tally))?;
        tallies.extend((!paths.is_empty()).then_some(tally));
    }
    Ok(tallies)
}

fn compare(path: &Path, tally: &mut Tally) -> Result<()> {
    let file = fs::read(path)?;
    let module = Module::read(&file, object::Options::default())?;
    let graphs = module.graphs()?;
    for (name, chart) in life_ranges::live(path)? {
        let section = module.section_named(&name).context("no such section")?;
        let Some(graph) = section.functions().next().map(|it| graphs.of(it)) else { continue };
        ensure!(chart.len() <= graph.code().len(), "the chart of {name} is too long");
        // The chart takes a calling convention for granted, where we follow the call or assume the worst.
        let calls = graph.code().iter().any(|it| it.instruction.opcode() == op::CALL);
        if calls || graph.blocks().iter().any(|it| it.is_reached && it.exit.leaves()) {
            continue;
        }
        let doubtful = doubtful(&graph);
        graph.live()?.for_each(|index, live| {
            let is_reached = graph.blocks()[graph.block_of(index)].is_reached;
            let Some(theirs) = chart.get(index).filter(|_| is_reached) else { return };
            // The chart keeps the stack pointer alive throughout, and has no columns for some uniform registers.
            let is_compared = |name: &String| name != "R1" && !name.starts_with('U');
            let ours =
                [RegisterFile::R, RegisterFile::P].into_iter().flat_map(|file| live.of(file));
            let located = &graph.code().at(index);
            let case = Case {
                place: format!("{name}+{:#x}: {}", located.address, located.instruction),
                ours: ours.map(|it| it.to_string()).filter(is_compared).collect(),
                theirs: theirs.iter().filter(|it| is_compared(it)).cloned().collect(),
                doubtful: doubtful.clone(),
                written: graph
                    .code()
                    .iter()
                    .take(index)
                    .flat_map(|it| Vec::from_iter(it.instruction.writes()))
                    .flat_map(names)
                    .collect(),
            };
            if case.ours == case.theirs { tally.agree() } else { tally.differ(&case, &[DOUBTFUL]) }
        });
    }
    Ok(())
}

fn doubtful(graph: &Graph) -> Names {
    let mut all = Names::new();
    for instruction in graph.code().iter().map(|it| it.instruction) {
        let is_bounded = [op::TEX, op::TLD, op::TLD4, op::P2R].contains(&instruction.opcode());
        for used in instruction.registers() {
            let (it, is_whole) = (used.register, used.must_write() && !used.access.reads());
            if if used.access.writes() { !is_whole } else { is_bounded } {
                all.extend(names(it));
            }
        }
    }
    all
}
