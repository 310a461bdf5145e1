//! AMD's wait counts, wait states and errata.

mod answers;
mod cures;
mod debts;
mod setting;
mod state;
mod subject;
mod tracker;
mod uses;

pub use cures::Cures;
pub(crate) use setting::CLAUSE_LENGTHS;
pub(crate) use tracker::Piece;
pub use tracker::Tracker;
