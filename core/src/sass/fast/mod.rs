//! The fast build's verbs. Each gives just what the compact build would, or nothing.

mod build;
mod codec;
#[cfg(feature = "text")]
mod print;

#[cfg(feature = "text")]
pub(crate) use print::print;
pub(crate) use {build::build, codec::decode, codec::encode, codec::scan};
pub use {build::write, codec::flow, codec::read};
