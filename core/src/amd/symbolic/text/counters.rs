//! Lists of counters: `vmcnt(0) lgkmcnt(0)` and `depctr_sa_sdst(0)`.

use gpuisa_tables::symbols::{Field, Symbols};

use super::names::{bounded, call, close, immediate, refuse};
use crate::Error;
use crate::amd::WaitCounts;
use crate::types::text::cursor::{Cursor, after, spells};
use crate::types::text::expression;
use crate::types::writer::Writer;

/// Prints the counters that are waited for, or all of them if none is.
pub(crate) fn print_waits(symbols: &Symbols, counts: WaitCounts, out: &mut Writer) {
    let start = out.length();
    for (field, counter) in symbols.wait_counters.iter().zip(0..3) {
        match counts.count(counter) {
            Some(count) => print_counter(field, count.into(), start, out),
            None if counts == WaitCounts::NONE => print_counter(field, field.maximum(), start, out),
            None => {}
        }
    }
}

/// Takes the operand of `s_waitcnt`, and gives its bits.
#[inline(never)]
pub(crate) fn parse_waits(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    parse_list(symbols.wait_counters, cursor, |name, bits, cursor| {
        let found = symbols.wait_counters.iter().find_map(|field| {
            match after(field.name, name.as_bytes())? {
                [] => Some((field, false)),
                suffix => suffix.eq_ignore_ascii_case(b"_sat").then_some((field, true)),
            }
        });
        let Some((field, saturate)) = found else {
            return Ok(Err("expected vmcnt, expcnt or lgkmcnt"));
        };
        let count = match saturate {
            true => (expression::constant(cursor)? as u64).min(field.maximum().into()) as u32,
            false => bounded(cursor, &field.name, 0, field.maximum())?,
        };
        Ok(Ok(bits & !field.mask() | field.place(count)))
    })
}

pub(super) fn print_dependencies(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let (start, no_wait) = (out.length(), all_bits(symbols.dependency_counters));
    if bits & !no_wait != 0 {
        out.hex(bits.into());
        return;
    }
    for field in symbols.dependency_counters {
        if bits == no_wait || field.get(bits) != field.maximum() {
            print_counter(field, field.get(bits), start, out);
        }
    }
}

#[inline(never)]
pub(super) fn parse_dependencies(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let mut given = 0;
    parse_list(symbols.dependency_counters, cursor, |name, bits, cursor| {
        let Some(field) = symbols.dependency_counters.iter().find(|field| spells(name, field.name))
        else {
            return Ok(Err("expected a counter, such as depctr_sa_sdst"));
        };
        if given & field.mask() != 0 {
            return Ok(Err("this counter is given twice"));
        }
        given |= field.mask();
        let count = bounded(cursor, &field.name, 0, field.maximum())?;
        Ok(Ok(bits & !field.mask() | field.place(count)))
    })
}

fn all_bits(fields: &[Field]) -> u32 {
    fields.iter().fold(0, |bits, field| bits | field.mask())
}

fn print_counter(field: &Field, count: u32, list_start: usize, out: &mut Writer) {
    if out.length() != list_start {
        out.byte(b' ');
    }
    out.text(field.name).byte(b'(').decimal(count.into()).byte(b')');
}

/// The bits with one more counter set, or what is wrong with that counter's name.
type Updated = Result<u32, &'static str>;

/// Takes a number, or counters that blanks, `&` or `,` separate. `count` takes each one's value.
fn parse_list(
    fields: &[Field],
    cursor: &mut Cursor,
    mut count: impl FnMut(&str, u32, &mut Cursor) -> Result<Updated, Error>,
) -> Result<u32, Error> {
    let (mut bits, mut start) = (all_bits(fields), cursor.position());
    let Some(mut name) = call(cursor) else { return immediate(cursor) };
    loop {
        bits = count(name, bits, cursor)?.map_err(|message| refuse(cursor, start, message))?;
        close(cursor)?;
        let separated = cursor.eat(b'&') || cursor.eat(b',');
        start = cursor.position();
        name = match call(cursor) {
            Some(name) => name,
            None if separated => return Err(cursor.error("expected another counter")),
            None => return Ok(bits),
        };
    }
}
