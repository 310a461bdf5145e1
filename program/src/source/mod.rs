//! Text to code, and code to text: the assembler and the listing.

mod any_case;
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
mod statement;
mod symbols;
pub mod text;

pub use any_case::parse as parse_instruction;
pub(crate) use assembler::Patching;
pub use assembler::{Setting, assemble};
pub use assembly::{Assembly, Chunk, Placed};
pub use directive::target_named;
pub(crate) use listed::Listed;
pub(crate) use listing::is_label;
pub use listing::{Listing, Undecoded};
pub(crate) use reading::shows_relocation;
pub(crate) use reference::{Link, Use};
pub(crate) use scope::Referent;
pub use statement::{Statement, is_name};
