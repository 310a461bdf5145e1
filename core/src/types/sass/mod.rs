//! SASS's plain data.

pub(crate) mod address;
mod constant;
mod control;
mod names;
mod register;

pub use address::{Address, Space, at};
pub use constant::{Constant, c, cx};
pub(crate) use control::NOT_SASS;
pub use control::{Control, Guard};
pub use names::{Keyword, Suffix, encoding, invalid, keyword, modifier, op, suffix, unnamed};
pub use register::{PT, RZ, UPT, URZ, p, r, up, ur};
