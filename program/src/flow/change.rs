//! What a mender changes in a graph.

use gpuisa::Instruction;

/// What becomes of one instruction.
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
