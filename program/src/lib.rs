//! Opens, lists and edits whole GPU programs: AMD's code objects and NVIDIA's cubins, in the files that
//! applications ship. It takes and gives bytes, and prints nothing. [`gpuisa`] has the single instructions.
//!
//! ```
//! use gpuisa_program::{model::Module, object::Options, rewrite::Rewriter};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco");
//! let file = std::fs::read(path)?;
//! let module = Module::read(&file, Options::default())?;
//! let mut rewriter = Rewriter::new(&module)?;
//! rewriter.insert_before(rewriter.place("saxpy+0x84")?, "v_mov_b32 v40, 0")?;
//! let new_file = rewriter.finish()?.bytes;
//!
//! let kernel = &Module::read(&new_file, Options::default())?.kernels()?[0];
//! assert_eq!((kernel.code_size, kernel.registers), (140, 41));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Find the code objects in a library, a bundle or a fat binary, and put one back | [`object::visit`], [`object::replace`] |
//! | Go through functions, instructions, symbols and references | [`model::Module`] |
//! | Turn code into text, and text into code | [`source::Listing`], [`source::assemble`] |
//! | Follow branches, and find free registers | [`flow::Graph`] |
//! | Make a loadable file from a JIT's code | [`model::Unit`] |
//! | Find missing waits | [`model::Module::hazards`] |
//! | Add, change and remove instructions | [`rewrite::Rewriter`] |

#![forbid(unsafe_code)]

mod error;
pub mod flow;
pub mod hazards;
pub mod model;
pub mod object;
pub mod rewrite;
mod schedule;
pub mod source;

pub use error::{Diagnostic, Error, ErrorKind, Origin, Position, Result};
