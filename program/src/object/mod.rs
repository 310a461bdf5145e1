//! Bytes to the model, and back: containers, AMD's code objects and cubins.

pub(crate) mod amd;
mod container;
pub(crate) mod cubin;
mod declare;
pub(crate) mod dwarf;
pub(crate) mod elf;
pub(crate) mod field;
mod open;
mod options;
mod parts;
mod references;
mod write;

pub use container::{Choice, Content, Member, is_container, replace, visit};
pub use dwarf::{Line, Lines};
pub use options::Options;
