//! Takes `core`'s state along every path through SASS.

use gpuisa::hazard::Hazard;
use gpuisa::hazard::sass::{Sequel, State, Step};

use crate::Result;
use crate::error::error;
use crate::flow::{Exit, Graph, Join, Pass};

impl Join for State {
    fn join(&mut self, other: &Self) -> bool {
        self.join(other)
    }
}

/// One for each instruction, with what the graph knows of the code behind it.
pub(super) fn steps(graph: &Graph) -> Result<Vec<Step>> {
    let mut steps = Vec::with_capacity(graph.code().len());
    for located in graph.code() {
        let lacking = || {
            error!(Unsupported, "there are no hazard rules for {}", located.instruction.target())
        };
        steps.push(Step::new(&located.instruction).ok_or_else(lacking)?);
    }
    for block in graph.blocks() {
        let last = &mut steps[block.code.end - 1];
        last.sequel = match block.exit {
            Exit::Branch | Exit::Call | Exit::Resume => Sequel::Seen,
            // Only a function that any code may call has its results ready.
            _ if last.sequel != Sequel::Seen => last.sequel,
            exit if exit.leaves() => Sequel::Unknown,
            _ => Sequel::Seen,
        };
    }
    Ok(steps)
}

/// Each hazard, with the index of the instruction that comes too soon. Its producer is an index too.
pub(crate) fn check(graph: &Graph) -> Result<Vec<(usize, Hazard)>> {
    findings(graph, &steps(graph)?, &[])
}

/// The same with other control bits, and the cycles of no-ops behind each instruction.
pub(super) fn findings(
    graph: &Graph,
    steps: &[Step],
    padding: &[u8],
) -> Result<Vec<(usize, Hazard)>> {
    let mut found = Vec::new();
    let visit = |block: usize, state: &mut State, pass| {
        for index in graph.blocks()[block].code.clone() {
            let mut report = |hazard| found.extend((pass == Pass::Last).then_some((index, hazard)));
            state.check(&steps[index], index as u32, &mut report);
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
    Ok(found)
}
