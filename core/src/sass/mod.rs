//! NVIDIA's SASS: its opcodes, modifiers and registers, and what only its instructions have.
//!
//! ```
//! use gpuisa::sass::{Control, Guard, PT, c, modifier, op, p, r};
//! use gpuisa::{Builder, Target};
//!
//! let instruction = Builder::new(Target::SM_90, op::VIMNMX3)
//!     .modifiers(&[(modifier::U32, 1)])
//!     .guard(Guard::unless(p(1)))
//!     .control(Control::stalling(1).with_write_barrier(Some(2)))
//!     .build((r(0), r(1).reuse(), c(0, 0x160), r(3), !PT))?;
//! assert_eq!(
//!     format!("{instruction:#}"),
//!     "[B------:R-:W2:-:S01] @!P1 VIMNMX3.U32 R0, R1.reuse, c[0x0][0x160], R3, !PT ;"
//! );
//! # Ok::<(), gpuisa::Error>(())
//! ```

pub(crate) mod build;
mod codec;
pub(crate) mod coded;
pub(crate) mod decode;
pub(crate) mod encode;
#[cfg(feature = "fast")]
pub(crate) mod fast;
mod fault;
pub(crate) mod form;
#[cfg(feature = "arbitrary")]
pub(crate) mod generate;
pub(crate) mod inspect;
#[cfg(feature = "text")]
pub(crate) mod parse;
#[cfg(feature = "text")]
pub(crate) mod parse_edit;
pub(crate) mod patch;
#[cfg(feature = "text")]
pub(crate) mod print;
pub(crate) mod register;
pub(crate) mod scan;
pub(crate) mod schedule;
#[cfg(feature = "text")]
mod spelling;
pub(crate) mod validate;

pub use crate::conveniences::sass_kernel as kernel;
pub use crate::types::sass::*;
pub(crate) use form::LENGTH;
#[cfg(feature = "text")]
pub use spelling::annotations::split_annotations;
#[cfg(feature = "text")]
pub(crate) use spelling::register::print as print_register;
