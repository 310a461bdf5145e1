//! Basic blocks, and which registers are live.

mod block;
mod change;
mod code;
mod dot;
mod effects;
mod graph;
mod graphs;
mod jumps;
mod live;
mod registers;
mod solve;
mod subroutines;

pub use block::{Block, Entry, Exit};
pub(crate) use change::Change;
pub use code::{Code, Located};
pub use graph::Graph;
pub use graphs::Graphs;
pub use live::Live;
pub use registers::Registers;
pub use solve::{Join, Pass};
