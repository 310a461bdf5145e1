//! The C ABI. `include/gpuisa.h` is made from these items and their comments, by `cargo header`.
//!
//! # Safety
//!
//! Every function has the contract that opens the header: a pointer is null or points to as many
//! items as its count says, and what a call writes does not overlap what it reads. All else is checked.

#![no_std]
#![allow(non_camel_case_types, clippy::missing_safety_doc)]
#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

// The header lists each module's items in this order.
mod status;

mod target;

mod operand;

mod control;

mod instruction;

mod build;

mod decode;

mod text;

mod inspect;

mod tracker;

mod assembler;

mod hazard;

mod patch;

mod kernel;

#[cfg(feature = "fast")]
mod fast;

#[doc(hidden)]
pub mod pointers;

pub use self::{assembler::*, build::*, control::*, decode::*, inspect::*, instruction::*};
pub use self::{hazard::*, tracker::*};
pub use self::{kernel::*, operand::*, patch::*, status::*, target::*, text::*};

/// Nothing calls it, as `tests/no-panic/prove` shows, and so the linker drops it.
#[cfg(all(feature = "standalone", panic = "abort"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

/// Nothing unwinds, but on these systems Rust's precompiled runtime names this, and only std has it.
#[cfg(all(feature = "standalone", panic = "abort", any(windows, target_vendor = "apple")))]
#[unsafe(no_mangle)]
fn rust_eh_personality() {}

/// Checks at build time that constants of the header have the library's numbers.
macro_rules! same_numbers {
    ($($constant:ident = $value:expr),* $(,)?) => {
        $(static_assertions::const_assert_eq!($constant as u32, $value as u32);)*
    };
}
use same_numbers;
