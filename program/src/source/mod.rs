//! Text to code, and code to text: the assembler and the listing.

mod assembler;
mod assembly;
mod control;
mod data;
mod directive;
mod header;
pub mod hex;
mod instruction;
pub mod limits;
mod listed;
mod listing;
mod no_ops;
mod predefined;
mod reading;
mod recent;
mod reference;
mod sass_edit;
mod scope;
mod sections;
mod start;
mod statement;
mod symbols;
pub mod text;

pub(crate) use assembler::Patching;
pub use assembler::{Setting, assemble};
pub use assembly::{Assembly, Chunk, Placed};
pub use directive::target_named;
pub(crate) use listed::Listed;
pub(crate) use listing::is_label;
pub use listing::{Listing, Undecoded};
pub use predefined::parse_instruction;
pub(crate) use reading::shows_relocation;
pub(crate) use reference::{Link, Use};
pub(crate) use scope::Referent;
pub use start::start_symbol;
pub use statement::{Statement, is_name};
