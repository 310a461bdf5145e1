//! The C ABI of `gpuisa-program`. `include/gpuisa/program.h` is made from these items and their comments,
//! by `cargo header`.
//!
//! # Safety
//!
//! Every function has the contract of [`gpuisa_ffi`]'s. A buffer or a module must be one that this
//! library gave, and that is not freed yet.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

// The header lists each module's items in this order.
mod status;

mod buffer;

mod make;

mod container;

mod module;

mod edit;

pub use self::{buffer::*, container::*, edit::*, make::*, module::*, status::*};
