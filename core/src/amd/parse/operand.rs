//! Reading operands, with their `neg`, `abs`, `sext` and `lit`.

use gpuisa_tables::amd::{Codec, Immediate, Isa, Slot, Style};

use super::{Line, register};
use crate::amd::symbolic::{self, wait};
use crate::amd::{AddressList, form};
use crate::argument::{Given, Placement};
use crate::text::cursor::Cursor;
use crate::text::{Symbol, expression, float};
use crate::{Argument, Error, Opcode, OperandFlags, Value};

/// `lit32` is our own: llvm-mc cannot ask for one word where two are possible.
const LITERAL_CALLS: [(&str, Placement); 3] =
    [("lit", Placement::Literal), ("lit64", Placement::TwoWords), ("lit32", Placement::OneWord)];

/// Reads an operand that has a syntax of its own, if `slot` is for one.
#[inline]
pub(super) fn symbolic(
    isa: &Isa,
    slot: Slot,
    cursor: &mut Cursor,
) -> Option<Result<Argument, Error>> {
    let bits = match slot.codec {
        Codec::Wait => wait::parse(isa.symbols, cursor),
        Codec::Immediate(Immediate { style: Style::Symbolic(syntax), .. }) => {
            symbolic::parse(isa.symbols, syntax, cursor)
        }
        _ => return None,
    };
    Some(bits.map(|bits| Argument::bits(bits.into())))
}

impl Line<'_> {
    /// Reads any other operand, which is the one at `index`.
    #[inline(never)]
    pub(super) fn operand(
        &self,
        opcode: Opcode,
        index: usize,
        cursor: &mut Cursor,
    ) -> Result<Argument, Error> {
        if cursor.peek().is_ascii_digit() {
            return plain_integer(cursor).map_or_else(|| number(cursor, false), Ok);
        }
        if cursor.peek() == b'[' && self.takes_address_list(opcode, index) {
            return address_list(cursor);
        }
        if cursor.eat_word("off") {
            return Ok(Value::Off.into());
        }
        if cursor.eat_word_then("sext", b'(') {
            return closed(value(cursor, false)?.with(OperandFlags::SEXT), b')', cursor);
        }
        if cursor.rest().starts_with(b"--") && self.takes_flags(opcode, index) {
            return Err(cursor.error("two minus signs are ambiguous: write neg(-1)"));
        }
        negated(cursor)
    }

    fn takes_flags(&self, opcode: Opcode, index: usize) -> bool {
        let mut slots =
            form::shapes_of(self.isa, opcode).filter_map(|(_, shape)| shape.operand(index));
        slots.any(|slot| slot.flags != 0)
    }

    fn takes_address_list(&self, opcode: Opcode, index: usize) -> bool {
        let mut slots =
            form::shapes_of(self.isa, opcode).filter_map(|(_, shape)| shape.operand(index));
        slots.any(|slot| matches!(slot.codec, Codec::Addresses(_)))
    }
}

/// A list of one is just that register.
fn address_list(cursor: &mut Cursor) -> Result<Argument, Error> {
    let mut list = AddressList::default();
    register::list(cursor, |register| list.push(register))?;
    Ok(list.as_only_entry().map_or_else(|| list.into(), Argument::from))
}

fn closed(argument: Argument, close: u8, cursor: &mut Cursor) -> Result<Argument, Error> {
    let message =
        if close == b'|' { "expected a closing bar" } else { "expected a closing parenthesis" };
    cursor.expect(close, message).map(|()| argument)
}

/// A minus is the modifier only before a register or an absolute value. Otherwise it is arithmetic.
fn negated(cursor: &mut Cursor) -> Result<Argument, Error> {
    let mut ahead = *cursor;
    if ahead.eat(b'-')
        && (ahead.peek() == b'|' || ahead.peek_word() == "abs" || register::starts_here(ahead))
    {
        *cursor = ahead;
        return Ok(absolute(cursor)?.with(OperandFlags::NEG));
    }
    if cursor.eat_word_then("neg", b'(') {
        return closed(absolute(cursor)?.with(OperandFlags::NEG), b')', cursor);
    }
    absolute(cursor)
}

fn absolute(cursor: &mut Cursor) -> Result<Argument, Error> {
    if cursor.eat(b'|') {
        closed(value(cursor, true)?.with(OperandFlags::ABS), b'|', cursor)
    } else if cursor.eat_word_then("abs", b'(') {
        closed(value(cursor, false)?.with(OperandFlags::ABS), b')', cursor)
    } else {
        value(cursor, false)
    }
}

fn value(cursor: &mut Cursor, in_bars: bool) -> Result<Argument, Error> {
    if let Some(register) = register::plain(cursor) {
        return Ok(register.into());
    }
    if !cursor.peek().is_ascii_digit() {
        if let Some(register) = register::any(cursor)? {
            return Ok(register);
        }
        let mut ahead = *cursor;
        if ahead.eat(b'-') && register::starts_here(ahead) {
            return Err(cursor.error("neg stands outside abs, as in -|v1|, and only once"));
        }
        let mut calls = LITERAL_CALLS.iter();
        if let Some(&(_, placement)) = calls.find(|(name, _)| cursor.eat_word_then(name, b'(')) {
            if register::starts_here(*cursor) {
                return Err(cursor.error("a literal is a number"));
            }
            return closed(Argument { placement, ..number(cursor, false)? }, b')', cursor);
        }
    }
    number(cursor, in_bars)
}

/// Takes a short decimal or hex number that is a whole operand, as most constants are.
#[inline]
fn plain_integer(cursor: &mut Cursor) -> Option<Argument> {
    let (argument, rest) = split_plain_integer(cursor.rest())?;
    cursor.advance(cursor.rest().len() - rest.len());
    Some(argument)
}

/// That number at the start of `text`, and what follows it.
#[inline]
pub(super) fn split_plain_integer(text: &[u8]) -> Option<(Argument, &[u8])> {
    const LONGEST: usize = 8;
    let (radix, mut rest) = match text {
        [b'0', b'x', digits @ ..] => (16, digits),
        [b'0', b'0'..=b'9', ..] => return None,
        _ => (10, text),
    };
    let (mut value, mut count) = (0, 0);
    while let [byte, others @ ..] = rest
        && let digit = digit_value(*byte)
        && (digit < radix) & (count < LONGEST)
    {
        (value, count, rest) = (value * radix + digit, count + 1, others);
    }
    let argument = Argument::new(Given::TextInteger(value.into()));
    (count != 0 && matches!(rest, [] | [b',', ..])).then_some((argument, rest))
}

/// The value of a lower-case hex digit, and 16 or more for any other byte. It takes no branch.
#[inline(always)]
fn digit_value(byte: u8) -> u32 {
    let (digit, letter) = (byte.wrapping_sub(b'0'), byte.wrapping_sub(b'a'));
    core::hint::select_unpredictable(digit < 10, digit.into(), u32::from(letter) + 10)
}

/// Between bars, `|` cannot be an operator, so only a primary expression stands there.
pub(super) fn number(cursor: &mut Cursor, in_bars: bool) -> Result<Argument, Error> {
    let mut ahead = *cursor;
    let negative = ahead.eat(b'-');
    if let Some(magnitude) = float::parse(&mut ahead)? {
        *cursor = ahead;
        return Ok(Argument::new(Given::TextFloat(if negative { -magnitude } else { magnitude })));
    }
    Ok(Argument::new(
        match if in_bars { expression::primary(cursor)? } else { expression::expression(cursor)? } {
            Symbol::Constant(value) => Given::TextInteger(value),
            Symbol::Address(address) => Given::TextAddress(address as i64),
        },
    ))
}
