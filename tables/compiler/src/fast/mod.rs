//! What the fast tables of both vendors share.

mod pool;
mod texts;

pub use pool::{Pool, Statics};
pub use texts::Texts;

use crate::emit::list;
use crate::targets::Targets;

/// An operand in the layout that the core gives it.
pub const fn operand(tag: u8, count: u8, payload: u32) -> u64 {
    tag as u64 | (count as u64) << COUNT | (payload as u64) << PAYLOAD
}

/// The lowest bit of an operand's count, of its flags and of its payload.
pub const COUNT: u32 = 8;
pub const FLAGS: u32 = 16;
pub const PAYLOAD: u32 = 32;

/// The static that finds a target's `Index`: for each chip, in its default wave size and in wave64.
/// `name` gives that of an instruction set, if the vendor has it and it is built in.
pub fn indexes(targets: &Targets, name: impl Fn(usize, bool) -> Option<String>) -> String {
    let all = targets.chips.iter().flat_map(|chip| [false, true].map(|wide| name(chip.isa, wide)));
    let all = list(all.map(|name| name.map_or("None".to_owned(), |name| format!("Some(&{name})"))));
    let count = 2 * targets.chips.len();
    format!("pub static INDEXES: [Option<&Index>; {count}] = {all};\n")
}
