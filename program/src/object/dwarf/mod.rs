//! Debug information, of both vendors.

mod lines;
mod sections;

pub use lines::{Line, Lines};
pub use sections::{DebugSections, Reader, line_programs};
