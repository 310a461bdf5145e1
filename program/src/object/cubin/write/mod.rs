//! Writes a cubin, as ptxas 13 does for a like kernel. `docs/cubins.md` tells how the two differ.

mod contents;
mod demands;
mod file;
mod kernel;
mod mbarriers;
mod parts;
mod unit;

pub use kernel::CODE_ALIGNMENT;
pub use unit::write;
