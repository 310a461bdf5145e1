//! The shape of the SASS tables.

/// One SASS instruction set.
pub struct Isa {}

include!(concat!(env!("OUT_DIR"), "/sass.rs"));
