//! Takes `core`'s state along every path through SASS.

use std::borrow::Borrow;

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
    let mut step = Step::new(&graph.code().at(index).instruction)?;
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
    findings(graph, |block, index| step(graph, block, index), &[])
}

/// The same with other control bits, and the cycles of no-ops behind each instruction.
pub(super) fn findings<S: Borrow<Step>>(
    graph: &Graph,
    step: impl Fn(&Block, usize) -> Option<S>,
    padding: &[u8],
) -> Result<Vec<(usize, Hazard)>> {
    let (mut found, mut has_rules) = (Vec::new(), true);
    let visit = |block: usize, state: &mut State, pass| {
        for index in graph.blocks()[block].code.clone() {
            let mut report = |hazard| found.extend((pass == Pass::Last).then_some((index, hazard)));
            match step(&graph.blocks()[block], index) {
                Some(step) => state.check(step.borrow(), index as u32, &mut report),
                None => has_rules = false,
            }
            state.pass(padding.get(index).copied().unwrap_or(0));
        }
        // What one caller of a subroutine has in flight must not come back to another.
        if graph.blocks()[block].exit == Exit::Resume && graph.successors(block).len() > 1 {
            *state = State::default();
        }
        false
    };
    graph.solve(|_| State::default(), visit)?;
    found.sort_by_key(|&(index, _)| index);
    if has_rules { Ok(found) } else { Err(lacking(graph)) }
}
