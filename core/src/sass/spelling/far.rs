//! An address whose offset needs more than 32 bits: `[UR4+0x400052c1ba8f]`. It is two operands, the
//! address without an offset and then the offset as an integer.

use gpuisa_tables::sass::{Isa, style};

use super::super::{URZ, at, form};
use super::register;
use crate::types::text::cursor::Cursor;
use crate::types::text::expression;
use crate::types::writer::Writer;
use crate::{Argument, Error, Opcode, Register};

/// Whether the address of this opcode is such a one.
pub(crate) fn is_taken_by(isa: &'static Isa, opcode: Opcode) -> bool {
    let mut slots = form::rows_of(isa, opcode).take(1).flat_map(|(_, row)| row.slots());
    slots.any(|slot| slot.has(style::FAR_OFFSET))
}

pub(crate) fn print(base: Register, offset: i64, out: &mut Writer) {
    out.byte(b'[');
    if base != URZ || offset == 0 {
        register::print(base, out);
    }
    if offset != 0 {
        out.text(if base == URZ { "" } else { "+" }).signed_hex(offset);
    }
    out.byte(b']');
}

pub(crate) fn take(cursor: &mut Cursor) -> Result<[Argument; 2], Error> {
    cursor.eat(b'[');
    let base = register::take(cursor);
    let has_offset = base.is_none() || cursor.eat(b'+') || cursor.peek() == b'-';
    let offset = if has_offset { expression::constant(cursor)? } else { 0 };
    cursor.expect(b']', "expected a closing square bracket")?;
    Ok([at(base.unwrap_or(URZ)).into(), offset.into()])
}
