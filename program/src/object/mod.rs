//! Bytes to the model, and back: containers, AMD's code objects and cubins.

pub(crate) mod amd;
pub(crate) mod cubin;
pub(crate) mod elf;
mod open;
mod parts;

pub use open::Options;
