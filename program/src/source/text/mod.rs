//! Text as people save, type and paste it.

mod comments;
mod line;
mod pasted;
mod source;
mod span;

pub(crate) use comments::blank_blocks;
pub(crate) use line::{Kept, Line};
pub(crate) use pasted::behind_debugger_address;
pub use source::{Source, is_text};
#[doc(hidden)]
pub use span::Span;
pub(crate) use span::blanked;
