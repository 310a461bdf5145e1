//! Missing waits, wait states, barriers and stalls, over a function's branches and loops.

mod amd;
mod check;
mod finding;
mod mend;
mod paths;
mod sass;
mod text;

pub(crate) use check::Checker;
pub use finding::{Finding, Site};
pub use text::locate;
