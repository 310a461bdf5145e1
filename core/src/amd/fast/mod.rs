//! The fast build's verbs. Each gives just what the compact build would, or nothing.

#![allow(dead_code, reason = "a build without AMD has no layouts")]

mod build;
mod decode;
mod encode;
#[cfg(feature = "text")]
mod print;

pub use super::form::flow;
#[cfg(feature = "hazard")]
pub(crate) use build::build_simple;
#[cfg(feature = "text")]
pub(super) use build::choose;
pub(crate) use build::{build, build_in};
#[cfg(feature = "text")]
pub(crate) use print::print;
pub(crate) use {decode::decode, decode::scan, encode::encode};
pub use {decode::identify, encode::write};
