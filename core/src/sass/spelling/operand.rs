//! One operand in text. It is read before any form is chosen.

use gpuisa_tables::sass::{KEYWORDS, Kind, Slot, Word};

use super::super::codec;
use super::address::{self, Shown};
use super::{float, name, register};
use crate::types::argument::Given;
use crate::types::text::cursor::Cursor;
use crate::types::text::{self, Printer, Symbol, expression};
use crate::types::writer::Writer;
use crate::{Argument, Error, Operand, OperandFlags, RegisterFile, Value};

/// Prints an operand of an instruction that holds these bits.
pub(crate) fn print(
    slot: Slot,
    operand: Operand,
    held: &Word,
    printer: &Printer,
    out: &mut Writer,
) {
    let (flags, file) = (operand.flags(), operand.register().map(|register| register.file));
    let mark = |flag, byte, out: &mut Writer| {
        if flags.contains(flag) {
            out.byte(byte);
        }
    };
    let is_predicate = matches!(file, Some(RegisterFile::P | RegisterFile::UP));
    mark(OperandFlags::NOT, if is_predicate { b'!' } else { b'~' }, out);
    mark(OperandFlags::NEG, b'-', out);
    mark(OperandFlags::ABS, b'|', out);
    // The bars enclose the suffix, except where `.reuse` can come between.
    let ends_early = slot.flags()[3].run().width() != 0;
    if let Some(shown) = Shown::new(slot, operand) {
        shown.print(slot, printer.is_exact(), out);
    } else {
        print_value(slot, operand.value(), held, printer, out);
        if ends_early {
            mark(OperandFlags::ABS, b'|', out);
        }
        if flags.contains(OperandFlags::REUSE) {
            out.text(".reuse");
        }
        name::print_suffix(flags, out);
    }
    if !ends_early {
        mark(OperandFlags::ABS, b'|', out);
    }
}

fn print_value(slot: Slot, value: Value, held: &Word, printer: &Printer, out: &mut Writer) {
    let number = match value {
        Value::Register(register) => return register::print(register, out),
        Value::Keyword(keyword) => return name::print(&KEYWORDS, keyword.0, out),
        Value::Wide => Some(slot.value().get(held)),
        _ => codec::number(slot, value),
    };
    let is_float = !matches!(slot.kind(), Kind::Branch | Kind::Integer);
    if let Some(bits) = number.filter(|_| is_float) {
        return float::print(slot, bits as u64, printer.is_exact(), out);
    }
    match (slot.kind(), number, printer.label) {
        (Kind::Branch, Some(_), Some(label)) if value != Value::Wide => {
            out.text("`(").text(label).byte(b')')
        }
        (Kind::Branch, Some(offset), _) => {
            out.signed_hex(offset.wrapping_add(end(printer.address)))
        }
        (_, Some(number), _) if slot.value().is_signed() => out.signed_hex(number),
        (_, Some(number), _) => out.hex(number as u64),
        // Only `set_operand` can put anything else here, and `encode` refuses it.
        _ if let Value::Immediate(bits) = value => out.hex(bits.into()),
        _ => out.byte(b'?'),
    };
}

/// The address from which the branch of an instruction at `address` counts.
pub(crate) fn end(address: u64) -> i64 {
    address.wrapping_add(super::super::LENGTH as u64) as i64
}

/// Takes what can stand before a register or a bracket.
pub(crate) fn take_signs(cursor: &mut Cursor) -> OperandFlags {
    let mut flags = OperandFlags::empty();
    flags.set(OperandFlags::NOT, cursor.eat(b'!') || cursor.eat(b'~'));
    flags.set(OperandFlags::NEG, cursor.eat(b'-'));
    flags.set(OperandFlags::ABS, cursor.eat(b'|'));
    flags
}

pub(crate) fn parse(cursor: &mut Cursor, argument: &mut Argument) -> Result<(), Error> {
    let before = *cursor;
    let mut flags = take_signs(cursor);
    let place = match register::take(cursor) {
        Some(register) => Some(Value::Register(register)),
        None => address::take(cursor, &mut flags)?,
    };
    let given = match place {
        Some(value) => Given::Value(value),
        None => {
            (*cursor, flags) = (before, OperandFlags::empty());
            match name::take_keyword(cursor) {
                Some(keyword) => Given::Value(Value::Keyword(keyword)),
                None => parse_immediate(cursor)?,
            }
        }
    };
    name::take_suffixes(cursor, &mut flags)?;
    if flags.contains(OperandFlags::ABS) {
        cursor.expect(b'|', "expected a closing bar")?;
        name::take_suffixes(cursor, &mut flags)?;
    }
    *argument = Argument::new(given).with(flags);
    Ok(())
}

/// In a float operand, a hex integer gives the bits and any other number gives the value.
pub(crate) fn parse_immediate(cursor: &mut Cursor) -> Result<Given, Error> {
    if let Some(bits) = float::take_special(cursor)? {
        return Ok(Given::Value(Value::Float32(bits)));
    }
    // nvdisasm puts a label in parentheses after a backquote.
    cursor.eat(b'`');
    // The dot of `1.H1` is not part of the number.
    let rest = cursor.rest();
    let starts_suffix = |[digit, dot, letter]: &[u8; 3]| {
        digit.is_ascii_hexdigit()
            && *dot == b'.'
            && (letter.is_ascii_uppercase() && *letter != b'E' || *letter == b'?')
    };
    let is_number = matches!(rest, [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..]);
    let own = rest.split(|&byte| byte == b',').next().filter(|_| is_number).unwrap_or_default();
    let mut number =
        cursor.limited(own.array_windows().position(starts_suffix).map_or(rest.len(), |at| at + 1));
    let given = parse_number(&mut number)?;
    cursor.advance(number.since(cursor.position()).len());
    Ok(given)
}

fn parse_number(cursor: &mut Cursor) -> Result<Given, Error> {
    let mut unsigned = *cursor;
    let negative = !unsigned.eat(b'+') && unsigned.eat(b'-');
    let is_hex = matches!(unsigned.rest(), [b'0', b'x' | b'X', ..]);
    if let Some(value) = text::float::parse(&mut unsigned)? {
        *cursor = unsigned;
        return Ok(Given::TextFloat(if negative { -value } else { value }));
    }
    let is_zero = unsigned.peek() == b'0';
    Ok(match expression::expression(cursor)? {
        Symbol::Address(address) => Given::TextAddress(address as i64),
        Symbol::Register(register) => Given::Value(Value::Register(register)),
        Symbol::Constant(bits) if is_hex && !negative => Given::Bits(bits as u64),
        Symbol::Constant(value) if is_hex => Given::Integer(value),
        Symbol::Constant(0) if negative && is_zero => Given::TextFloat(-0.0),
        Symbol::Constant(value) => Given::TextInteger(value),
    })
}
