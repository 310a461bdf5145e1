//! AMD's code objects.

mod chip;
pub(crate) mod descriptors;
pub(crate) mod directives;
mod entries;
mod hsa;
pub(crate) mod kernel_code;
pub(crate) mod kernels;
pub(crate) mod launch;
pub(crate) mod metadata;
pub(crate) mod needs;
mod notes;
pub(crate) mod occupancy;
mod references;
mod relocations;
mod shaders;
pub(crate) mod sums;
pub(crate) mod write;
mod yaml;

pub use chip::{OS_HSA, chip, chip_name, version};
pub use entries::{entries, launches};
pub use references::Lifter;
pub use relocations::RelocationKind;
