//! Reads one operand, before any form is chosen.

use super::super::codec::refuse;
use super::super::{Constant, c, cx};
use super::register::{self, SUFFIXES};
use super::{float::take_special, take_segment};
use crate::argument::Given;
use crate::text::cursor::Cursor;
use crate::text::{expression, float};
use crate::{Argument, Error, OperandFlags, RegisterFile, Value};

pub(crate) fn parse(cursor: &mut Cursor) -> Result<Argument, Error> {
    let mut ahead = *cursor;
    let mut flags = match ahead.peek() {
        b'!' => OperandFlags::NOT,
        b'-' => OperandFlags::NEG,
        _ => OperandFlags::empty(),
    };
    ahead.advance(usize::from(!flags.is_empty()));
    let given = match take_location(&mut ahead)? {
        Some(value) => {
            *cursor = ahead;
            Given::Value(value)
        }
        None => {
            flags = OperandFlags::empty();
            parse_immediate(cursor)?
        }
    };
    while cursor.eat(b'.') {
        let unknown = *cursor;
        let name = take_segment(cursor);
        let known = SUFFIXES
            .iter()
            .find(|(suffix, flag)| suffix.as_bytes() == name && !flags.contains(*flag));
        flags |= known.ok_or_else(|| unknown.error("expected .reuse or .H1, once each"))?.1;
    }
    Ok(Argument::new(given).with(flags))
}

/// Takes a register or a constant, or nothing.
fn take_location(cursor: &mut Cursor) -> Result<Option<Value>, Error> {
    Ok(if cursor.eat_word_then("c", b'[') {
        let start = cursor.position();
        let bank = expression::constant(cursor)?.try_into();
        let bank = bank.map_err(|_| refuse("there is no such bank").at(cursor.since(start)))?;
        Some(parse_offset(cursor, |offset| c(bank, offset))?)
    } else if cursor.eat_word_then("cx", b'[') {
        let before = *cursor;
        let handle = register::take(cursor).filter(|handle| handle.file == RegisterFile::UR);
        let handle = handle.and_then(|handle| handle.first.try_into().ok());
        let handle =
            handle.ok_or_else(|| before.error("expected a uniform register, such as UR4"))?;
        Some(parse_offset(cursor, |offset| cx(handle, offset))?)
    } else {
        register::take(cursor).map(Value::Register)
    })
}

/// Takes the rest of a constant, from behind its bank.
fn parse_offset(cursor: &mut Cursor, at: impl Fn(i32) -> Constant) -> Result<Value, Error> {
    cursor.expect(b']', "expected a closing square bracket")?;
    cursor.expect(b'[', "expected an offset in square brackets")?;
    let offset = expression::constant(cursor)?.clamp(i32::MIN.into(), i32::MAX.into());
    cursor.expect(b']', "expected a closing square bracket")?;
    Ok(Value::Constant(at(offset as i32)))
}

/// In a float operand, a hex integer gives the bits and any other number gives the value.
fn parse_immediate(cursor: &mut Cursor) -> Result<Given, Error> {
    if let Some(bits) = take_special(cursor)? {
        return Ok(Given::Value(Value::Float32(bits)));
    }
    // The dot of `1.H1` is not part of the number.
    let rest = cursor.rest();
    let suffix = rest.array_windows().position(|pair| pair == b".H");
    let mut number = cursor.limited(suffix.unwrap_or(rest.len()));
    let given = parse_number(&mut number)?;
    cursor.advance(number.since(cursor.position()).len());
    Ok(given)
}

fn parse_number(cursor: &mut Cursor) -> Result<Given, Error> {
    let mut unsigned = *cursor;
    let negative = !unsigned.eat(b'+') && unsigned.eat(b'-');
    let is_hex = matches!(unsigned.rest(), [b'0', b'x' | b'X', ..]);
    if let Some(value) = float::parse(&mut unsigned)? {
        *cursor = unsigned;
        return Ok(Given::TextFloat(if negative { -value } else { value }));
    }
    let is_zero = unsigned.peek() == b'0';
    Ok(match expression::constant(cursor)? {
        bits @ 0.. if is_hex => Given::Bits(bits as u64),
        value if is_hex => Given::Integer(value),
        0 if negative && is_zero => Given::TextFloat(-0.0),
        value => Given::TextInteger(value),
    })
}
