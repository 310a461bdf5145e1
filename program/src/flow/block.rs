//! What a flow graph is made of.

use std::ops::Range;

/// Instructions that run one after the other. A call of another function does not end a block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// Their indices in [`Graph::code`](super::Graph::code). There is at least one.
    pub code: Range<usize>,
    /// How execution comes to it other than from its predecessors, if it does.
    pub entry: Option<Entry>,
    /// Where execution can go beside the next block. Under a condition, that one is a successor too.
    pub exit: Exit,
    /// Whether any path from an entry leads to it. Padding is never reached.
    pub is_reached: bool,
}

/// How execution comes into a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// By a launch.
    Kernel,
    /// By a call.
    Function,
    /// By a branch from another function, or by one whose target is not known.
    Unknown,
}

/// How a block ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It runs on into the next.
    Next,
    /// It branches to its successors: directly, by a long branch, or through a jump table.
    Branch,
    /// It calls a subroutine of the same graph, which is its first successor.
    Call,
    /// It returns from such a subroutine. The blocks behind the calls are its successors.
    Resume,
    /// It returns to a caller outside the graph. It has successors if it also ends a subroutine.
    Return,
    /// The program ends.
    End,
    /// It goes to code outside the graph: by a tail call, by a branch, or by running past the end.
    Outside,
    /// It goes to an address that is not known, which may be any.
    Unknown,
    /// It runs into bytes that do not decode, and that may do anything.
    Undecoded,
}

impl Exit {
    /// Whether code that the graph does not show can run next.
    pub fn leaves(self) -> bool {
        matches!(self, Self::Return | Self::Outside | Self::Unknown | Self::Undecoded)
    }
}
