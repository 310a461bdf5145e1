//! The part of the spec that belongs to neither vendor.

use crate::numbers::Numbers;
use crate::source::{Result, Sources};
use crate::targets::Targets;

/// What the specs of both vendors refer to.
pub struct Shared {
    /// The text of every spec file.
    pub sources: Sources,
    /// The append-only lists.
    pub numbers: Numbers,
    /// The chips and their instruction sets.
    pub targets: Targets,
}

impl Shared {
    /// Parses the vendor-neutral part of `sources`.
    pub fn parse(sources: Sources) -> Result<Self> {
        let numbers = Numbers::parse(&sources)?;
        let targets = Targets::parse(&sources)?;
        Ok(Self { sources, numbers, targets })
    }
}
