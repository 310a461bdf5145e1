//! The fast build's verbs. Each gives just what the compact build would, or nothing.

mod build;
mod decode;
mod encode;
#[cfg(feature = "text")]
mod print;

pub(crate) use build::build;
#[cfg(feature = "text")]
pub(super) use build::choose;
pub(crate) use decode::{decode_directly, decode_into, index, scan, scan_directly};
pub(crate) use encode::{encode, encode_directly, flow};
#[cfg(feature = "text")]
pub(crate) use print::print;
