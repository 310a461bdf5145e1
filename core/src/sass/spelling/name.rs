//! Modifiers, keywords and suffixes in text.

use gpuisa_tables::sass::{FIRST_INVALID, FIRST_UNNAMED, KEYWORDS, SUFFIXES, Vocabulary};

use super::super::{Keyword, Suffix};
use crate::types::text::cursor::{Cursor, decimal, is_word_byte};
use crate::types::text::notes;
use crate::types::writer::Writer;
use crate::{Error, ErrorKind, OperandFlags};

/// How nvdisasm spells reserved values, and the number of value 0.
const RESERVED: [(&str, u16); 2] = [("???", FIRST_UNNAMED), ("INVALID", FIRST_INVALID)];

pub(crate) fn print(names: &Vocabulary, number: u16, out: &mut Writer) {
    match names.padded(number) {
        Some((text, length)) => {
            out.padded(text, length);
        }
        None => print_reserved(number, out),
    }
}

#[cold]
fn print_reserved(number: u16, out: &mut Writer) {
    if let Some((prefix, first)) = RESERVED.into_iter().find(|&(_, first)| number >= first) {
        out.text(prefix).decimal((number - first).into());
    }
}

pub(crate) fn print_suffix(flags: OperandFlags, out: &mut Writer) {
    if let Some(suffix) = flags.suffix() {
        print(&SUFFIXES, suffix.0.into(), out.byte(b'.'));
    }
}

/// The number of a modifier or a keyword.
pub(crate) fn find(names: &Vocabulary, text: &[u8]) -> Option<u16> {
    let reserved = |(prefix, first): (&str, u16)| {
        Some(first + u16::from(u8::try_from(decimal(text.strip_prefix(prefix.as_bytes())?)?).ok()?))
    };
    names.find(text).or_else(|| RESERVED.into_iter().find_map(reserved))
}

/// The name with dots that starts `text`.
fn dotted(text: &[u8]) -> &[u8] {
    text.split(|&byte| !is_word_byte(byte) && byte != b'?').next().unwrap_or_default()
}

/// Takes a keyword, or nothing. Its letter case must be right or upper, since a label could stand here too.
pub(crate) fn take_keyword(cursor: &mut Cursor) -> Option<Keyword> {
    let text = match cursor.rest() {
        rest @ [b'{', ..] if !notes::start_here(cursor) => {
            rest.split_inclusive(|&byte| byte == b'}').next()?
        }
        rest => dotted(rest),
    };
    let keyword = Keyword(find(&KEYWORDS, text)?);
    keyword
        .name()
        .is_none_or(|name| name.as_bytes() == text || !text.iter().any(u8::is_ascii_lowercase))
        .then(|| cursor.advance(text.len()))?;
    Some(keyword)
}

/// Takes what follows an operand after a dot: `.reuse`, and one suffix.
pub(crate) fn take_suffixes(cursor: &mut Cursor, flags: &mut OperandFlags) -> Result<(), Error> {
    while cursor.eat(b'.') {
        let (start, text) = (cursor.position(), dotted(cursor.rest()));
        let (length, new) = match text.split(|&byte| byte == b'.').next() {
            Some(reuse @ (b"reuse" | b"REUSE")) => {
                (reuse.len(), Some(OperandFlags::REUSE).filter(|&flag| !flags.contains(flag)))
            }
            _ => {
                let text =
                    text.strip_suffix(b".reuse").or(text.strip_suffix(b".REUSE")).unwrap_or(text);
                let suffix = SUFFIXES.find(text).filter(|_| flags.suffix().is_none());
                (text.len(), suffix.map(|number| Suffix(number as u8).flags()))
            }
        };
        cursor.advance(length);
        let unknown =
            Error::new(ErrorKind::Syntax, "expected .reuse and one suffix such as .H1, once each");
        *flags |= new.ok_or_else(|| unknown.at(cursor.since(start)))?;
    }
    Ok(())
}
