//! The fast path of parsing: operands as compilers write them, and no modifiers. It gives up on all
//! else, errors included, and leaves those to the parser proper.

use gpuisa_tables::amd::Isa;
use heapless::Vec;

use super::{Operation, operand, register};
use crate::amd::build::{self, Attempt, NAMED_HALF};
use crate::amd::form;
use crate::text::cursor::Cursor;
use crate::{Argument, Opcode, OperandFlags};

/// As many as the lanes hold.
type Arguments = Vec<Argument, 4>;

#[inline(never)]
pub(super) fn parse(operation: Operation, cursor: &Cursor, attempt: &mut Attempt) -> Option<()> {
    let mut given = Arguments::new();
    arguments(attempt.isa, operation.opcode, cursor, &mut given)?;
    build::usual::build(&operation.request(attempt.instruction.target(), &given), attempt)
}

/// Reads all that is left of the line.
#[inline(always)]
fn arguments(isa: &Isa, opcode: Opcode, cursor: &Cursor, out: &mut Arguments) -> Option<()> {
    let mut rest = cursor.rest();
    while !rest.is_empty() {
        let (argument, after) = match register(rest).or_else(|| operand::split_plain_integer(rest))
        {
            Some(found) => found,
            None => other(isa, opcode, out.len(), cursor, rest)?,
        };
        out.push(argument).ok()?;
        rest = match after {
            [b',', b' ', next @ ..] if !next.is_empty() => next,
            [] => after,
            _ => return None,
        };
    }
    Some(())
}

/// `v1`, `v1.l`, `-v1`, `|v1|` or `-|v1|`.
#[inline(always)]
fn register(text: &[u8]) -> Option<(Argument, &[u8])> {
    let (flags, text) = match text {
        [b'-', b'|', rest @ ..] => (OperandFlags::NEG | OperandFlags::ABS, rest),
        [b'-', rest @ ..] => (OperandFlags::NEG, rest),
        [b'|', rest @ ..] => (OperandFlags::ABS, rest),
        _ => (OperandFlags::empty(), text),
    };
    let (register, rest) = register::split_plain(text)?;
    let (flags, rest) = match rest {
        [b'.', b'l', rest @ ..] => (flags | NAMED_HALF, rest),
        _ => (flags, rest),
    };
    let rest = if flags.contains(OperandFlags::ABS) { rest.strip_prefix(b"|")? } else { rest };
    Some((Argument::from(register).with(flags), rest))
}

/// Any other number, or wait counts and the like, at the start of `text`, which the cursor is not yet at.
#[inline(never)]
fn other<'a>(
    isa: &Isa,
    opcode: Opcode,
    index: usize,
    cursor: &Cursor<'a>,
    text: &'a [u8],
) -> Option<(Argument, &'a [u8])> {
    let (_, guide) = form::shapes_of(isa, opcode).next()?;
    let mut cursor = *cursor;
    cursor.advance(cursor.rest().len() - text.len());
    let argument = match operand::own_syntax(guide, index) {
        Some(syntax) => syntax.parse(isa, &mut cursor).ok()?,
        None if matches!(text, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => {
            operand::number(&mut cursor, false).ok()?
        }
        None => return None,
    };
    Some((argument, cursor.rest()))
}
