//! From an edited line to an instruction, which keeps what the text does not show of the one that it replaces.

use gpuisa_tables::sass::Isa;

use super::address::Terms;
use super::parse::Line;
use super::spelling::{name, operand, register, take_segment};
use super::{Address, Space};
use crate::types::argument::Given;
use crate::types::text::cursor::Cursor;
use crate::types::text::{Parsed, Parser};
use crate::{Argument, Error, ErrorKind, Instruction, Value};

/// The instruction that a line replaces.
pub(crate) struct Old<'a> {
    pub instruction: &'a Instruction,
    /// Each of its operands.
    pub arguments: &'a [Argument],
    /// Where it branches to.
    pub goal: Option<u64>,
    /// Whether only a linker knows a name.
    pub is_external: &'a dyn Fn(&str) -> bool,
}

pub(crate) fn parse(
    isa: &'static Isa,
    parser: &Parser,
    old: &Old,
    cursor: &mut Cursor,
) -> Result<Parsed, Error> {
    let (mut line, start) = (Line::new(parser.target), cursor.position());
    line.take_annotations(cursor)?;
    line.take_head(cursor)?;
    let is_same = line.builder.opcode == old.instruction.opcode();
    line.take_operands(isa, cursor, |cursor, argument| {
        let Some(length) = old.relocated_length(cursor) else {
            return operand::parse(cursor, argument);
        };
        let (start, kept) = (cursor.position(), old.relocated(cursor.limited(length)));
        cursor.advance(length);
        let unknown = Error::new(ErrorKind::BadOperand, "this operand needs a linker");
        *argument = kept.filter(|_| is_same).ok_or(unknown.at(cursor.since(start)))?;
        Ok(())
    })?;
    if is_same {
        old.lend_descriptor(&mut line.arguments);
        if let (None, Some(control)) = (line.builder.control, old.instruction.control()) {
            line.give_control(control, cursor.since(start))?;
        }
    }
    line.resolve(isa, parser, cursor)
}

impl Old<'_> {
    /// The length of the operand that starts here, if a relocation fills it in. nvdisasm shows such a
    /// number as `32@lo(name)` or `` `(name) ``.
    fn relocated_length(&self, cursor: &Cursor) -> Option<usize> {
        let text = cursor.rest().split(|byte| b",;{".contains(byte)).next()?.trim_ascii_end();
        let text = str::from_utf8(text).ok()?;
        let (before, name) = text.split_once('(')?;
        let is_relocated = match before.as_bytes() {
            [.., b'`'] if name.starts_with(".L") => false,
            [.., b'`'] => self.goal.is_none() || (self.is_external)(name.trim_end_matches(')')),
            [.., b'@', _, _] => true,
            _ => false,
        };
        // The register of ``RET.REL R4 `(name)`` is an operand of its own.
        let is_own = before.contains('[') || !cursor.peek().is_ascii_alphabetic();
        (is_relocated && is_own).then_some(text.len())
    }

    /// The old operand's numbers, with the signs and the registers of the text.
    fn relocated(&self, mut cursor: Cursor) -> Option<Argument> {
        let mut olds = self.arguments.iter();
        let mut flags = operand::take_signs(&mut cursor);
        take_segment(&mut cursor);
        if cursor.peek() != b'[' {
            let goal = self.goal.map(|goal| Argument::new(Given::TextAddress(goal as i64)));
            return goal.or_else(|| olds.find(|it| is_number(it)).copied());
        }
        let mut value = olds.find_map(in_brackets)?;
        cursor.advance(cursor.rest().iter().rposition(|&byte| byte == b'[')? + 1);
        while let Some(register) = register::take(&mut cursor) {
            let Value::Address(address) = value else { return None };
            value = Value::Address(address.with_register(register));
            name::take_suffixes(&mut cursor, &mut flags).ok()?;
            cursor.eat(b'+');
        }
        Some(Argument::from(value).with(flags))
    }

    /// Puts its `hidden[UR4]` before the same address, unless that has a descriptor.
    fn lend_descriptor(&self, arguments: &mut [Argument]) {
        let news = arguments.iter_mut().filter(|it| in_brackets(it).is_some());
        for (old, new) in self.arguments.iter().filter_map(in_brackets).zip(news) {
            if let (Some(old), Some(address)) = (address_in(Space::Hidden, old), in_brackets(new))
                && let Some(address) = address_in(Space::Memory, address)
            {
                let Terms { numbers: [_, base, uniform], offset, .. } = address.terms();
                let hidden = Address::from_parts(Space::Hidden, old.bank(), base, uniform, offset);
                *new = Argument::from(Value::Address(hidden)).with(new.flags());
            }
        }
    }
}

fn is_number(argument: &Argument) -> bool {
    use Value::*;
    let other = |value| matches!(value, Register(_) | Constant(_) | Address(_) | Keyword(_) | Off);
    !matches!(argument.given(), Given::Value(value) if other(value))
}

fn in_brackets(argument: &Argument) -> Option<Value> {
    match argument.given() {
        Given::Value(value @ (Value::Address(_) | Value::Constant(_))) => Some(value),
        _ => None,
    }
}

fn address_in(space: Space, value: Value) -> Option<Address> {
    let Value::Address(address) = value else { return None };
    (address.space() == space).then_some(address)
}
