//! NVIDIA's cubins.

mod arguments;
mod chip;
mod entries;
mod kernels;
pub mod needs;
pub mod records;
mod references;
pub mod registers;
mod relocation;
mod returns;
mod write;

pub use arguments::Arguments;
pub use chip::{chip, chip_name, facts, is_old_abi, sm_number, without_mercury};
pub use entries::entries;
pub use kernels::kernels;
pub use references::references;
pub use relocation::relocation_field;
pub use returns::{LENGTH, general_register};
pub use write::{CODE_ALIGNMENT, write};
