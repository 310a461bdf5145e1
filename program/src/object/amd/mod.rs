//! AMD's code objects.

mod chip;
mod entries;

pub use chip::chip;
pub use entries::entries;
