//! The fast build's verbs. Each gives just what the compact build would, or nothing.

#![allow(dead_code, reason = "a build without AMD has no layouts")]

mod build;
mod decode;
mod encode;
#[cfg(feature = "text")]
mod print;
#[cfg(feature = "hazard")]
mod simple;

pub use super::form::flow;
#[cfg(feature = "text")]
pub(super) use build::choose;
pub(crate) use build::{build, build_in};
#[cfg(feature = "text")]
pub(crate) use print::print;
#[cfg(feature = "hazard")]
pub(crate) use simple::{Simple, build_simple};
pub(crate) use {decode::decode, decode::scan, encode::encode};
pub use {decode::identify, encode::write};
