//! What a program is made of, whatever file it came from.

mod code;
mod edited;
mod kernel;
mod module;
mod moves;
mod names;
mod reference;

pub(crate) use code::Entry;
pub use code::{Function, Item, Part};
pub(crate) use edited::{Added, Edited};
pub use kernel::{Argument, Kernel};
pub use module::{Format, Module, Relocation, Section, Symbol, SymbolKind};
pub(crate) use moves::{Moves, SectionMoves};
pub use names::{demangle, demangle_briefly};
pub(crate) use reference::{BitField, RelocationField};
pub use reference::{Branch, Half, Obstacle, Place, Point, Reference, References, Side};
