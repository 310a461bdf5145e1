//! From text to an instruction.

use core::ops::Range;

use gpuisa_tables::sass::{Group, Isa, MNEMONICS};

use super::build::{Wish, select};
use super::form::GroupValues;
use super::spelling::{control, operand, register, take_segment};
use super::{Guard, encode, validate};
use crate::argument::Given;
use crate::instruction::MAX_OPERANDS;
use crate::text::cursor::Cursor;
use crate::text::{Parsed, Parser, Warning, notes};
use crate::{Argument, Builder, Error, ErrorKind, Opcode, Value};

/// A modifier's text, and where it ends in the line.
#[derive(Clone, Copy, Default)]
struct Suffix<'a> {
    text: &'a [u8],
    end: usize,
}

impl Wish for Suffix<'_> {
    fn value_in(&self, group: &Group) -> Option<u8> {
        let mut spelled = group.choices.iter().filter(|choice| !choice.is_default);
        spelled
            .find(|choice| choice.text.as_bytes().eq_ignore_ascii_case(self.text))
            .map(|choice| choice.value)
    }

    fn is_off(&self) -> bool {
        false
    }

    fn refusal(&self) -> Error {
        let message =
            "this modifier does not go with this opcode, these operands and the other modifiers";
        Error::new(ErrorKind::BadModifier, message).at(self.end - self.text.len()..self.end)
    }
}

pub(crate) fn parse(
    isa: &'static Isa,
    parser: &Parser,
    cursor: &mut Cursor,
) -> Result<Parsed, Error> {
    let line_start = cursor.position();
    let control = control::parse(cursor)?;
    let control_span = cursor.since(line_start);
    if let Some(control) = control {
        encode::control_bits(&isa.common, control)
            .map_err(|error| error.at(control_span.clone()))?;
    }
    let guard = parse_guard(isa, cursor)?;
    let start = cursor.position();
    let opcode = parse_mnemonic(cursor)?;
    let suffixes = parse_suffixes(cursor)?;
    let name_span = cursor.since(start);
    let operands = Operands::parse(cursor)?;
    let notes_start = cursor.position();
    let notes = notes::parse(cursor)?;
    let (notes_span, whole) = (cursor.since(notes_start), cursor.since(line_start));
    cursor.eat(b';');
    if !cursor.at_end() {
        return Err(cursor.error("expected a comma or the end of the line"));
    }

    let builder = Builder { guard, control, ..Builder::new(parser.target, opcode) };
    let mut instruction =
        select(isa, &builder, &suffixes, operands.arguments()).map_err(|misfit| {
            let error = misfit.error;
            let operand = error.operand().and_then(|index| operands.span(index));
            error.at(error.span().or(operand).unwrap_or(name_span))
        })?;
    instruction.ignored = notes.ignored;
    encode::word(isa, &instruction).map_err(|error| error.at(notes_span))?;
    if !notes.illegal {
        let span = if control.is_some() { control_span } else { whole };
        validate::validate(isa, &instruction).map_err(|error| error.at(span))?;
    }
    Ok(Parsed { instruction, warning: control.is_none().then_some(Warning::DefaultControl) })
}

fn parse_guard(isa: &Isa, cursor: &mut Cursor) -> Result<Option<Guard>, Error> {
    let start = cursor.position();
    if !cursor.eat(b'@') {
        return Ok(None);
    }
    let negated = cursor.eat(b'!');
    let predicate =
        register::take(cursor).ok_or_else(|| cursor.error("expected a predicate, such as P0"))?;
    let guard = Guard { predicate, negated };
    encode::guard_bits(&isa.common, guard).map_err(|error| error.at(cursor.since(start)))?;
    Ok(Some(guard))
}

fn parse_mnemonic(cursor: &mut Cursor) -> Result<Opcode, Error> {
    let start = cursor.position();
    match take_segment(cursor) {
        [] => Err(cursor.error("expected a mnemonic")),
        name => MNEMONICS.find(name).map(Opcode).ok_or_else(|| {
            Error::new(ErrorKind::UnknownMnemonic, "unknown mnemonic").at(cursor.since(start))
        }),
    }
}

fn parse_suffixes<'a>(
    cursor: &mut Cursor<'a>,
) -> Result<heapless::Vec<Suffix<'a>, { size_of::<GroupValues>() }>, Error> {
    let mut suffixes = heapless::Vec::<Suffix, _>::new();
    while cursor.eat(b'.') {
        let start = cursor.position();
        let text = take_segment(cursor);
        let refuse = |message| Error::new(ErrorKind::BadModifier, message).at(cursor.since(start));
        if text.is_empty() {
            return Err(cursor.error("expected a modifier"));
        }
        if suffixes.iter().any(|earlier| earlier.text == text && !text.starts_with(b"?")) {
            return Err(refuse("this modifier is given twice"));
        }
        suffixes
            .push(Suffix { text, end: start + text.len() })
            .map_err(|_| refuse("too many modifiers"))?;
    }
    Ok(suffixes)
}

/// The operands of a line, and where each is.
struct Operands {
    arguments: [Argument; MAX_OPERANDS],
    spans: [(u32, u32); MAX_OPERANDS],
    count: usize,
}

impl Operands {
    fn parse(cursor: &mut Cursor) -> Result<Self, Error> {
        let arguments = [Argument::new(Given::Value(Value::Off)); _];
        let mut operands = Self { arguments, spans: [(0, 0); _], count: 0 };
        let mut more = !cursor.at_end() && cursor.peek() != b'{';
        while more {
            let start = cursor.position();
            let argument = operand::parse(cursor)?;
            let span = cursor.since(start);
            let free = operands.arguments.iter_mut().zip(&mut operands.spans).nth(operands.count);
            let (place, place_span) = free.ok_or_else(|| {
                Error::new(ErrorKind::OperandCount, "too many operands").at(span.clone())
            })?;
            (*place, *place_span) = (argument, (span.start as u32, span.end as u32));
            operands.count += 1;
            more = cursor.eat(b',');
        }
        Ok(operands)
    }

    fn arguments(&self) -> &[Argument] {
        self.arguments.get(..self.count).unwrap_or(&[])
    }

    fn span(&self, index: usize) -> Option<Range<usize>> {
        self.spans.get(index).map(|&(start, end)| start as usize..end as usize)
    }
}
