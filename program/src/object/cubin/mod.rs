//! NVIDIA's cubins.

mod arguments;
mod chip;
mod entries;
mod kernels;
pub mod records;
mod references;
mod relocation;
mod returns;

pub use arguments::Arguments;
pub use chip::{chip, chip_name, is_old_abi};
pub use entries::entries;
pub use kernels::kernels;
pub use references::references;
pub use relocation::relocation_field;
pub use returns::{LENGTH, general_register};
