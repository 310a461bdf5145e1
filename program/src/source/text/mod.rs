//! Text as people save, type and paste it.

mod comments;
mod pasted;
mod source;
mod span;

pub use comments::blank_blocks;
pub(crate) use pasted::behind_debugger_address;
pub use source::Source;
pub use span::Span;
pub(crate) use span::blanked;
