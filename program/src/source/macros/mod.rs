//! The first step from text to code: macros, repetitions, conditionals and included files. It hands each
//! other statement on as it comes to it, since the next conditional may ask what that statement did.

mod arguments;
mod body;
mod conditions;
mod expander;
mod files;
mod statements;

pub use expander::expand;
pub use files::{File, Files, Includer};
pub use statements::Statements;
