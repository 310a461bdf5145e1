//! From text to an instruction.

use core::ops::Range;

use gpuisa_tables::sass::{Group, Isa, MNEMONICS};

use super::build::{Misfit, Wish, select};
use super::form::GroupValues;
use super::spelling::{control, operand, register, take_segment};
use super::{Control, Guard, encode, validate};
use crate::argument::Given;
use crate::instruction::MAX_OPERANDS;
use crate::text::cursor::Cursor;
use crate::text::{Parsed, Parser, Warning, notes};
use crate::{Argument, Builder, Error, ErrorKind, Instruction, Opcode, Value};

/// A modifier's text, and where it ends in the line.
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

/// The suffixes of a mnemonic. Each form reads them from the line anew, which takes no room.
#[derive(Clone)]
struct Suffixes<'a>(Cursor<'a>);

impl<'a> Iterator for Suffixes<'a> {
    type Item = Suffix<'a>;

    fn next(&mut self) -> Option<Suffix<'a>> {
        let start = self.0.eat(b'.').then_some(self.0.position())?;
        let text = take_segment(&mut self.0);
        Some(Suffix { text, end: start + text.len() })
    }
}

/// The steps are not inlined, so that their stack frames do not add up.
#[inline(never)]
pub(crate) fn parse(
    isa: &'static Isa,
    parser: &Parser,
    cursor: &mut Cursor,
) -> Result<Parsed, Error> {
    let start = cursor.position();
    let mut builder = Builder::new(parser.target, Opcode(0));
    builder.control = parse_control(isa, cursor)?;
    let control_span = cursor.since(start);
    builder.guard = parse_guard(isa, cursor)?;
    let name_start = cursor.position();
    builder.opcode = parse_mnemonic(cursor)?;
    let suffixes = Suffixes(*cursor);
    skip_suffixes(cursor)?;
    let name_span = cursor.since(name_start);
    let mut operands = Operands::NONE;
    operands.parse(cursor)?;

    let mut selected = select(isa, &builder, suffixes, operands.arguments());
    let instruction = selected.as_mut().map_err(|Misfit { error, .. }| {
        let operand = error.operand().and_then(|index| operands.span(index));
        error.at(error.span().or(operand).unwrap_or(name_span))
    })?;
    let rule_span = if builder.control.is_some() { control_span } else { cursor.since(start) };
    finish(isa, instruction, rule_span, cursor)?;
    let warning = builder.control.is_none().then_some(Warning::DefaultControl);
    Ok(Parsed { instruction: *instruction, warning })
}

/// Takes the notes and the end of the line, and validates unless the notes say not to.
#[inline(never)]
fn finish(
    isa: &'static Isa,
    instruction: &mut Instruction,
    rule_span: Range<usize>,
    cursor: &mut Cursor,
) -> Result<(), Error> {
    let start = cursor.position();
    let notes = notes::parse(cursor)?;
    instruction.ignored = notes.ignored;
    encode::word(isa, instruction).map_err(|error| error.at(cursor.since(start)))?;
    cursor.eat(b';');
    if !cursor.at_end() {
        return Err(cursor.error("expected a comma or the end of the line"));
    }
    match notes.illegal {
        true => Ok(()),
        false => validate::validate(isa, instruction).map_err(|error| error.at(rule_span)),
    }
}

#[inline(never)]
fn parse_control(isa: &Isa, cursor: &mut Cursor) -> Result<Option<Control>, Error> {
    let start = cursor.position();
    let Some(control) = control::parse(cursor)? else { return Ok(None) };
    encode::control_bits(&isa.common, control).map_err(|error| error.at(cursor.since(start)))?;
    Ok(Some(control))
}

#[inline(never)]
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

#[inline(never)]
fn skip_suffixes(cursor: &mut Cursor) -> Result<(), Error> {
    let all = Suffixes(*cursor);
    let mut count = 0;
    while cursor.eat(b'.') {
        let start = cursor.position();
        let text = take_segment(cursor);
        if text.is_empty() {
            return Err(cursor.error("expected a modifier"));
        }
        let fault = if count == size_of::<GroupValues>() {
            "too many modifiers"
        } else if all.clone().take(count).any(|earlier| earlier.text.eq_ignore_ascii_case(text)) {
            "this modifier is given twice"
        } else {
            count += 1;
            continue;
        };
        return Err(Error::new(ErrorKind::BadModifier, fault).at(cursor.since(start)));
    }
    Ok(())
}

/// The operands of a line, and where each is.
struct Operands {
    arguments: [Argument; MAX_OPERANDS],
    spans: [(u32, u32); MAX_OPERANDS],
    count: usize,
}

impl Operands {
    const NONE: Self = Self {
        arguments: [Argument::new(Given::Value(Value::Off)); _],
        spans: [(0, 0); _],
        count: 0,
    };

    #[inline(never)]
    fn parse(&mut self, cursor: &mut Cursor) -> Result<(), Error> {
        let mut more = !cursor.at_end() && cursor.peek() != b'{';
        while more {
            let start = cursor.position();
            let argument = operand::parse(cursor)?;
            let span = cursor.since(start);
            let free = self.arguments.iter_mut().zip(&mut self.spans).nth(self.count);
            let (place, place_span) = free.ok_or_else(|| {
                Error::new(ErrorKind::OperandCount, "too many operands").at(span.clone())
            })?;
            (*place, *place_span) = (argument, (span.start as u32, span.end as u32));
            self.count += 1;
            more = cursor.eat(b',');
        }
        Ok(())
    }

    fn arguments(&self) -> &[Argument] {
        self.arguments.get(..self.count).unwrap_or(&[])
    }

    fn span(&self, index: usize) -> Option<Range<usize>> {
        self.spans.get(index).map(|&(start, end)| start as usize..end as usize)
    }
}
