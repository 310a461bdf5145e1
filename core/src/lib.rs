//! Decodes, encodes, prints and parses AMD and NVIDIA GPU instructions, exactly, with no heap, no
//! panics and no global state. The crate `gpuisa-program` has whole kernels and files.
//!
//! ```
//! use gpuisa::amd::{op::V_ADD_F32, s, v};
//! use gpuisa::{Target, text::Parser};
//!
//! let add = gpuisa::build(Target::GFX1100, V_ADD_F32, (v(0), s(2), v(0)))?;
//! let mut code = [0; 16];
//! let length = add.encode(&mut code)?;
//! assert_eq!(gpuisa::decode(Target::GFX1100, &code[..length])?.to_string(), "v_add_f32_e32 v0, s2, v0");
//!
//! let load = Parser::new(Target::SM_90).parse("LDG.E.64 R4, desc[UR4][R2.64]")?.instruction;
//! assert_eq!(load.writes().next(), Some(gpuisa::sass::r(4).span(2)));
//! # Ok::<(), gpuisa::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Name a chip | [`Target`] |
//! | Read code | [`decode`], [`instructions`], and [`scan`] for the length and flow alone |
//! | Make one instruction | [`build`], [`Builder`], [`Instruction::encode`] |
//! | Write a stream of them, with labels | [`Assembler`] |
//! | Name opcodes, modifiers and registers | [`amd`], [`sass`] |
//! | Print and parse | [`text::Printer`], [`text::Parser`] |
//! | Ask what an instruction reads and writes, and what its bits mean | [`Instruction::registers`], [`inspect`] |
//! | Change code in place | [`patch::Patcher`] |
//! | Have waits placed, or find those that are missing | [`hazard`] |
//! | Tell a user what is wrong, and where | [`Error`] |
//!
//! Decoding and encoding undo each other, bit for bit. Building and parsing check the rules of the chip, and
//! decoding does not, because a debugger must show what is there.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `gfx6` to `gfx12_5`, `sm_75` to `sm_121` | on | That family's tables. `sass` and `all-families` stand for several. |
//! | `text` | on | Printing, parsing, and whole sentences in errors |
//! | `fast` | on | Wide tables that give the same answers sooner. Firmware leaves them out. |
//! | `hazard` | on | The module [`hazard`], and an [`Assembler`] that places waits |
//! | `arbitrary`, `defmt` | off | Valid instructions for fuzzers; logging on a microcontroller |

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
