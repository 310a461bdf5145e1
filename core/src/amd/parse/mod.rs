//! From text to an instruction: the line is read into arguments and modifiers, and then built.

mod line;
mod mnemonic;
mod modifier;
mod operand;
mod register;

use core::ops::Range;

use gpuisa_tables::amd::{Isa, ModifierTraits, Shape};
use heapless::Vec;

use self::line::{Culprit, Line};
use self::mnemonic::{Operation, mnemonic};
use self::operand::OwnSyntax;
use super::build::{self, Attempt};
use super::{decode, encode, form, later_rules, modifiers, symbolic};
use crate::types::text::cursor::Cursor;
use crate::types::text::notes::{self, Notes};
use crate::types::text::{ListingVersion, Parsed, Parser, Warning};
use crate::{Argument, Error, ErrorKind, Instruction, Opcode};

pub(crate) fn parse(isa: &Isa, parser: &Parser, cursor: &mut Cursor) -> Result<Parsed, Error> {
    let start = cursor.position();
    let first = mnemonic(isa, parser.target, cursor)?;
    let mut instruction = Instruction::unread(parser.target);
    let mut attempt = Attempt::new(isa, &mut instruction);
    attempt.text_address = Some(&parser.address);
    attempt.is_version_1 = parser.listing_version == ListingVersion::V1;
    attempt.is_current = !attempt.is_version_1;
    parse_operands(first, start, cursor, &mut attempt)?;
    let warning = attempt.lost_low_word.then_some(Warning::LowWordLost);
    Ok(Parsed { instruction, warning, no_ops: 0 })
}

/// The cursor is behind the mnemonic, which is at `start`.
fn parse_operands(
    first: Operation,
    start: usize,
    cursor: &mut Cursor,
    attempt: &mut Attempt,
) -> Result<(), Error> {
    let mut line = Line {
        isa: attempt.isa,
        target: attempt.instruction.target(),
        arguments: Vec::new(),
        modifiers: Vec::new(),
        second: None,
        has_early_format: false,
        is_after_comma: false,
        culprit: None,
        culprit_span: cursor.since(start),
    };
    loop {
        let mut ahead = *cursor;
        let mut outcome = line.read(first.opcode, &mut ahead);
        if outcome.is_ok() {
            outcome = line.build(first, &mut ahead, attempt);
        }
        let Err(error) = &outcome else { return Ok(()) };
        match (error.span(), line.culprit, Culprit::of(error)) {
            (Some(_), ..) => return Err(*error),
            (None, None, culprit @ Some(_)) => line.culprit = culprit,
            (None, ..) => return Err(error.at(line.culprit_span)),
        }
    }
}

impl Line<'_> {
    /// Reads all from the first mnemonic's end to the notes.
    #[inline(never)]
    fn read(&mut self, mut opcode: Opcode, cursor: &mut Cursor) -> Result<(), Error> {
        self.arguments.clear();
        self.modifiers.clear();
        (self.second, self.has_early_format, self.is_after_comma) = (None, false, false);
        let mut guide = self.guide(opcode)?;
        // Commas are optional, as in llvm-mc.
        while !cursor.at_end() && !notes::start_here(cursor) {
            if !cursor.rest().starts_with(b"::") {
                self.operand_or_modifier(opcode, guide, cursor)?;
                self.is_after_comma = cursor.eat(b',');
            } else if self.second.is_none() {
                (opcode, guide) = self.second_mnemonic(cursor)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// A form of `opcode`. Operands with a syntax of their own stand at the same place in all.
    fn guide(&self, opcode: Opcode) -> Result<Shape, Error> {
        let first = form::shapes_of(self.isa, opcode).next();
        first.map(|(_, shape)| shape).ok_or_else(|| self.target.lacks(opcode))
    }

    /// Takes `::` and the mnemonic behind it.
    fn second_mnemonic(&mut self, cursor: &mut Cursor) -> Result<(Opcode, Shape), Error> {
        cursor.advance(2);
        let start = cursor.position();
        let Operation { opcode, .. } = mnemonic(self.isa, self.target, cursor)?;
        self.second = Some((opcode, self.arguments.len() as u8));
        Ok((opcode, self.guide(opcode).map_err(|error| error.at(cursor.since(start)))?))
    }

    /// Takes the notes, and builds the instruction.
    #[inline(never)]
    fn build(
        &mut self,
        first: Operation,
        cursor: &mut Cursor,
        attempt: &mut Attempt,
    ) -> Result<(), Error> {
        self.settle_hint()?;
        let notes_start = cursor.position();
        let notes = if cursor.rest().is_empty() { Notes::default() } else { notes::parse(cursor)? };
        if !cursor.at_end() {
            return Err(cursor.error("expected the end of the line"));
        }
        let first_count = self.second.map_or(self.arguments.len(), |(_, index)| index.into());
        let (operands, second_operands) =
            self.arguments.split_at_checked(first_count).unwrap_or_default();
        let mut request = first.request(self.target, operands);
        request.builder.paired = self.second.map(|(opcode, _)| (opcode, second_operands));
        (request.builder.modifiers, request.validated) = (&self.modifiers, !notes.illegal);
        attempt.is_current = !notes.illegal && !attempt.is_version_1;
        if cfg_select! { feature = "fast" => super::fast::choose(&request, attempt).is_none(), _ => true }
        {
            build::choose(&request, attempt)?;
            if attempt.is_current {
                later_rules::check(self.isa, attempt.instruction)?;
            }
        }
        if self.modifiers.len() > 1 {
            self.check_order(attempt.instruction)?;
        }
        if notes.ignored != [0; 2] {
            self.add_ignored_bits(notes.ignored, attempt)
                .map_err(|error| error.at(cursor.since(notes_start)))?;
        }
        Ok(())
    }

    /// Some of the bits that version 1 called ignored have since become modifiers.
    #[inline(never)]
    fn add_ignored_bits(&self, bits: [u64; 2], attempt: &mut Attempt) -> Result<(), Error> {
        let instruction = &mut *attempt.instruction;
        let (mut bytes, form) = ([0; Instruction::MAX_LENGTH], instruction.form);
        encode::encode(self.isa, instruction, &mut bytes)?;
        instruction.ignored = bits;
        let outcome = encode::encode(self.isa, instruction, &mut []).map(drop);
        if outcome.is_ok() || !attempt.is_version_1 {
            return outcome;
        }
        let (flips, operands) = (instruction.ignored_bits().to_le_bytes(), instruction.operands);
        bytes.iter_mut().zip(flips).for_each(|(byte, flip)| *byte ^= flip);
        let is_decoded = decode::decode_into(self.isa, &bytes, instruction).is_ok();
        if is_decoded && (instruction.form, instruction.operands) == (form, operands) {
            Ok(())
        } else {
            outcome
        }
    }

    fn operand_or_modifier(
        &mut self,
        opcode: Opcode,
        guide: Shape,
        cursor: &mut Cursor,
    ) -> Result<(), Error> {
        let index =
            self.arguments.len().wrapping_sub(self.second.map_or(0, |(_, first)| first.into()));
        // Wait counts and the like start with words that are neither registers nor modifiers.
        let syntax = operand::own_syntax(guide, index);
        let is_word = syntax.is_none()
            && cursor.peek().is_ascii_alphabetic()
            && !register::is_numbered(cursor);
        if is_word && self.modifier(opcode, cursor)? {
            return Ok(());
        }
        self.argument(opcode, index, syntax, cursor)
    }

    #[inline(never)]
    fn argument(
        &mut self,
        opcode: Opcode,
        index: usize,
        syntax: Option<OwnSyntax>,
        cursor: &mut Cursor,
    ) -> Result<(), Error> {
        let start = cursor.position();
        let argument = match syntax {
            Some(syntax) => syntax.parse(self.isa, cursor),
            None => self.operand(opcode, index, cursor),
        };
        self.add_argument(&argument, cursor.since(start))
    }

    fn add_argument(
        &mut self,
        argument: &Result<Argument, Error>,
        span: Range<usize>,
    ) -> Result<(), Error> {
        let argument =
            argument.as_ref().map_err(|error| symbolic::with_target(error, self.target))?;
        self.note(Culprit::Argument(self.arguments.len() as u8), &span);
        if self.modifiers.len() > usize::from(self.has_early_format) {
            return Err(
                Error::new(ErrorKind::Syntax, "an operand cannot follow a modifier").at(span)
            );
        }
        let too_many = |_| Error::new(ErrorKind::OperandCount, "too many operands").at(span);
        self.arguments.push(*argument).map_err(too_many)
    }

    /// llvm-mc takes modifiers only in the order in which it prints them.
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
                Err(Error::new(ErrorKind::BadModifier, "{} must come before {}")
                    .with(later)
                    .with(earlier))
            }
            None => Ok(()),
        }
    }
}
