//! Buffer formats: `[BUF_FMT_32_FLOAT]` or `[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]`.

use gpuisa_tables::symbols::Symbols;

use super::names::{self, bounded, refuse};
use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

const DATA_FORMATS: u32 = 16;
const LAST_FORMAT: u32 = 127;
const DEFAULT_DATA: u32 = 1;
const DEFAULT_NUMBER: u32 = 0;

fn is_unified(symbols: &Symbols) -> bool {
    !symbols.unified_formats.entries.is_empty()
}

pub(super) fn print(symbols: &Symbols, bits: u32, out: &mut Writer) {
    if is_unified(symbols) {
        let named = symbols.unified_formats.entry(bits).is_some();
        names::print(symbols.unified_formats, bits, out.text(if named { "[" } else { "" }));
        out.text(if named { "]" } else { "" });
        return;
    }
    let (data, number) = (bits % DATA_FORMATS, bits / DATA_FORMATS);
    out.byte(b'[');
    if data != DEFAULT_DATA || number == DEFAULT_NUMBER {
        names::print(symbols.data_formats, data, out);
        out.text(if number == DEFAULT_NUMBER { "" } else { "," });
    }
    if number != DEFAULT_NUMBER {
        names::print(symbols.number_formats, number, out);
    }
    out.byte(b']');
}

#[inline(never)]
pub(super) fn parse(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    if !cursor.eat(b'[') {
        return bounded(cursor, &"the format", 0, LAST_FORMAT);
    }
    let bits = match names::take(symbols.unified_formats, cursor)? {
        Some(bits) => bits,
        None => parse_parts(symbols, cursor)?,
    };
    cursor.expect(b']', "expected a closing square bracket").map(|()| bits)
}

/// Takes a data format, a number format, or both in either order.
fn parse_parts(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let start = cursor.position();
    let (mut data, mut number) = (None, None);
    loop {
        let before = match names::take(symbols.data_formats, cursor)? {
            Some(value) => data.replace(value),
            None => {
                let expected = "expected a format of this target, such as BUF_DATA_FORMAT_32";
                number.replace(names::expect(symbols.number_formats, cursor, expected)?)
            }
        };
        if before.is_some() {
            return Err(refuse(
                cursor,
                start,
                "give one data format and one number format at most",
            ));
        }
        if !cursor.eat(b',') {
            break;
        }
    }
    combine(symbols, data.unwrap_or(DEFAULT_DATA), number.unwrap_or(DEFAULT_NUMBER)).ok_or_else(
        || refuse(cursor, start, "this target has no such pair of data and number format"),
    )
}

/// A unified format's name is those of its two parts, joined. The invalid format is 0 in both schemes.
fn combine(symbols: &Symbols, data: u32, number: u32) -> Option<u32> {
    let split = data + number * DATA_FORMATS;
    if !is_unified(symbols) || split == 0 {
        return Some(split);
    }
    let (data, number) = (symbols.data_formats.entry(data)?, symbols.number_formats.entry(number)?);
    let unified = symbols.unified_formats.entries.iter().find(|entry| {
        let rest = entry.name.strip_prefix(data.name).and_then(|rest| rest.strip_prefix("_"));
        rest == Some(number.name)
    });
    unified.map(|entry| entry.first.into())
}
