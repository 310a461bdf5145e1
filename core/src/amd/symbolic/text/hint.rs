//! gfx12's temporal hints: `TH_LOAD_NT`, `TH_STORE_WB`, `TH_ATOMIC_RETURN`. Their names depend on the scope.

use gpuisa_tables::symbols::Names;

use super::names::{self, bounded, refuse};
use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

const HINT_BITS: u32 = 3;
const LAST_HINT: u32 = (1 << HINT_BITS) - 1;
/// Above a hint, these mark the names that are only for the system scope, and only for the others.
const IN_SYSTEM: u32 = 8;
const NOT_IN_SYSTEM: u32 = 16;
const DEVICE_SCOPE: u32 = 2;
const SYSTEM_SCOPE: u32 = 3;
const RETURN: u32 = 1;
const CASCADE: u32 = 4;

/// What the printers take.
pub(crate) fn with_scope(hint: i32, scope: i32) -> i32 {
    hint | scope << HINT_BITS
}

pub(super) fn print(hints: &Names, bits: u32, out: &mut Writer) {
    let (hint, scope) = (bits & LAST_HINT, bits >> HINT_BITS);
    let marked = hint | if scope == SYSTEM_SCOPE { IN_SYSTEM } else { NOT_IN_SYSTEM };
    match [hint, marked].into_iter().find(|&value| hints.entry(value).is_some()) {
        Some(value) => names::print(hints, value, out),
        None => drop(out.hex(hint.into())),
    }
}

/// Only a scope beyond the shader engine can cascade, and llvm-mc then passes over the bit that returns.
pub(super) fn print_atomic(hints: &Names, bits: u32, exact: bool, out: &mut Writer) {
    match bits & LAST_HINT {
        hint @ CASCADE.. if bits >> HINT_BITS < DEVICE_SCOPE => {
            _ = out.text(if exact { "" } else { hints.prefix }).hex(hint.into())
        }
        CASCADE.. if !exact => print(hints, bits & !RETURN, out),
        _ => print(hints, bits, out),
    }
}

/// Takes a name or a number. [`settle`] makes a hint of what it gives.
pub(super) fn parse(hints: &'static Names, cursor: &mut Cursor) -> Result<u32, Error> {
    if cursor.peek().is_ascii_digit() {
        return bounded(cursor, &"a hint", 0, LAST_HINT);
    }
    let start = cursor.position();
    match cursor.word() {
        "TH_DEFAULT" => Ok(0),
        word => names::find(hints, word.as_bytes()).ok_or_else(|| {
            refuse(cursor, start, "expected a hint that starts with {}").with(&hints.prefix)
        }),
    }
}

/// The hint that [`parse`] has read, unless its name is not for this scope.
pub(crate) fn settle(parsed: i32, scope: i32) -> Option<i32> {
    let wrong = if scope as u32 == SYSTEM_SCOPE { NOT_IN_SYSTEM } else { IN_SYSTEM };
    (parsed as u32 & wrong == 0).then_some(parsed & LAST_HINT as i32)
}
