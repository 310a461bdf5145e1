//! Decodes, encodes, prints and parses AMD and NVIDIA GPU instructions, exactly, with no heap, no
//! panics and no global state.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[cfg(test)]
extern crate std;

pub mod amd;
#[cfg(feature = "hazard")]
pub mod hazard;
pub mod patch;
pub mod sass;

mod assembler;
mod conveniences;
mod types;
mod verbs;

pub use assembler::{Assembler, LabelSlot};
pub use types::argument::Argument;
pub use types::axis::Axis;
pub use types::builder::Builder;
pub use types::error::{Error, ErrorKind};
pub use types::flow::{Flow, Scan};
pub use types::form::Form;
pub use types::inspect;
pub use types::instruction::Instruction;
pub use types::label::Label;
pub use types::mnemonic::Mnemonic;
pub use types::numbers::{Encoding, Modifier, Opcode};
pub use types::operand::{Operand, OperandFlags, Value};
pub use types::register::{Register, RegisterFile};
pub use types::target::{Target, Vendor, WaveSize};
#[cfg(feature = "text")]
pub use types::text;
pub use verbs::arguments::Arguments;
pub use verbs::build::build;
pub use verbs::decode::{Instructions, decode, instructions, scan};
#[cfg(feature = "fast")]
#[doc(hidden)]
pub use verbs::fast;
