//! AMD's wait counts, wait states and errata.

mod answers;
mod cures;
mod debts;
mod setting;
mod state;
mod subject;
mod tracker;

pub use cures::Cures;
pub(crate) use tracker::Pending;
pub use tracker::Tracker;
