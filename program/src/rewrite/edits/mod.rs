//! From what a caller asks for to passages.

mod code;
mod extent;
mod goals;
mod known;
pub mod listing;
mod matching;
mod spots;
mod ties;
mod written;

pub use code::Code;
pub use known::Known;
pub use spots::{Position, Spots};
