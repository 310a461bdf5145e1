//! What only AMD's code and files need after an edit.

mod bases;
mod branches;
mod demand;
pub mod headers;
mod hints;
mod padding;
pub mod preload;
mod registers;
pub mod resources;

pub use bases::bases;
pub use branches::{ERRATUM_DISTANCE, REACH, Shore, branch, reaches, shores};
pub use hints::mend_hints;
pub use padding::is_padding;
