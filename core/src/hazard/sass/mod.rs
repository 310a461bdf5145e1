//! SASS's barriers, stalls and `.reuse`.

#![allow(
    clippy::indexing_slicing,
    reason = "each index is a `bool`, a constant, an enum or a remainder"
)]

mod barriers;
mod reuse;
mod run;
mod stalls;
mod state;
mod step;
mod stream;

pub use state::State;
pub use step::{Sequel, Step};
pub use stream::{Tracker, no_ops};
