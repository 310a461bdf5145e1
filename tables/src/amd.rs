//! The shape of the AMD tables.

/// One AMD instruction set.
pub struct Isa {}

include!(concat!(env!("OUT_DIR"), "/amd.rs"));
