//! Opens, lists and edits whole GPU programs.

#![forbid(unsafe_code)]

mod error;
pub mod model;
pub mod object;
pub mod rewrite;
pub mod source;

pub use error::{Diagnostic, Error, ErrorKind, Result};
