//! Opens, lists and edits whole GPU programs.

#![forbid(unsafe_code)]

mod error;
pub mod model;
pub mod object;
mod rewrite;

pub use error::{Error, ErrorKind, Result};
