//! SASS's control bits over a flow graph: what they lack, and what they must be.

mod mend;
mod steps;

pub(crate) use mend::{mend, replace_defaults};
pub(crate) use steps::check;
