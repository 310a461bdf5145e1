//! What a program is made of, whatever file it came from.

mod code;
mod demangling;
mod edited;
mod kernel;
mod module;
mod moves;
mod names;
mod reference;
pub mod spell;
pub(crate) mod unit;
mod words;

pub(crate) use code::{Entry, Step, scanned};
pub use code::{Function, Item, Part};
pub use demangling::demangle;
pub(crate) use edited::{Added, Edited};
pub use kernel::{Argument, Kernel};
pub use module::{Format, Module, Relocation, Section, Symbol, SymbolKind};
pub(crate) use moves::{Gap, Moves, PassageMoves, SectionMoves, Stop};
pub(crate) use names::{Named, Names};
pub(crate) use reference::{BitField, RelocationField};
pub use reference::{Half, Obstacle, Place, Point, Reference, References, Side};
pub use unit::{Declaration, Parameter, Unit};
pub use words::Words;
