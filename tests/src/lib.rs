//! What the tests, the conformance command and the benchmark share.

pub mod command;
pub mod corpus;
pub mod dialect;
pub mod entropy;
pub mod llvm;
pub mod table;
