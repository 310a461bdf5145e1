//! AMD's wait counts, wait states and errata.

mod answers;
mod cases;
mod cures;
mod debt;
mod debts;
mod lack;
mod leads;
mod mending;
mod parts;
mod setting;
#[cfg(feature = "fast")]
mod simple;
mod state;
mod stream;
mod study;
mod subject;
mod tracker;
mod uses;

pub use cures::Cures;
pub use tracker::Tracker;
pub(crate) use {mending::Consumer, mending::Piece, stream::Waits, subject::Subject};
