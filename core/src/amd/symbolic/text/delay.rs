//! The operand of `s_delay_alu`: `instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)`.

use gpuisa_tables::symbols::{Field, Names, Symbols};

use super::names::{self, call, close, immediate, refuse};
use crate::Error;
use crate::types::text::cursor::{Cursor, spells};
use crate::types::writer::Writer;

/// Each field, the names of its values, and what llvm-mc prints for any other value.
fn parts(symbols: &Symbols) -> [(&'static Field, &'static Names, &'static str); 3] {
    const BAD_CAUSE: &str = "/* invalid instid value */";
    let [first, skip, second] = symbols.delay_fields;
    [
        (first, symbols.delay_causes, BAD_CAUSE),
        (skip, symbols.delay_skips, "/* invalid instskip value */"),
        (second, symbols.delay_causes, BAD_CAUSE),
    ]
}

pub(super) fn print(symbols: &Symbols, bits: u32, exact: bool, out: &mut Writer) {
    if exact && named_bits(symbols, bits) != bits {
        out.hex(bits.into());
        return;
    }
    let start = out.length();
    for (field, values, invalid) in parts(symbols) {
        let value = field.get(bits);
        if value != 0 {
            if out.length() != start {
                out.text(" | ");
            }
            let name = values.entry(value).map_or(invalid, |entry| entry.name);
            out.text(field.name).byte(b'(').text(name).byte(b')');
        }
    }
    if out.length() == start {
        out.byte(b'0');
    }
}

/// Those of `bits` that are in a field whose value has a name.
fn named_bits(symbols: &Symbols, bits: u32) -> u32 {
    parts(symbols).iter().fold(0, |named, (field, values, _)| {
        named | values.entry(field.get(bits)).map_or(0, |_| bits & field.mask())
    })
}

#[inline(never)]
pub(super) fn parse(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    const EXPECTED: &str = "expected instid0(), instskip() or instid1()";
    let (mut bits, mut start) = (0, cursor.position());
    let Some(mut name) = call(cursor) else { return immediate(cursor) };
    loop {
        let part = parts(symbols).into_iter().find(|(field, ..)| spells(name, field.name));
        let (field, values, _) = part.ok_or_else(|| refuse(cursor, start, EXPECTED))?;
        let expected = "expected a value, such as VALU_DEP_1 for an instid or NEXT for instskip";
        bits |= field.place(names::expect(values, cursor, expected)?);
        close(cursor)?;
        if !cursor.eat(b'|') {
            return Ok(bits);
        }
        start = cursor.position();
        name = call(cursor).ok_or_else(|| cursor.error(EXPECTED))?;
    }
}
