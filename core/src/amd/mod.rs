//! AMD's GCN, RDNA and CDNA: opcodes, modifiers, registers, and what only they have.
//!
//! ```
//! use gpuisa::amd::{modifier::*, op::*, s, v, Off};
//! use gpuisa::{Builder, Target, build};
//!
//! let add = build(Target::GFX1100, V_ADD_F32, (v(0), s(2), -v(1).abs()))?;
//! assert_eq!(add.to_string(), "v_add_f32_e64 v0, s2, -|v1|");
//!
//! let load = Builder::new(Target::GFX1100, GLOBAL_LOAD_B32)
//!     .modifiers(&[(OFFSET, -16), (GLC, 1)])
//!     .build((v(0), v(2).span(2), Off))?;
//! assert_eq!(load.to_string(), "global_load_b32 v0, v[2:3], off offset:-16 glc");
//! # Ok::<(), gpuisa::Error>(())
//! ```

pub(crate) mod build;
pub(crate) mod decode;
pub(crate) mod encode;
#[cfg(feature = "fast")]
pub(crate) mod fast;
pub(crate) mod form;
#[cfg(feature = "arbitrary")]
pub(crate) mod generate;
pub(crate) mod inspect;
#[cfg(feature = "text")]
pub(crate) mod parse;
pub(crate) mod patch;
#[cfg(feature = "text")]
pub(crate) mod print;
pub(crate) mod scan;
pub(crate) mod validate;

mod constant;
mod fault;
mod ignored;
mod later_rules;
pub(crate) mod modifiers;
pub(crate) mod operation;
mod registers;
pub(crate) mod symbolic;
pub(crate) mod width;

pub use crate::Value::Off;
pub use crate::conveniences::{hints, kernel};
pub use crate::types::amd::*;
pub use constant::{lit, literal_word, long_literal};
pub(crate) use registers::write_register;
pub use symbolic::portable::{Dependency, HardwareRegister, Message, Portable};
pub use symbolic::portable::{byte_offset, depctr, dependency, hw_reg, hwreg, msg, sendmsg};
