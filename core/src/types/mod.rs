//! Plain data, and what can be done with it without a vendor's tables.

pub(crate) mod amd;
pub(crate) mod argument;
pub(crate) mod axis;
pub(crate) mod builder;
pub(crate) mod change;
pub(crate) mod error;
pub(crate) mod float;
pub(crate) mod flow;
pub(crate) mod form;
pub mod inspect;
pub(crate) mod instruction;
pub(crate) mod label;
pub(crate) mod mnemonic;
pub(crate) mod numbers;
pub(crate) mod operand;
pub(crate) mod register;
pub(crate) mod sass;
pub(crate) mod target;
mod target_choice;
#[cfg(feature = "text")]
pub mod text;
pub(crate) mod writer;
