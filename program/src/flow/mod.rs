//! Basic blocks, and which registers are live.

mod block;
mod graph;
mod graphs;
mod jumps;
mod solve;
mod subroutines;

pub use block::{Block, Entry, Exit, Located};
pub use graph::Graph;
pub use graphs::Graphs;
pub use solve::{Join, Pass};
