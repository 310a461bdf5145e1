//! An instruction's fields, in words for people. `explain` and `doc` draw them.
//!
//! What a field's values mean is found by putting them there and asking the decoder, so it cannot differ
//! from what `dis` says.

mod choices;
mod described;
mod example;
mod field;
mod words;

pub use choices::{Choice, choices, kinds};
pub use described::{block, edition, isa, one_chip_each};
pub use example::{example, is_reserved};
pub use field::{Field, Run, fields, rows};
pub use words::{access, meaning, operand_name, operand_use, purpose, register_list};
