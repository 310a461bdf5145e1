//! What the tests, the conformance command and the benchmark share.

pub mod chips;
pub mod command;
pub mod corpus;
pub mod dialect;
pub mod entropy;
pub mod llvm;
pub mod table;

/// Runs the manual's Rust examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
#[doc = include_str!("../../docs/jit.md")]
#[doc = include_str!("../../docs/driver.md")]
#[doc = include_str!("../../docs/firmware.md")]
#[doc = include_str!("../../docs/hazards.md")]
struct Manual;
