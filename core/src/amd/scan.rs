//! Finding a word's form and length, without its operands.

use gpuisa_tables::amd::{Bits, Classes, Codec, Format, Isa, Presence, Shape, Usage, Words};

use super::form::{self, Shapes};
use crate::types::error::Detail;
use crate::types::form::FormId;
use crate::{Error, ErrorKind, Flow, Scan, Target};

pub(crate) const WORD: usize = 4;
/// No instruction has more words: an image instruction with thirteen addresses has so many.
const MOST_WORDS: usize = 5;

pub(crate) fn scan(isa: &Isa, target: Target, code: &[u8]) -> Result<Scan, Error> {
    let (id, length) = measure(isa, target, code)?;
    let (opcode, flow) = (form::opcode(isa, id), form::flow_of(form::shape(isa, id)));
    Ok(Scan { length, opcode, flow, may_have_target: flow != Flow::Next })
}

/// The form and the length.
pub(super) fn measure(isa: &Isa, target: Target, code: &[u8]) -> Result<(FormId, usize), Error> {
    let (words, presence) = (load(code), form::presence(isa, target.conditions()));
    let unknown = || unidentified(isa, target, &words, code.len());
    let (id, shape) = identify(isa, presence, &words).ok_or_else(unknown)?;
    let mut literal = literal_size(isa, shape, &words);
    if let format @ 1.. = shape.kind().paired {
        let (_, second) = find_in(isa, format, presence, &words).ok_or_else(unknown)?;
        literal = literal.max(literal_size(isa, second, &words));
    }
    match usize::from(shape.kind().length) + literal {
        length if length > code.len() => Err(Error::truncated(length)),
        length => Ok((id, length)),
    }
}

/// The first words, with zeros for those that `code` lacks.
pub(super) fn load(code: &[u8]) -> Words {
    let (mut words, (chunks, _)) = (Words::default(), code.as_chunks());
    for (index, word) in words.0.iter_mut().enumerate().take(MOST_WORDS) {
        *word = chunks.get(index).copied().map_or(0, u32::from_le_bytes);
    }
    words
}

/// The index of the format of an instruction that starts with `word`.
fn format_index(isa: &Isa, word: u32) -> u8 {
    isa.dispatch.get((word >> 23) as usize).copied().unwrap_or(0)
}

pub(super) fn format(isa: &Isa, index: u8) -> Option<&'static Format> {
    isa.family.formats.get(usize::from(index))
}

pub(super) fn identify(isa: &Isa, presence: Presence, words: &Words) -> Option<(FormId, Shape)> {
    find_in(isa, format_index(isa, words.starting_at(0)), presence, words)
}

pub(super) fn find_in(
    isa: &Isa,
    format_index: u8,
    presence: Presence,
    words: &Words,
) -> Option<(FormId, Shape)> {
    let format = format(isa, format_index)?;
    let place = format.row(format.op(words.starting_at(0)))?;
    let (mut row, mut displaced) = (place, form::displaced(isa));
    loop {
        let mut found = None;
        for (id, shape) in Shapes::of_row(isa, presence, row) {
            let kind = shape.kind();
            // A word that selects an extension also has the bits of the plain form before it.
            if kind.format == format_index
                && (found.is_none() || kind.is_extended)
                && kind.usage != Usage::Spelling
                && shape.first_wrong_bit(words).is_none()
            {
                found = Some((id, shape));
            }
        }
        if found.is_some() {
            return found;
        }
        (row, _) = displaced.find(|&(_, other)| other == place)?;
    }
}

/// How many bytes of literal a code of this class calls for.
pub(super) fn size_of_literal(class: Classes) -> usize {
    usize::from(class.intersects(Classes::LITERAL)) * WORD
        + usize::from(class.intersects(Classes::LITERAL64)) * 2 * WORD
}

pub(super) fn literal_size(isa: &Isa, shape: Shape, words: &Words) -> usize {
    let coded = shape.operands().filter(|slot| matches!(slot.codec, Codec::Code | Codec::HalfCode));
    let classes = coded.fold(Classes::empty(), |all, slot| {
        all | isa.codes.meaning(slot.code(words.get(slot.field.bits))).class & slot.accepts
    });
    size_of_literal(classes).min(2 * WORD)
}

/// The length that the format alone tells, or 0.
pub(super) fn likely_length(isa: &Isa, words: &Words) -> usize {
    let Some(format) = format(isa, format_index(isa, words.starting_at(0))) else { return 0 };
    let more = format.sources.iter().map(|&[start, width]| {
        let code = isa.codes.meaning(words.get(Bits::new(start, width)));
        let is_extension = code.class == Classes::EXTENSION && code.room != 0;
        if is_extension { WORD } else { size_of_literal(code.class) }
    });
    usize::from(format.length) + more.max().unwrap_or(0)
}

/// Why no form has these words, of which `available` bytes are real.
#[cold]
pub(super) fn unidentified(isa: &Isa, target: Target, words: &Words, available: usize) -> Error {
    let (first, presence) = (words.starting_at(0), form::presence(isa, target.conditions()));
    let index = format_index(isa, first);
    let format = format(isa, index).filter(|_| available >= WORD);
    let needed = format.map_or(0, |format| format.length.into()).max(WORD);
    if available < needed {
        return Error::truncated(needed);
    }
    let row = format.and_then(|format| format.row(format.op(first))).unwrap_or(u16::MAX);
    let known = Shapes::of_row(isa, presence, row).find(|(_, shape)| shape.kind().format == index);
    let error = match known {
        Some((id, shape)) if shape.kind().paired == 0 => {
            let message = "illegal field: no form of {} has this value in bit {}";
            Error::new(ErrorKind::IllegalField, message)
                .with(Detail::Opcode(target, form::opcode(isa, id)))
                .with(shape.first_wrong_bit(words).unwrap_or(0))
        }
        _ => {
            Error::new(ErrorKind::UnknownOpcode, "unknown opcode: no {} instruction starts with {}")
                .with(target)
                .with(Detail::Hex(first.into()))
        }
    };
    error.with_length(likely_length(isa, words))
}
