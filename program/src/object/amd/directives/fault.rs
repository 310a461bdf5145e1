//! What is wrong with a block of directives.

use std::fmt::Display;

#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    /// The index of the field, or the line of YAML counted from 0. `None` blames the whole block.
    pub at: Option<usize>,
    pub message: String,
}

impl Fault {
    pub(super) fn new(at: impl Into<Option<usize>>, message: impl Display) -> Self {
        Self { at: at.into(), message: message.to_string() }
    }
}
