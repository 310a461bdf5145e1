//! AMD's plain data.

mod address_list;
mod inline_float;
mod names;
mod register;
mod wait;

pub use address_list::AddressList;
pub use inline_float::InlineFloat;
pub use names::{encoding, modifier, op};
pub use register::{EXEC, M0, NULL, SCC, VCC, a, s, ttmp, v};
pub use wait::{Counter, WaitCounts};
