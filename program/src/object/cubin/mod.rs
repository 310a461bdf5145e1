//! NVIDIA's cubins.

mod chip;
mod entries;
mod relocation;

pub use chip::{chip, chip_name};
pub use entries::entries;
pub use relocation::relocation_field;
