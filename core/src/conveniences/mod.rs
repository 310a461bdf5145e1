//! What is built on the verbs, and is public as a part of `amd` or `sass`.

pub mod hints;
pub mod kernel;
pub mod sass_kernel;
mod waits;
