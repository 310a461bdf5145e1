//! Takes AMD's tracker along every path through a graph.

use gpuisa::hazard::amd::Tracker;

use crate::Result;
use crate::error::error;
use crate::flow::{Entry, Exit, Graph, Join, Pass};

impl Join for Tracker {
    fn join(&mut self, other: &Self) -> bool {
        self.join(other)
    }
}

/// A function, and what is known of its waves.
pub struct Paths<'a> {
    pub graph: Graph<'a>,
    /// How many VGPRs they have, if it is a kernel.
    pub vgprs: Option<u16>,
}

impl Paths<'_> {
    /// Has `visit` take the tracker past the instruction with each index, and tell whether it has changed the code.
    pub fn follow(
        &self,
        is_mending: bool,
        mut visit: impl FnMut(&mut Tracker, usize, Pass) -> bool,
    ) -> Result<()> {
        let (graph, idle) = (&self.graph, self.tracker(is_mending)?);
        let start = |entry| {
            let mut tracker = idle.clone();
            match entry {
                Entry::Function if graph.function().name.is_some() => tracker.enter_function(),
                Entry::Unknown if is_mending => tracker.enter_function(),
                _ => {}
            }
            tracker
        };
        let visit = |block: usize, tracker: &mut Tracker, pass| {
            let (code, exit) = (&graph.blocks()[block].code, graph.blocks()[block].exit);
            let is_followed = matches!(exit, Exit::Branch | Exit::Call | Exit::Resume);
            let has_changed = code.clone().fold(false, |has_changed, index| {
                tracker.set_followed(is_followed && index + 1 == code.end);
                visit(tracker, index, pass) | has_changed
            });
            if !is_mending && graph.returns_to_many(block) {
                tracker.clone_from(&idle);
            }
            has_changed
        };
        graph.solve(start, visit).map(drop)
    }

    fn tracker(&self, is_mending: bool) -> Result<Tracker> {
        let target = self.graph.function().target();
        let mut tracker = Tracker::new(target)
            .ok_or_else(|| error!(Unsupported, "there are no hazard rules for {target}"))?;
        if is_mending {
            tracker.start_mending();
        }
        tracker.foresee(self.graph.code().iter().map(|it| it.instruction.opcode()), self.vgprs);
        Ok(tracker)
    }
}
