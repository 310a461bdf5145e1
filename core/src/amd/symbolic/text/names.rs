//! The tokens of symbolic immediates: names from a group, and numbers within bounds.

use gpuisa_tables::symbols::{Entry, Names};

use crate::types::text::cursor::{Cursor, after, decimal};
use crate::types::text::expression;
use crate::types::writer::Writer;
use crate::{Error, ErrorKind, Target};

/// Prints the name of `value`, or the number if it has none.
pub(super) fn print(names: &Names, value: u32, out: &mut Writer) {
    let Some(entry) = names.entry(value) else {
        out.decimal(value.into());
        return;
    };
    out.text(names.prefix).text(entry.name);
    if let Some(number) = number_of(entry, value) {
        out.decimal(number.into());
    }
}

/// The number that goes with the name of `value`.
pub(super) fn number_of(entry: &Entry, value: u32) -> Option<u32> {
    Some(u32::from(entry.number()?) + value - u32::from(entry.first))
}

/// The value of the entry's name with `number`.
pub(super) fn value_of(entry: &Entry, number: i64) -> Option<u32> {
    let step = u8::try_from(number.checked_sub(entry.number()?.into())?).ok()?;
    (step <= entry.more).then(|| u32::from(entry.first) + u32::from(step))
}

/// The value that `word` names.
pub(super) fn find(names: &Names, word: &[u8]) -> Option<u32> {
    let word = after(names.prefix, word)?;
    names.entries.iter().find_map(|entry| match (after(entry.name, word)?, entry.number()) {
        ([], None) => Some(entry.first.into()),
        (_, None) | ([b'0', _, ..], _) => None,
        (digits, Some(_)) => value_of(entry, decimal(digits)?.into()),
    })
}

/// Takes a name of the group, if one is next. One that only other targets have is an error.
pub(super) fn take(names: &Names, cursor: &mut Cursor) -> Result<Option<u32>, Error> {
    let word = cursor.peek_word().as_bytes();
    match find(names, word) {
        Some(value) => {
            cursor.advance(word.len());
            Ok(Some(value))
        }
        None if is_foreign(names, word) => Err(not_on_target(cursor)),
        None => Ok(None),
    }
}

/// Takes a name of the group, which must be next.
pub(super) fn expect(
    names: &Names,
    cursor: &mut Cursor,
    message: &'static str,
) -> Result<u32, Error> {
    take(names, cursor)?.ok_or_else(|| cursor.error(message))
}

/// The same, or a number. A `{}` in `message` is the names' prefix.
#[inline(never)]
pub(super) fn name_or_number(
    names: &'static Names,
    cursor: &mut Cursor,
    message: &'static str,
) -> Result<u32, Error> {
    let word = cursor.peek_word();
    match take(names, cursor)? {
        Some(value) => Ok(value),
        None if word.is_empty() || cursor.resolve(word).is_some() => unsigned_immediate(cursor),
        None => Err(cursor.error(message).with(&names.prefix)),
    }
}

fn is_foreign(names: &Names, word: &[u8]) -> bool {
    let word = after(names.prefix, word).unwrap_or_default();
    let is_number = |rest: &[u8]| rest.iter().all(u8::is_ascii_digit);
    names.foreign.iter().any(|name| after(name, word).is_some_and(is_number))
}

/// The parser, which knows the target, fills it in: see [`with_target`].
#[cold]
pub(super) fn not_on_target(cursor: &Cursor) -> Error {
    let start = cursor.position();
    Error::new(ErrorKind::NotOnTarget, "{} does not have this name; only other targets do")
        .at(start..start + cursor.peek_word().len())
}

/// Completes an error of this module.
pub(crate) fn with_target(error: &Error, target: Target) -> Error {
    if error.kind() == ErrorKind::NotOnTarget { error.with(target) } else { *error }
}

/// An error in what the cursor has taken since `start`.
#[cold]
pub(super) fn refuse(cursor: &Cursor, start: usize, message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message).at(cursor.since(start))
}

/// Takes an expression whose value is from `least` to `most`, and has up to 16 bits.
pub(super) fn bounded(
    cursor: &mut Cursor,
    what: &'static &str,
    least: i32,
    most: u32,
) -> Result<u32, Error> {
    let start = cursor.position();
    match expression::constant(cursor)? {
        // A negative one gives its low 16 bits.
        value if (least.into()..=most.into()).contains(&value) => Ok((value as u16).into()),
        _ => {
            Err(refuse(cursor, start, "{} must be from {} to {}").with(what).with(least).with(most))
        }
    }
}

/// Takes a 16-bit immediate without a sign.
pub(super) fn unsigned_immediate(cursor: &mut Cursor) -> Result<u32, Error> {
    bounded(cursor, &"the immediate", 0, u16::MAX.into())
}

/// Takes a 16-bit immediate with or without a sign.
pub(super) fn immediate(cursor: &mut Cursor) -> Result<u32, Error> {
    bounded(cursor, &"the immediate", i16::MIN.into(), u16::MAX.into())
}

/// Takes `name(` and gives the name, or takes nothing.
pub(super) fn call<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *cursor;
    let name = ahead.word();
    (!name.is_empty() && ahead.eat(b'(')).then(|| *cursor = ahead).map(|()| name)
}

pub(super) fn comma(cursor: &mut Cursor) -> Result<(), Error> {
    cursor.expect(b',', "expected a comma")
}

pub(super) fn close(cursor: &mut Cursor) -> Result<(), Error> {
    cursor.expect(b')', "expected a closing parenthesis")
}
