//! An instruction's fields, in words for people. `explain` and `doc` draw them.
//!
//! What a field's values mean is found by putting them there and asking the decoder, so it cannot differ
//! from what `dis` says.

mod choices;
mod example;
mod field;
mod words;

pub use choices::{Choice, choices, kinds};
pub use example::example;
pub use field::{Field, Run, fields, rows};
pub use words::{meaning, operand_name, operand_use, purpose, register_list};
