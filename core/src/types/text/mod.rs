//! Instructions as text, in the caller's buffers.

pub(crate) mod cursor;
mod decimal;
mod evaluate;
pub(crate) mod expression;
pub(crate) mod float;
pub(crate) mod notes;
mod parser;
mod printer;

pub use evaluate::evaluate;
pub use parser::{ListingVersion, Parsed, Parser, Symbol, Symbols, Warning};
pub use printer::{Printer, Style};
