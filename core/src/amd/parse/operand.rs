//! Reading operands, with their `neg`, `abs`, `sext` and `lit`.

use gpuisa_tables::amd::{Codec, Immediate, Isa, Shape, Style};
use gpuisa_tables::symbols::Syntax;
use heapless::Vec;

use super::{Line, register};
use crate::amd::symbolic;
use crate::amd::{AddressList, form};
use crate::types::argument::{Given, Placement};
use crate::types::text::cursor::{Cursor, spells};
use crate::types::text::{Symbol, expression, float};
use crate::{Argument, Error, Opcode, OperandFlags, Value};

/// `lit32` is our own: llvm-mc cannot ask for one word where two are possible.
const LITERAL_CALLS: [(&str, Placement); 3] =
    [("lit", Placement::Literal), ("lit64", Placement::TwoWords), ("lit32", Placement::OneWord)];

/// The syntax of an operand that is neither a register nor a plain number.
#[derive(Clone, Copy)]
pub(super) enum OwnSyntax {
    Wait,
    Symbolic(Syntax),
}

pub(super) fn own_syntax(shape: Shape, index: usize) -> Option<OwnSyntax> {
    match shape.operand(index)?.codec {
        Codec::Wait => Some(OwnSyntax::Wait),
        Codec::Immediate(Immediate { style: Style::Symbolic(syntax), .. }) => {
            Some(OwnSyntax::Symbolic(syntax))
        }
        _ => None,
    }
}

impl OwnSyntax {
    pub fn parse(self, isa: &Isa, cursor: &mut Cursor) -> Result<Argument, Error> {
        let bits = match self {
            Self::Wait => symbolic::parse_waits(isa.symbols, cursor),
            Self::Symbolic(syntax) => symbolic::parse(isa.symbols, syntax, cursor),
        };
        bits.map(|bits| Argument::bits(bits.into()))
    }
}

impl Line<'_> {
    /// Reads any other operand, which is the one at `index`.
    pub(super) fn operand(
        &self,
        opcode: Opcode,
        index: usize,
        cursor: &mut Cursor,
    ) -> Result<Argument, Error> {
        if let Some(register) = register::plain(cursor) {
            return Ok(register.into());
        } else if let Some(integer) = plain_integer(cursor) {
            return Ok(integer);
        } else if cursor.peek() == b'[' && self.takes_address_list(opcode, index) {
            return address_list(cursor);
        } else if self.take_off(opcode, index, cursor) {
            return Ok(Value::Off.into());
        } else if cursor.rest().starts_with(b"--") && self.takes_flags(opcode, index) {
            return Err(cursor.error("two minus signs are ambiguous: write neg(-1)"));
        }
        wrapped(cursor)
    }

    /// `OFF` may be the caller's constant, or a branch's label.
    #[inline(never)]
    fn take_off(&self, opcode: Opcode, index: usize, cursor: &mut Cursor) -> bool {
        let mut slots =
            form::shapes_of(self.isa, opcode).filter_map(|(_, shape)| shape.operand(index));
        let is_symbol = cursor.peek() == b'O'
            && (cursor.peek_keyword().is_empty()
                || slots.any(|slot| matches!(slot.codec, Codec::Branch)));
        !is_symbol && cursor.eat_word("off")
    }

    #[inline(never)]
    fn takes_flags(&self, opcode: Opcode, index: usize) -> bool {
        let mut slots =
            form::shapes_of(self.isa, opcode).filter_map(|(_, shape)| shape.operand(index));
        slots.any(|slot| slot.field.flags != 0)
    }

    #[inline(never)]
    fn takes_address_list(&self, opcode: Opcode, index: usize) -> bool {
        let mut slots =
            form::shapes_of(self.isa, opcode).filter_map(|(_, shape)| shape.operand(index));
        slots.any(|slot| matches!(slot.codec, Codec::Addresses(_)))
    }
}

/// A list of one is just that register.
#[inline(never)]
fn address_list(cursor: &mut Cursor) -> Result<Argument, Error> {
    let mut list = AddressList::default();
    register::list(cursor, |register| list.push(register))?;
    Ok(list.as_only_entry().map_or_else(|| list.into(), Argument::from))
}

/// What stands around a register or a number, as in `-|lit(1)|`.
struct Wrappers {
    flags: OperandFlags,
    placement: Placement,
    /// The innermost last.
    closers: Vec<u8, 3>,
}

impl Wrappers {
    #[inline(never)]
    fn open(cursor: &mut Cursor) -> Self {
        let mut all = Self {
            flags: OperandFlags::empty(),
            placement: Placement::Shortest,
            closers: Vec::new(),
        };
        if !all.open_call("sext", OperandFlags::SEXT, cursor) {
            // A minus is the modifier only before a register or an absolute value. Otherwise it is arithmetic.
            match after_minus(cursor) {
                Some(ahead)
                    if ahead.peek() == b'|'
                        || spells(ahead.peek_keyword(), "abs")
                        || register::starts_here(&ahead) =>
                {
                    (*cursor, all.flags) = (ahead, OperandFlags::NEG);
                }
                _ => _ = all.open_call("neg", OperandFlags::NEG, cursor),
            }
            if !all.open_call("abs", OperandFlags::ABS, cursor) && cursor.eat(b'|') {
                all.add(OperandFlags::ABS, b'|');
            }
        }
        let mut calls = LITERAL_CALLS.iter();
        let literal = calls.find(|(name, _)| all.open_call(name, OperandFlags::empty(), cursor));
        all.placement = literal.map_or(Placement::Shortest, |&(_, placement)| placement);
        all
    }

    fn open_call(&mut self, name: &str, flag: OperandFlags, cursor: &mut Cursor) -> bool {
        cursor.eat_word_then(name, b'(').then(|| self.add(flag, b')')).is_some()
    }

    fn add(&mut self, flag: OperandFlags, closer: u8) {
        self.flags |= flag;
        _ = self.closers.push(closer);
    }
}

fn after_minus<'a>(cursor: &Cursor<'a>) -> Option<Cursor<'a>> {
    let mut ahead = *cursor;
    ahead.eat(b'-').then_some(ahead)
}

fn starts_negated_register(cursor: &Cursor) -> bool {
    after_minus(cursor).is_some_and(|ahead| register::starts_here(&ahead))
}

fn wrapped(cursor: &mut Cursor) -> Result<Argument, Error> {
    let Wrappers { flags, placement, closers } = &Wrappers::open(cursor);
    let value = match (register::starts_here(cursor), placement) {
        (true, Placement::Shortest) => register::any(cursor),
        (true, _) => return Err(cursor.error("a literal is a number")),
        (false, Placement::Shortest) if starts_negated_register(cursor) => {
            return Err(cursor.error("neg stands outside abs, as in -|v1|, and only once"));
        }
        (false, _) => number(cursor, closers.last() == Some(&b'|')),
    };
    let value = value.as_ref().map_err(|error| *error)?;
    for &closer in closers.iter().rev() {
        if !cursor.eat(closer) {
            let is_bar = closer == b'|';
            return Err(cursor.error(if is_bar {
                "expected a closing bar"
            } else {
                "expected a closing parenthesis"
            }));
        }
    }
    Ok(value.with(*flags).placed(*placement))
}

/// Takes a short decimal or hex number that is a whole operand, as most constants are.
fn plain_integer(cursor: &mut Cursor) -> Option<Argument> {
    const LONGEST: usize = 8;
    let text = cursor.rest();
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
    if count == 0 || !matches!(rest, [] | [b',', ..]) {
        return None;
    }
    cursor.advance(text.len() - rest.len());
    Some(Argument::new(Given::TextInteger(value.into())))
}

/// The value of a lower-case hex digit, and 16 or more for any other byte. It takes no branch.
fn digit_value(byte: u8) -> u32 {
    let (digit, letter) = (byte.wrapping_sub(b'0'), byte.wrapping_sub(b'a'));
    core::hint::select_unpredictable(digit < 10, digit.into(), u32::from(letter) + 10)
}

/// Between bars, `|` cannot be an operator, so only a primary expression stands there.
#[inline(never)]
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
            Symbol::Register(register) => Given::Value(Value::Register(register)),
        },
    ))
}
