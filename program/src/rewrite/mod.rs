//! Adds, replaces and removes instructions, and keeps all else in the file true.
//!
//! Edits become *passages*: runs of old code with their new lines. Those make a *draft* of each section,
//! which layout spaces out. Then every reference and table follows, or the whole is refused.

mod amd;
mod built;
mod cubin;
mod draft;
mod dwarf;
mod edits;
mod finish;
mod follow;
mod hazards;
mod layout;
mod passage;
mod relocations;
mod report;
mod rewriter;
mod tables;

pub use edits::Code;
pub use hazards::OnHazards;
pub use report::{Change, Rewritten};
pub use rewriter::Rewriter;
