//! What the fast tables of both vendors share.

mod layouts;
mod pool;
mod texts;

pub use layouts::Layouts;
pub use pool::{Pool, Statics, array};
pub use texts::{Texts, chunks, padded};

use crate::emit::list;
use crate::targets::Targets;

/// The static that finds a target's `Index`: by its chip's number, plus 256 if it asks for wave64.
/// `name` gives that of an instruction set, if the vendor has it and it is built in.
pub fn indexes(targets: &Targets, name: impl Fn(usize, bool) -> Option<String>) -> String {
    let count = 256 + targets.chips.len();
    let all = (0..count).map(|at| name(targets.chips.get(at % 256)?.isa, at >= 256));
    let all = list(all.map(|name| name.map_or("None".to_owned(), |name| format!("Some(&{name})"))));
    format!("pub static INDEXES: [Option<&Index>; {count}] = {all};\n")
}
