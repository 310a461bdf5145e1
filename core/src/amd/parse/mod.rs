//! From text to an instruction: the line is read into arguments and modifiers, and then built.

mod modifier;
mod operand;
mod register;
mod usual;

use core::ops::Range;

use gpuisa_tables::amd::{Isa, ModifierTraits, Shape, Suffix};
use heapless::Vec;

use super::build::{self, Attempt, Request};
use super::print::ALTERNATIVE;
use super::{encode, form, modifiers};
use crate::instruction::MAX_OPERANDS;
use crate::text::cursor::Cursor;
use crate::text::notes::{self, Notes};
use crate::text::{Parsed, Parser, Warning};
use crate::{Argument, Builder, Error, ErrorKind, Instruction, Modifier, Opcode, Target, target};

const MAX_MODIFIERS: usize = 12;

/// A part of the line, compactly.
#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

/// What a line has said so far.
struct Line<'a> {
    isa: &'a Isa,
    target: Target,
    arguments: Vec<Argument, MAX_OPERANDS>,
    argument_spans: Vec<Span, MAX_OPERANDS>,
    modifiers: Vec<(Modifier, i32), MAX_MODIFIERS>,
    modifier_spans: Vec<Span, MAX_MODIFIERS>,
    /// It has a buffer format in the old spelling, which stands before the last operand.
    has_early_format: bool,
    is_after_comma: bool,
}

/// A mnemonic, as read.
#[derive(Clone, Copy)]
struct Operation {
    opcode: Opcode,
    suffix: Option<Suffix>,
    alternative: bool,
    span: Span,
}

impl Operation {
    #[inline]
    fn request<'a>(self, parser: &Parser, operands: &'a [Argument]) -> Request<'a> {
        Request {
            builder: Builder::new(parser.target, self.opcode),
            operands,
            suffix: self.suffix,
            alternative: self.alternative,
            address: parser.address,
            from_text: true,
            validated: true,
        }
    }
}

#[inline]
pub(crate) fn parse(isa: &Isa, parser: &Parser, cursor: &mut Cursor) -> Result<Parsed, Error> {
    let first = mnemonic(isa, parser.target, cursor)?;
    let mut attempt = Attempt::new(parser.target, first.opcode);
    if parse_usual(isa, parser, first, cursor, &mut attempt).is_none() {
        parse_any(isa, parser, first, cursor, &mut attempt)?;
    }
    let warning = attempt.lost_low_word.then_some(Warning::LowWordLost);
    Ok(Parsed { instruction: attempt.instruction, warning })
}

#[inline(never)]
fn parse_usual(
    isa: &Isa,
    parser: &Parser,
    operation: Operation,
    cursor: &Cursor,
    attempt: &mut Attempt,
) -> Option<()> {
    let mut arguments = usual::Arguments::new();
    usual::arguments(isa, operation.opcode, cursor, &mut arguments)?;
    build::usual::build(isa, &operation.request(parser, &arguments), attempt)
}

#[inline(never)]
fn parse_any(
    isa: &Isa,
    parser: &Parser,
    first: Operation,
    cursor: &mut Cursor,
    attempt: &mut Attempt,
) -> Result<(), Error> {
    let target = parser.target;
    let mut line = Line {
        isa,
        target,
        arguments: Vec::new(),
        argument_spans: Vec::new(),
        modifiers: Vec::new(),
        modifier_spans: Vec::new(),
        has_early_format: false,
        is_after_comma: false,
    };
    line.operation(first, cursor)?;
    let first_count = line.arguments.len();
    let mut second = None;
    if cursor.rest().starts_with(b"::") {
        cursor.advance(2);
        let operation = mnemonic(isa, target, cursor)?;
        line.operation(operation, cursor)?;
        second = Some(operation.opcode);
    }
    if !line.modifiers.is_empty() {
        line.settle_hint()?;
    }
    let notes_start = cursor.position();
    let notes = if cursor.rest().is_empty() { Notes::default() } else { notes::parse(cursor)? };
    if !cursor.at_end() {
        return Err(cursor.error("expected the end of the line"));
    }

    let (operands, second_operands) =
        line.arguments.split_at_checked(first_count).unwrap_or_default();
    let paired = second.map(|opcode| (opcode, second_operands));
    let builder =
        Builder { paired, ..Builder::new(target, first.opcode).modifiers(&line.modifiers) };
    let request = Request { builder, validated: !notes.illegal, ..first.request(parser, operands) };
    build::choose(isa, &request, attempt).map_err(|error| line.locate(error, first.span))?;
    let instruction = &mut attempt.instruction;
    if line.modifiers.len() > 1 {
        line.check_order(instruction)?;
    }
    if notes.ignored != [0; 2] {
        instruction.ignored = notes.ignored;
        encode::encode_any(isa, instruction, &mut [])
            .map_err(|error| error.at(cursor.since(notes_start)))?;
    }
    Ok(())
}

impl Line<'_> {
    /// Reads an operation's operands and modifiers. Commas are optional, as in llvm-mc.
    fn operation(&mut self, operation: Operation, cursor: &mut Cursor) -> Result<(), Error> {
        // Operands with a syntax of their own stand at the same place in all forms of an opcode.
        let mut shapes = form::shapes_of(self.isa, operation.opcode);
        let (_, guide) = shapes
            .next()
            .ok_or_else(|| self.locate(self.target.lacks(operation.opcode), operation.span))?;
        let first = self.arguments.len();
        while !cursor.at_end() && !cursor.rest().starts_with(b"::") && !notes::start_here(cursor) {
            let index = self.arguments.len() - first;
            self.operand_or_modifier(operation.opcode, guide, index, cursor).map_err(|error| {
                if error.kind() == ErrorKind::NotOnTarget { error.with(self.target) } else { error }
            })?;
            self.is_after_comma = cursor.eat(b',');
        }
        Ok(())
    }

    #[inline]
    fn operand_or_modifier(
        &mut self,
        opcode: Opcode,
        guide: Shape,
        index: usize,
        cursor: &mut Cursor,
    ) -> Result<(), Error> {
        let start = cursor.position();
        // Wait counts and the like start with words that are neither registers nor modifiers.
        let slot = guide.operand(index);
        if let Some(argument) = slot.and_then(|slot| operand::symbolic(self.isa, slot, cursor)) {
            return self.add_argument(argument?, cursor.since(start));
        }
        if let Some(register) = register::plain(cursor) {
            return self.add_argument(register.into(), cursor.since(start));
        }
        if cursor.peek().is_ascii_alphabetic() && self.modifier(opcode, cursor)? {
            return Ok(());
        }
        let argument = self.operand(opcode, index, cursor)?;
        self.add_argument(argument, cursor.since(start))
    }

    #[inline(always)]
    fn add_argument(&mut self, argument: Argument, span: Range<usize>) -> Result<(), Error> {
        if self.modifiers.len() > usize::from(self.has_early_format) {
            return Err(
                Error::new(ErrorKind::Syntax, "an operand cannot follow a modifier").at(span)
            );
        }
        if self.arguments.push(argument).is_err()
            || self.argument_spans.push(span.clone().into()).is_err()
        {
            return Err(Error::new(ErrorKind::OperandCount, "too many operands").at(span));
        }
        Ok(())
    }

    /// Gives an error the span of the operand or modifier that it names.
    #[cold]
    fn locate(&self, error: Error, otherwise: Span) -> Error {
        let operand = error.operand().and_then(|index| self.argument_spans.get(index));
        let modifiers = self.modifiers.iter().zip(&self.modifier_spans);
        let modifier =
            modifiers.rev().find(|((modifier, _), _)| Some(*modifier) == error.modifier());
        let Span(start, end) =
            operand.or(modifier.map(|(_, span)| span)).copied().unwrap_or(otherwise);
        error.at(start as usize..end as usize)
    }

    /// llvm-mc takes modifiers only in the order in which it prints them.
    #[inline]
    fn check_order(&self, instruction: &Instruction) -> Result<(), Error> {
        let fields = form::shape(self.isa, instruction.form.id).modifiers();
        let rank = |modifier| {
            let is_policy = fields.clone().any(|field| {
                modifiers::name(field) == modifier && field.is(ModifierTraits::POLICY)
            });
            fields.clone().position(|field| {
                if is_policy {
                    field.is(ModifierTraits::POLICY)
                } else {
                    modifiers::name(field) == modifier
                }
            })
        };
        match self
            .modifiers
            .array_windows()
            .find(|[(earlier, _), (later, _)]| rank(*earlier) > rank(*later))
        {
            Some(&[(earlier, _), (later, _)]) => {
                let error = Error::new(ErrorKind::BadModifier, "{} must come before {}")
                    .with(later)
                    .with(earlier);
                Err(self.locate(error, Span::default()))
            }
            None => Ok(()),
        }
    }
}

/// Takes a mnemonic. It is nearly always a whole token.
#[inline]
fn mnemonic(isa: &Isa, target: Target, cursor: &mut Cursor) -> Result<Operation, Error> {
    let (start, token) = (cursor.position(), cursor.peek_token());
    let Some(operation) = operation_named(isa, token, start) else {
        return rare_mnemonic(isa, target, cursor);
    };
    cursor.advance(token.len());
    Ok(operation)
}

#[cold]
fn rare_mnemonic(isa: &Isa, target: Target, cursor: &mut Cursor) -> Result<Operation, Error> {
    let (start, word) = (cursor.position(), cursor.word().as_bytes());
    if word.is_empty() {
        return Err(cursor.error("expected an instruction"));
    }
    let (name, alternative) =
        word.strip_suffix(ALTERNATIVE.as_bytes()).map_or((word, false), |name| (name, true));
    match operation_named(isa, name, start) {
        Some(operation) => Ok(Operation { alternative, ..operation }),
        None => Err(unknown_mnemonic(target, split_suffix(word).0).at(cursor.since(start))),
    }
}

fn operation_named(isa: &Isa, word: &[u8], start: usize) -> Option<Operation> {
    let (name, suffix) = split_suffix(word);
    let (opcode, is_long) = form::opcode_named(isa, name)?;
    let suffix = match suffix {
        None | Some(Suffix::E64) if is_long => Some(Suffix::E64),
        _ if is_long => return None,
        any => any,
    };
    Some(Operation { opcode, suffix, alternative: false, span: (start..start + word.len()).into() })
}

#[inline]
fn split_suffix(word: &[u8]) -> (&[u8], Option<Suffix>) {
    // Comparing words ignores letter case at no cost.
    const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
    let short = || word.iter().fold(0, |tail: u64, &byte| tail >> 8 | u64::from(byte) << 56);
    let tail = word.last_chunk().map_or_else(short, |tail| u64::from_le_bytes(*tail));
    let suffixes = [Suffix::E32, Suffix::E64, Suffix::Sdwa, Suffix::E64Dpp, Suffix::Dpp];
    let split = suffixes.into_iter().find_map(|suffix| {
        let (text, length) = suffix.padded();
        let spare = 64 - 8 * length as u32;
        let matches = (tail ^ u64::from_le_bytes(*text).wrapping_shl(spare)).wrapping_shr(spare)
            & !LOWER_CASE
            == 0;
        let name = word.get(..word.len().checked_sub(length)?).filter(|_| matches)?;
        Some((name, Some(suffix)))
    });
    split.unwrap_or((word, None))
}

#[cold]
fn unknown_mnemonic(target: Target, name: &[u8]) -> Error {
    let has_it = |other: &Target| match other.isa() {
        Some(target::Isa::Amd(isa)) => {
            form::opcode_named(isa, name).is_some_and(|(opcode, _)| other.supports(opcode))
        }
        _ => false,
    };
    match Target::all().find(has_it) {
        Some(other) => {
            Error::new(ErrorKind::NotOnTarget, "{} does not have this instruction; {} does")
                .with(target)
                .with(other)
        }
        None => Error::new(ErrorKind::UnknownMnemonic, "unknown instruction"),
    }
}
