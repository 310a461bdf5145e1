//! Bits of a hardware register: `hwreg(HW_REG_MODE, 0, 4)` or `{id: 1, offset: 0, size: 4}`.

use gpuisa_tables::symbols::Symbols;

use super::names::{self, bounded, close, comma, refuse, unsigned_immediate};
use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

pub(super) fn print(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let [id, offset, size] = symbols.hwreg_fields;
    names::print(symbols.hardware_registers, id.get(bits), out.text("hwreg("));
    if offset.get(bits) != 0 || size.get(bits) != size.maximum() {
        out.text(", ").decimal(offset.get(bits).into());
        out.text(", ").decimal(i64::from(size.get(bits)) + 1);
    }
    out.byte(b')');
}

#[inline(never)]
pub(super) fn parse(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    if cursor.eat(b'{') {
        return parse_structure(symbols, cursor);
    }
    if !cursor.eat_word_then("hwreg", b'(') {
        return unsigned_immediate(cursor);
    }
    let [id, offset, size] = symbols.hwreg_fields;
    let is_older =
        names::find(symbols.older_hardware_registers, cursor.peek_word().as_bytes()).is_some();
    let registers =
        if is_older { symbols.older_hardware_registers } else { symbols.hardware_registers };
    let mut bits = id.place(match names::take(registers, cursor)? {
        Some(register) => register,
        None => bounded(cursor, &"a hardware register", 0, id.maximum())?,
    });
    if cursor.eat(b',') {
        bits |= offset.place(bounded(cursor, &offset.name, 0, offset.maximum())?);
        comma(cursor)?;
        bits |= size.place(bounded(cursor, &size.name, 1, size.maximum() + 1)? - 1);
    } else {
        bits |= size.mask();
    }
    close(cursor).map(|()| bits)
}

/// Takes what follows the opening brace.
fn parse_structure(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let [.., size] = symbols.hwreg_fields;
    let (mut bits, mut given) = (size.mask(), 0);
    while !cursor.eat(b'}') {
        if given != 0 {
            cursor.expect(b',', "expected a comma or a closing brace")?;
        }
        let start = cursor.position();
        let field =
            symbols.hwreg_fields.iter().find(|field| cursor.eat_word_then(field.name, b':'));
        let field = field.ok_or_else(|| cursor.error("expected `id:`, `offset:` or `size:`"))?;
        if given & field.mask() != 0 {
            return Err(refuse(cursor, start, "this field is given twice"));
        }
        given |= field.mask();
        let least = u32::from(field.mask() == size.mask());
        let value = bounded(cursor, &field.name, least as i32, field.maximum() + least)?;
        bits = bits & !field.mask() | field.place(value - least);
    }
    Ok(bits)
}
