//! Takes `core`'s state along every path through SASS.

use std::collections::BTreeMap;

use gpuisa::hazard::Hazard;
use gpuisa::hazard::sass::{Sequel, State, Step};

use crate::error::error;
use crate::flow::{Block, Exit, Graph, Join, Pass};
use crate::{Error, Result};

impl Join for State {
    fn join(&mut self, other: &Self) -> bool {
        self.join(other)
    }
}

/// That of an instruction of `block`, with what the graph knows of the code behind it.
fn step(graph: &Graph, block: &Block, index: usize) -> Option<Step> {
    let (located, code) = &graph.code().with_bytes(index);
    let mut step = Step::of_encoded(&located.instruction, code)?;
    step.sequel = match block.exit {
        _ if index + 1 != block.code.end => step.sequel,
        Exit::Branch | Exit::Call | Exit::Resume => Sequel::Seen,
        // Only a function that any code may call has its results ready.
        _ if step.sequel != Sequel::Seen => step.sequel,
        exit if exit.leaves() => Sequel::Unknown,
        _ => Sequel::Seen,
    };
    Some(step)
}

fn lacking(graph: &Graph) -> Error {
    error!(Unsupported, "there are no hazard rules for {}", graph.function().target())
}

/// One for each instruction.
pub(super) fn steps(graph: &Graph) -> Result<Vec<Step>> {
    let all =
        graph.blocks().iter().flat_map(|block| block.code.clone().map(|it| step(graph, block, it)));
    all.collect::<Option<_>>().ok_or_else(|| lacking(graph))
}

/// Each hazard, with the index of the instruction that comes too soon. Its producer is an index too.
pub(crate) fn check(graph: &Graph) -> Result<Vec<(usize, Hazard)>> {
    findings(graph, &[], &[])
}

/// The same with other `steps` if there are any, and the cycles of no-ops behind each instruction.
pub(super) fn findings(
    graph: &Graph,
    steps: &[Step],
    padding: &[u8],
) -> Result<Vec<(usize, Hazard)>> {
    // Only the steps of a loop are needed again, and they take many times the room of their code.
    let (mut found, mut has_rules, mut in_loop) = (Vec::new(), true, BTreeMap::new());
    let visit = |number: usize, state: &mut State, pass| {
        let block = &graph.blocks()[number];
        let own = || block.code.clone().map_while(|index| step(graph, block, index));
        let mut indices = block.code.clone();
        let mut check = |step: &Step| {
            let index = indices.next().expect("there is a step for each");
            let mut report = |hazard| found.extend((pass == Pass::Last).then_some((index, hazard)));
            state.check(step, index as u32, &mut report);
            state.pass(padding.get(index).copied().unwrap_or(0));
        };
        match (steps.get(block.code.clone()), pass) {
            (Some(steps), _) => steps.iter().for_each(check),
            (None, Pass::Search) => in_loop
                .entry(number)
                .or_insert_with(|| Vec::from_iter(own()))
                .iter()
                .for_each(check),
            (None, Pass::Last) => match in_loop.remove(&number) {
                Some(steps) => steps.iter().for_each(check),
                None => own().for_each(|step| check(&step)),
            },
        }
        has_rules &= indices.is_empty();
        if graph.returns_to_many(number) {
            *state = State::default();
        }
        false
    };
    graph.solve(|_| State::default(), visit)?;
    found.sort_by_key(|&(index, _)| index);
    if has_rules { Ok(found) } else { Err(lacking(graph)) }
}
