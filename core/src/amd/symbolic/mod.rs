//! AMD's symbolic immediates: fields that text spells with names, such as `hwreg(HW_REG_MODE)`.

pub(super) mod portable;
#[cfg(feature = "text")]
mod text;
mod valid;
pub(crate) mod wait;

#[cfg(feature = "text")]
pub(crate) use text::counters::{parse_waits, print_waits};
#[cfg(feature = "text")]
pub(crate) use text::{hint, parse, print, starts_dpp16, with_target};
pub(crate) use valid::is_valid;
