//! AMD's wait counts, wait states and errata.

mod answers;
mod cases;
mod cures;
mod debts;
mod lack;
mod parts;
mod setting;
mod state;
mod subject;
mod tracker;
mod uses;

pub use cures::Cures;
pub(crate) use tracker::Piece;
pub use tracker::Tracker;
pub(crate) use {lack::Lack, subject::Subject};
