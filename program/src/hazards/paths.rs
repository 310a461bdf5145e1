//! Takes a tracker along every path through a graph.

use gpuisa::Instruction;
use gpuisa::hazard::{ByVendor, Start, Tracker};

use crate::Result;
use crate::error::error;
use crate::flow::{Entry, Exit, Graph, Join, Pass};

impl Join for Tracker {
    fn join(&mut self, other: &Self) -> bool {
        self.join(other)
    }
}

/// What a mender changes at one instruction.
pub(crate) struct Change {
    /// Its index in the graph.
    pub index: usize,
    /// What goes before it, where all that led to it then leads.
    pub before: Vec<Instruction>,
    /// Itself, with other control bits.
    pub instead: Option<Instruction>,
    /// What goes behind it.
    pub behind: Vec<Instruction>,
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
        let (graph, is_named) = (&self.graph, self.graph.function().name.is_some());
        let [idle, called] =
            [Start::Kernel, Start::Function].map(|start| self.tracker(start, is_mending));
        let (idle, called) = (idle?, called?);
        let start = |entry| match entry {
            Entry::Function if is_named => called.clone(),
            Entry::Unknown if is_mending => called.clone(),
            _ => idle.clone(),
        };
        let visit = |block: usize, tracker: &mut Tracker, pass| {
            let (has_many_callers, block) =
                (graph.successors(block).len() > 1, &graph.blocks()[block]);
            let is_followed = matches!(block.exit, Exit::Branch | Exit::Call | Exit::Resume);
            let has_changed = block.code.clone().fold(false, |has_changed, index| {
                if let ByVendor::Amd(tracker) = &mut tracker.vendor {
                    tracker.set_followed(is_followed && index + 1 == block.code.end)
                }
                visit(tracker, index, pass) | has_changed
            });
            // What one caller of a subroutine has in flight must not be reported behind another's call.
            if block.exit == Exit::Resume && has_many_callers && !is_mending {
                tracker.clone_from(&idle);
            }
            has_changed
        };
        graph.solve(start, visit).map(drop)
    }

    fn tracker(&self, start: Start, is_mending: bool) -> Result<Tracker> {
        let tracker = Tracker::new(self.graph.function().target(), start);
        let mut tracker = tracker.map_err(|why| error!(Unsupported, "{why}"))?;
        if let ByVendor::Amd(tracker) = &mut tracker.vendor {
            if is_mending {
                tracker.start_mending();
            }
            tracker.foresee(self.graph.code().iter().map(|it| it.instruction.opcode()), self.vgprs);
        }
        Ok(tracker)
    }
}
