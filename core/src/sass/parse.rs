//! From text to an instruction.

use core::ops::Range;

use gpuisa_tables::sass::{Isa, MNEMONICS, MODIFIERS, Word, common};

use super::build::modifiers::Wishes;
use super::build::select::{Match, Miss, Request};
use super::spelling::{annotations, control, far, name, note, operand, register, take_segment};
use super::{Control, Guard, build, decode, encode, form, scan, schedule, validate};
use crate::types::argument::Given;
use crate::types::error::Detail;
use crate::types::instruction::MAX_OPERANDS;
use crate::types::target;
use crate::types::text::cursor::Cursor;
use crate::types::text::{ListingVersion, Parsed, Parser, Warning, notes};
use crate::{Argument, Builder, Error, ErrorKind, Instruction, Opcode, Target, Value};

/// What a line says, and where.
pub(super) struct Line<'a> {
    pub builder: Builder<'a>,
    wishes: Wishes,
    pub arguments: [Argument; MAX_OPERANDS],
    count: usize,
    /// The bits that annotations set beside the control bits.
    hints: Word,
    /// Where the control bits, the guard, the mnemonic and each operand start and end.
    spans: [[u32; 2]; FIRST_OPERAND + MAX_OPERANDS],
}

const CONTROL: usize = 0;
const GUARD: usize = 1;
const NAME: usize = 2;
const FIRST_OPERAND: usize = 3;

/// The steps are not inlined, so that their stack frames do not add up.
pub(crate) fn parse(
    isa: &'static Isa,
    parser: &Parser,
    cursor: &mut Cursor,
) -> Result<Parsed, Error> {
    let mut line = Line::new(parser.target);
    line.take_annotations(cursor)?;
    line.take_head(cursor)?;
    line.take_operands(isa, cursor, operand::parse)?;
    line.resolve(isa, parser, cursor)
}

impl Line<'_> {
    #[inline(always)]
    pub fn new(target: Target) -> Self {
        Self {
            builder: Builder::new(target, Opcode(0)),
            wishes: Wishes::NONE,
            arguments: [Argument::new(Given::Value(Value::Off)); _],
            count: 0,
            hints: Word::ZERO,
            spans: [[0; 2]; _],
        }
    }

    fn mark(&mut self, part: usize, span: Range<usize>) {
        if let Some(place) = self.spans.get_mut(part) {
            *place = [span.start as u32, span.end as u32];
        }
    }

    fn span(&self, part: usize) -> Range<usize> {
        self.spans.get(part).map_or(0..0, |&[start, end]| start as usize..end as usize)
    }

    /// They come off the end first, or `&req` would go on the last operand's expression.
    #[inline(never)]
    pub fn take_annotations(&mut self, cursor: &mut Cursor) -> Result<(), Error> {
        let Some(length) = annotations::find(cursor.rest()) else { return Ok(()) };
        let mut end = core::mem::replace(cursor, cursor.limited(length));
        end.advance(length);
        let start = end.position();
        let control = annotations::parse(&mut end, &mut self.hints)?;
        self.give_control(control, end.since(start))
    }

    pub fn give_control(&mut self, control: Control, span: Range<usize>) -> Result<(), Error> {
        self.mark(CONTROL, span.clone());
        match self.builder.control.replace(control) {
            Some(_) => Err(Error::new(ErrorKind::Syntax, "the control bits are given twice")),
            None => encode::write_control(control, &mut { Word::ZERO }),
        }
        .map_err(|error| error.at(span))
    }

    #[inline(never)]
    pub fn take_head(&mut self, cursor: &mut Cursor) -> Result<(), Error> {
        let start = cursor.position();
        if let Some(control) = control::parse(cursor)? {
            self.give_control(control, cursor.since(start))?;
        }
        let start = cursor.position();
        self.builder.guard = parse_guard(cursor)?;
        self.mark(GUARD, cursor.since(start));
        let start = cursor.position();
        self.builder.opcode = parse_mnemonic(cursor)?;
        // Behind a blank, `.Lloop` is a label.
        let is_at_label = |cursor: &Cursor| {
            cursor.rest().starts_with(b".L") && cursor.since(0).end < cursor.position()
        };
        while !is_at_label(cursor) && cursor.eat(b'.') {
            let start = cursor.position();
            let fault = match take_segment(cursor) {
                [] => return Err(cursor.error("expected a modifier")),
                text => match name::find(&MODIFIERS, text) {
                    Some(modifier) if self.wishes.push(modifier) => continue,
                    Some(_) => "too many modifiers",
                    None => "unknown modifier",
                },
            };
            return Err(Error::new(ErrorKind::BadModifier, fault).at(cursor.since(start)));
        }
        self.mark(NAME, cursor.since(start));
        Ok(())
    }

    /// `take` takes an ordinary one.
    #[inline(never)]
    pub fn take_operands(
        &mut self,
        isa: &'static Isa,
        cursor: &mut Cursor,
        take: impl Fn(&mut Cursor, &mut Argument) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_over = |cursor: &Cursor| {
            let is_note = || note::TWIN.starts_here(cursor) || note::REUSE.starts_here(cursor);
            cursor.at_end() || notes::start_here(cursor) || is_note()
        };
        let mut more = !is_over(cursor);
        while more {
            let (start, mut argument) = (cursor.position(), Argument::from(Value::Off));
            if cursor.peek() == b'[' && far::is_taken_by(isa, self.builder.opcode) {
                let [address, offset] = far::take(cursor)?;
                self.add(address, cursor.since(start))?;
                argument = offset;
            } else if cursor.peek().is_ascii_lowercase() && self.ends_in_label(isa, *cursor) {
                argument = Argument::new(operand::parse_immediate(cursor)?);
            } else {
                take(cursor, &mut argument)?;
            }
            self.add(argument, cursor.since(start))?;
            // Only a space stands between a register and the offset that is added to it: `BRX R2 -0x10`.
            let is_joined = matches!(argument.given(), Given::Value(Value::Register(_)))
                && matches!(
                    cursor.rest(),
                    [b'0', b'x' | b'X', ..] | [b'-', b'0', b'x' | b'X', ..] | [b'`', ..]
                );
            more = is_joined || cursor.eat(b',');
        }
        Ok(())
    }

    /// Whether only a branch's label is left, which may be called `r1`.
    #[cold]
    fn ends_in_label(&self, isa: &'static Isa, mut cursor: Cursor) -> bool {
        let name = cursor.word();
        cursor.at_end()
            && form::rows_of(isa, self.builder.opcode).any(|(_, row)| row.roles().has_target())
            && cursor.resolve(name).is_some()
    }

    fn add(&mut self, argument: Argument, span: Range<usize>) -> Result<(), Error> {
        let Some(place) = self.arguments.get_mut(self.count) else {
            return Err(Error::new(ErrorKind::OperandCount, "too many operands").at(span));
        };
        *place = argument;
        self.mark(FIRST_OPERAND + self.count, span);
        self.count += 1;
        Ok(())
    }

    pub fn resolve(
        &self,
        isa: &'static Isa,
        parser: &Parser,
        cursor: &mut Cursor,
    ) -> Result<Parsed, Error> {
        let request = Request {
            opcode: self.builder.opcode,
            encoding: None,
            wishes: &self.wishes,
            arguments: self.arguments.get(..self.count).unwrap_or(&[]),
            origin: operand::end(parser.address),
            is_version_1: parser.listing_version == ListingVersion::V1,
        };
        let ambiguity = || request.hidden_reading(isa).filter(|_| !note::TWIN.starts_here(cursor));
        match request.select(isa).and_then(|found| ambiguity().map_or(Ok(found), Err)) {
            Ok(mut found) => self.finish(&request, &mut found, parser, cursor),
            Err(miss) => Err(self.explain(miss, &request, cursor)),
        }
    }

    #[cold]
    fn explain(&self, miss: Miss, request: &Request, cursor: &Cursor) -> Error {
        let (error, name) = (miss.error(self.builder.target, request), self.span(NAME));
        let modifier = miss.modifier().filter(|&index| {
            request.wishes.all().get(index).copied() == error.modifier().map(|it| it.0)
        });
        let modifier = modifier.and_then(|index| {
            let mut parts = cursor.line().get(name.clone())?.split(|&byte| byte == b'.');
            let start = name.start
                + parts.by_ref().take(index + 1).map(|part| part.len() + 1).sum::<usize>();
            Some(start..start + parts.next()?.len())
        });
        let elsewhere = miss.modifier().and_then(|_| self.only_elsewhere(request));
        elsewhere.unwrap_or(error).at(modifier
            .or(error.operand().map(|index| self.span(FIRST_OPERAND + index)))
            .unwrap_or(name))
    }

    /// The error for a line that another architecture takes.
    fn only_elsewhere(&self, request: &Request) -> Option<Error> {
        let takes_it = |other: &Target| matches!(other.isa(), Some(target::Isa::Sass(isa)) if request.select(isa).is_ok());
        let target = self.builder.target;
        let other = target.nearest(takes_it)?;
        let error =
            Error::new(ErrorKind::NotOnTarget, "{} does not have {} with these modifiers; {} does");
        Some(error.with(target).with(Detail::Opcode(target, request.opcode)).with(other))
    }

    /// Takes the notes and the end of the line, and validates unless the notes say not to.
    #[inline(never)]
    fn finish(
        &self,
        request: &Request,
        found: &mut Match,
        parser: &Parser,
        cursor: &mut Cursor,
    ) -> Result<Parsed, Error> {
        let mut instruction = build::finish(&self.builder, request, found)
            .map_err(|error| error.at(self.span(GUARD)))?;
        let rule_span = if self.builder.control.is_some() {
            self.span(CONTROL)
        } else {
            cursor.since(self.span(GUARD).start)
        };
        let start = cursor.position();
        let is_illegal =
            (cursor.peek() == b'{' || request.is_version_1 || self.hints != Word::ZERO)
                && take_notes(&mut instruction, found, self.hints, request.is_version_1, cursor)
                    .map_err(|error| error.at(error.span().unwrap_or(cursor.since(start))))?;
        cursor.eat(b';');
        if !cursor.at_end() {
            return Err(cursor.error("expected a comma or the end of the line"));
        }
        if !is_illegal && !request.is_version_1 {
            let operand = |error: Error| self.span(FIRST_OPERAND + error.operand().unwrap_or(0));
            found.check_alignment().map_err(|error| error.at(operand(error)))?;
        }
        if !is_illegal {
            validate::check(found.row, &found.word).map_err(|error| error.at(rule_span))?;
        }
        let is_default = self.builder.control.is_none();
        let no_ops = match is_default && !request.is_version_1 {
            true => schedule::no_ops(found.row, &instruction, parser.is_in_stream)
                .map_err(|error| error.at(self.span(NAME)))?,
            false => 0,
        };
        Ok(Parsed { instruction, warning: is_default.then_some(Warning::DefaultControl), no_ops })
    }
}

/// Changes an instruction and its word as the notes and `hints` say, and tells whether the notes call it
/// illegal.
fn take_notes(
    instruction: &mut Instruction,
    found: &mut Match,
    hints: Word,
    is_version_1: bool,
    cursor: &mut Cursor,
) -> Result<bool, Error> {
    // The notes of an old listing count from the default bits of its time.
    let corrected = |found: &Match| match is_version_1 {
        true => found.row.isa.corrected_bits(found.index),
        false => Word::ZERO,
    };
    let difference = note::TWIN.parse(cursor)?;
    if difference.or(hints) != Word::ZERO {
        let word = found.word.xor(corrected(found)).xor(difference).or(hints);
        let twin = scan::identify(found.row.isa, &word)
            .filter(|(_, row)| row.opcode() == found.row.opcode());
        (found.index, found.row) = twin.ok_or(Error::new(
            ErrorKind::BadModifier,
            "these bits lead to no form of this opcode",
        ))?;
        *instruction = decode::read(instruction.target(), (found.index, found.row), &word);
    }
    // An older listing may have told twins apart by bits that are now known to be ignored.
    let flipped = corrected(found).xor(difference.and(found.row.ignored()));
    let mut ignored = flipped.or(hints.and(found.row.ignored()));
    match note::REUSE.parse(cursor)? {
        Word([0, 0, 0, 0]) => {}
        Word([reuse, 0, 0, 0]) if reuse <= common::REUSE.maximum() => {
            common::REUSE.set(&mut ignored, reuse)
        }
        _ => return Err(Error::new(ErrorKind::BadModifier, "the reuse field has four bits")),
    }
    let notes = notes::parse(cursor)?;
    instruction.ignored = ignored.xor(Word::from_halves(notes.ignored)).halves();
    encode::assemble(found.row, instruction, &mut found.word).map(|()| notes.illegal)
}

fn parse_guard(cursor: &mut Cursor) -> Result<Option<Guard>, Error> {
    if !cursor.eat(b'@') {
        return Ok(None);
    }
    let negated = cursor.eat(b'!');
    let predicate =
        register::take(cursor).ok_or_else(|| cursor.error("expected a predicate, such as P0"))?;
    Ok(Some(Guard { predicate, negated }))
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
