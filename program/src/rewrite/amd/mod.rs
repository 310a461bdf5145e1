//! What an edit means for an AMD code object.

mod demand;
pub(super) mod headers;
mod needs;
mod occupancy;
mod registers;
pub(super) mod resources;
