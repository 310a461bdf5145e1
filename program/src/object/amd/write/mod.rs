//! From a unit to a code object: a relocatable one, or one that the runtime loads.

mod cuts;
mod declared;
mod dynamic;
mod fixups;
mod header;
mod link;
mod merge;
mod reach;
mod relocatable;
mod segments;
mod soundness;
mod symbols;

pub use declared::{ENTRY_ALIGNMENT, completed, plain_descriptor};
pub use link::loadable;
pub use relocatable::relocatable;
pub use symbols::is_edge;
