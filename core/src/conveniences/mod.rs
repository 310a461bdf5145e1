//! What is built on the verbs, and is public as a part of `amd`.

pub mod hints;
pub mod kernel;
mod waits;
