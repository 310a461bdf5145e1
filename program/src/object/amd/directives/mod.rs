//! The bytes and numbers that AMD's directives and functions come to, as llvm-mc 22 has them.

mod descriptor;
mod fault;
mod functions;
mod kernel_code;
mod kernel_code_fields;
mod notes;
mod scalar;
mod schema;

pub use descriptor::descriptor;
pub use fault::Fault;
pub use functions::{FUNCTIONS, function};
pub use kernel_code::kernel_code;
pub use notes::{isa_note, metadata_note, packed_note, register_note};
