//! A function with the instructions that an edit gives it.

use gpuisa::Instruction;

use super::code::Function;
use super::reference::Place;

/// What the resources and the records of a file need to know of an edit.
pub(crate) struct Edited<'a> {
    /// As it was.
    pub function: Function<'a>,
    /// Each instruction that is new or changed.
    pub added: Vec<Added>,
}

pub(crate) struct Added {
    pub instruction: Instruction,
    /// The old instruction that it stands at or beside, for a message.
    pub near: Place,
    /// Whether it is that instruction, with other operands or control bits. Records then follow it anyway.
    pub is_changed: bool,
    /// Where it is in its section's new code, from the section's start.
    pub offset: u64,
}
