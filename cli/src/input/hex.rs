//! Code that is written out in hex, as bytes or as words.

use super::text::{Source, Span};
use crate::diagnostic::{self, Diagnostic};
use crate::failure::Failure;

/// What each number in the text is.
#[derive(Clone, Copy)]
pub enum Unit {
    /// One or more bytes, in memory order.
    Bytes,
    /// A word of 32 or 64 bits, which memory holds with its low byte first.
    Words,
}

/// The bytes that the whole text gives. It shows every bad line.
pub fn read(source: &Source, unit: Unit) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let lines = source.whole().lines();
    let faults = lines.filter_map(|line| read_line(line, unit, &mut bytes).err()).collect();
    diagnostic::report(source, faults).map(|()| bytes)
}

/// Appends the bytes that one line gives.
pub fn read_line(line: Span, unit: Unit, bytes: &mut Vec<u8>) -> Result<(), Diagnostic> {
    let separates = |letter: char| letter.is_whitespace() || ",[]{}".contains(letter);
    let mut numbers = line.without_comment().text.split(separates).filter(|text| !text.is_empty());
    numbers.try_for_each(|number| {
        read_number(number, unit, bytes).map_err(|why| Diagnostic::error(line.part(number), why))
    })
}

fn read_number(number: &str, unit: Unit, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
    let in_c_syntax = number.strip_prefix("0x").or(number.strip_prefix("0X"));
    let digits = in_c_syntax.map_or(number, |rest| rest.trim_end_matches(['u', 'U', 'l', 'L']));
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err("expected hex digits");
    }
    let value = u64::from_str_radix(digits, 16).map(u64::to_le_bytes);
    match (unit, digits.len(), value) {
        (Unit::Bytes, 1 | 2, Ok([byte, ..])) if in_c_syntax.is_some() => bytes.push(byte),
        (Unit::Bytes, ..) if in_c_syntax.is_some() => {
            return Err("this is wider than a byte: give --words, or drop 0x for memory order");
        }
        (Unit::Bytes, ..) => {
            bytes.extend(hex::decode(digits).map_err(|_| "a byte takes two hex digits")?);
        }
        (Unit::Words, count @ (8 | 16), Ok(word)) => bytes.extend(&word[..count / 2]),
        (Unit::Words, ..) => return Err("a word takes 8 or 16 hex digits; for bytes, give --hex"),
    }
    Ok(())
}
