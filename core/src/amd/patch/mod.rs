//! AMD's part in patching.

mod delay;
mod fields;
mod filler;
mod site;
mod step;

pub(crate) use delay::{carried_hint, mend_hints};
pub(crate) use fields::{set_modifier, set_operand};
pub(crate) use filler::{jump, no_op};
pub(crate) use site::{CLAUSE_LENGTH, check_site};
