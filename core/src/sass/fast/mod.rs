//! The fast build's verbs. Each gives just what the compact build would, or nothing.

mod build;
mod codec;
#[cfg(feature = "text")]
mod print;

pub(crate) use build::build;
pub(crate) use codec::{decode_into, encode, flow, scan};
#[cfg(feature = "text")]
pub(crate) use print::print;
