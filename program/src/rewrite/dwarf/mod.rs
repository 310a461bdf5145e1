//! Makes debug information follow an edit. Only the numbers that change are written again, so that a
//! vendor's extensions stay as they are.

mod follow;
mod frames;
mod lines;
mod lists;
mod live_ranges;
mod plan;
mod units;

pub(crate) use follow::follow;
