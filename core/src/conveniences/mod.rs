//! What is built on the verbs, and is public as a part of `amd`.

pub mod kernel;
mod waits;
