//! The short syntaxes: attributes, image dimensions, index modes and versions.

use gpuisa_tables::symbols::Symbols;

use super::super::valid::CHANNEL_BITS;
use super::names::{self, bounded, close, immediate, refuse};
use crate::Error;
use crate::types::text::Symbol;
use crate::types::text::cursor::{Cursor, after, decimal, is_word_byte};
use crate::types::writer::Writer;

const CHANNELS: &[u8; 1 << CHANNEL_BITS] = b"xyzw";

pub(super) fn print_attribute(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let name = symbols.attributes.entries.first().map_or("", |entry| entry.name);
    out.text(name).decimal((bits >> CHANNEL_BITS).into()).byte(b'.');
    out.byte(CHANNELS.get(bits as usize % CHANNELS.len()).copied().unwrap_or(b'x'));
}

#[inline(never)]
pub(super) fn parse_attribute(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let word = cursor.peek_word().as_bytes();
    let bits = symbols.attributes.entries.iter().find_map(|entry| {
        let [digits @ .., b'.', channel] = after(entry.name, word)? else {
            return None;
        };
        let channel = CHANNELS.iter().position(|known| known.eq_ignore_ascii_case(channel))?;
        Some(names::value_of(entry, decimal(digits)?.into())? << CHANNEL_BITS | channel as u32)
    });
    let last = symbols.attributes.entries.last().map_or(0, |entry| entry.last());
    let expected = "expected an attribute and its channel, from attr0.x to attr{}.w";
    bits.ok_or_else(|| cursor.error(expected).with(last)).inspect(|_| cursor.advance(word.len()))
}

/// The prefix is optional, so the name may start with a digit.
#[inline(never)]
pub(super) fn parse_dimension(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let word = cursor.rest().split(|&byte| !is_word_byte(byte)).next().unwrap_or_default();
    let name = word.strip_prefix(symbols.dimensions.prefix.as_bytes()).unwrap_or(word);
    let mut entries = symbols.dimensions.entries.iter();
    let entry = entries.find(|entry| entry.name.as_bytes().eq_ignore_ascii_case(name));
    let entry = entry.ok_or_else(|| cursor.error("expected a dimension, such as 2D or CUBE"))?;
    cursor.advance(word.len());
    Ok(entry.first.into())
}

pub(super) fn print_index_modes(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let modes = symbols.index_modes.entries;
    if bits >> modes.len() != 0 {
        out.hex(bits.into());
        return;
    }
    out.text("gpr_idx(");
    for (index, mode) in modes.iter().filter(|mode| bits >> mode.first & 1 != 0).enumerate() {
        out.text(if index == 0 { "" } else { "," }).text(mode.name);
    }
    out.byte(b')');
}

#[inline(never)]
pub(super) fn parse_index_modes(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    if !cursor.eat_word_then("gpr_idx", b'(') {
        return bounded(cursor, &"the mode", 0, (1 << symbols.index_modes.entries.len()) - 1);
    }
    let mut bits = 0;
    while if bits == 0 { cursor.peek() != b')' } else { cursor.eat(b',') } {
        let start = cursor.position();
        let mode = names::expect(symbols.index_modes, cursor, "expected SRC0, SRC1, SRC2 or DST")?;
        if bits >> mode & 1 != 0 {
            return Err(refuse(cursor, start, "this mode is given twice"));
        }
        bits |= 1 << mode;
    }
    close(cursor).map(|()| bits)
}

/// Prints the version and its flags as llvm-mc prints an expression: `(A|B)|C`.
pub(super) fn print_version(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let all_flags = symbols.version_flags.entries.iter().map(|flag| u32::from(flag.first));
    let flags = all_flags.filter(|flag| bits & flag != 0);
    let version = flags.clone().fold(bits, |rest, flag| rest & !flag);
    if version > u8::MAX.into() {
        out.hex(bits.into());
        return;
    }
    for _ in flags.clone().skip(1) {
        out.byte(b'(');
    }
    names::print(symbols.versions, version, out);
    for (index, flag) in flags.enumerate() {
        names::print(symbols.version_flags, flag, out.text(if index == 0 { "|" } else { ")|" }));
    }
}

/// Takes an expression in which the names of versions and flags are symbols.
#[inline(never)]
pub(super) fn parse_version(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let outer = *cursor;
    let resolve = |name: &str| {
        let groups = [symbols.versions, symbols.version_flags];
        let value = groups.iter().find_map(|group| names::find(group, name.as_bytes()));
        value.map(|value| Symbol::Constant(value.into())).or_else(|| outer.resolve(name))
    };
    let mut inner = *cursor;
    inner.symbols = Some(&resolve);
    let is_wrapped = inner.eat_word_then("lit", b'(');
    let bits = immediate(&mut inner)?;
    if is_wrapped {
        close(&mut inner)?;
    }
    cursor.advance(inner.since(cursor.position()).len());
    Ok(bits)
}
