//! Text to code, and code to text: the assembler and the listing.

mod assembler;
mod assembly;
mod built;
mod control;
mod data;
mod directive;
mod header;
#[doc(hidden)]
pub mod hex;
mod instruction;
#[doc(hidden)]
pub mod limits;
mod listed;
mod listing;
mod macros;
mod no_ops;
mod passes;
mod patterns;
mod predefined;
mod reading;
mod recent;
mod reference;
mod sass_edit;
mod scheduling;
mod scope;
mod section_header;
mod sections;
mod setting;
mod start;
mod statement;
mod symbols;
mod targets;
pub mod text;
mod value;

pub use assembly::Assembly;
pub use built::Built;
pub(crate) use listed::Listed;
pub(crate) use listing::is_label;
pub use listing::{Listing, Undecoded};
pub use macros::Includer;
pub use passes::assemble;
pub(crate) use reading::shows_relocation;
pub(crate) use reference::{Link, Referent, Use};
pub(crate) use setting::Patching;
pub use setting::{Output, Setting};
pub use start::start_symbol;

// What is hidden serves the command's line-by-line modes, and can change in any release.
#[doc(hidden)]
pub use {
    assembly::{Chunk, Placed},
    predefined::parse_instruction,
    statement::{Statement, is_name},
    targets::target_named,
};
