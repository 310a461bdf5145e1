//! Files that hold code objects and cubins, in any nesting.

mod archive;
mod bundle;
mod choice;
mod compressed_bundle;
mod fat_binary;
mod format;
mod host;
mod identify;
mod member;
mod offload_binary;
mod packing;
mod run;
mod walk;

pub use choice::Choice;
pub use identify::{ensure_may_be_code, is_container};
pub use member::{Content, Member};
pub use walk::{replace, visit};
