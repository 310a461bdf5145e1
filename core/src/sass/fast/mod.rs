//! The fast build's verbs. Each gives just what the compact build would, or nothing.

mod build;
mod codec;
#[cfg(feature = "text")]
mod print;

#[cfg(feature = "hazard")]
pub(crate) use build::build_straight;
#[cfg(feature = "text")]
pub(crate) use print::print;
pub use {build::write, codec::flow, codec::read};
pub(crate) use {
    build::{build, build_in},
    codec::decode,
    codec::encode,
    codec::scan,
};
