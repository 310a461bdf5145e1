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
pub mod inspect;
pub mod patch;
pub mod sass;
#[cfg(feature = "text")]
pub mod text;

mod argument;
mod assembler;
mod build;
mod decode;
mod error;
mod float;
mod form;
#[cfg(feature = "arbitrary")]
mod generate;
mod instruction;
#[cfg(feature = "defmt")]
mod logging;
mod mnemonic;
mod numbers;
mod operand;
mod output;
mod register;
mod target;
mod writer;

pub use argument::{Argument, Arguments};
pub use assembler::{Assembler, Label, LabelSlot};
pub use build::{Builder, build};
pub use decode::{Flow, Instructions, Scan, decode, instructions, scan};
pub use error::{Error, ErrorKind};
pub use form::Form;
pub use instruction::Instruction;
pub use mnemonic::Mnemonic;
pub use numbers::{Encoding, Modifier, Opcode};
pub use operand::{Operand, OperandFlags, Value};
pub use register::{Register, RegisterFile};
pub use target::{Target, Vendor, WaveSize};

static_assertions::const_assert!(size_of::<Instruction>() <= 64 + 8 * instruction::MAX_OPERANDS);
static_assertions::const_assert!(size_of::<Operand>() <= 8);
static_assertions::assert_impl_all!(Instruction: Copy, Eq, core::hash::Hash, Send, Sync);
static_assertions::assert_impl_all!(Error: Copy, Eq, Send, Sync, core::error::Error);
static_assertions::assert_impl_all!(Target: Copy, Eq, core::hash::Hash, Send, Sync);
