//! Finding a word's form and length, without its operands.

use gpuisa_tables::amd::{Classes, Codec, Format, Isa, Shape, Usage};

use super::form;
use super::registers::meaning;
use crate::error::Detail;
use crate::form::FormId;
use crate::{Error, ErrorKind, Opcode, Scan, Target};

pub(super) const WORD: usize = 4;

/// A form that a word belongs to.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub id: FormId,
    pub opcode: Opcode,
    pub shape: &'static Shape,
}

#[inline]
pub(crate) fn scan(isa: &Isa, target: Target, code: &[u8]) -> Result<Scan, Error> {
    let word = load(code);
    let conditions = target.conditions();
    let Some(first) = identify(isa, conditions, word) else {
        return Err(unidentified(isa, target, word, code.len()));
    };
    let mut literal = has_literal(isa, first.shape, word);
    if let Some(format) = first.shape.paired {
        let second = find_in(isa, format, conditions, word)
            .ok_or_else(|| unidentified(isa, target, word, code.len()))?;
        literal |= has_literal(isa, second.shape, word);
    }
    match usize::from(first.shape.length) + WORD * usize::from(literal) {
        length if length > code.len() => Err(Error::truncated(length)),
        length => Ok(Scan { length, opcode: first.opcode, flow: form::flow_of(first.shape) }),
    }
}

/// The first 16 bytes, with zeros for those that `code` lacks.
#[inline]
pub(super) fn load(code: &[u8]) -> u128 {
    match code.first_chunk() {
        Some(bytes) => u128::from_le_bytes(*bytes),
        None => code.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte)),
    }
}

#[inline]
pub(super) fn format_of(isa: &Isa, word: u128) -> Option<&'static Format> {
    *isa.formats.get((word as u32 >> 23) as usize)?
}

#[inline]
pub(super) fn identify(isa: &Isa, conditions: u16, word: u128) -> Option<Found> {
    find_in(isa, format_of(isa, word)?, conditions, word)
}

#[inline]
pub(super) fn row_of(format: &Format, word: u128) -> Option<u16> {
    let op = (word as u32).wrapping_shr(format.op.start.into()) as u16 & format.op_mask;
    (op < format.row_count).then(|| format.first_row.wrapping_add(op))
}

#[inline]
pub(super) fn find_in(isa: &Isa, format: &Format, conditions: u16, word: u128) -> Option<Found> {
    let mut found = None;
    for (id, shape) in form::shapes_of_row(isa, row_of(format, word)?) {
        // A word that selects an extension also has the bits of the plain form before it.
        if word as u64 & shape.select_mask == shape.select_value
            && form::is_available(shape, conditions)
            && (found.is_none() || form::is_extended(shape))
            && shape.usage != Usage::Spelling
        {
            found = Some((id, shape));
        }
    }
    found.map(|(id, shape)| Found { id, opcode: form::opcode(isa, id), shape })
}

#[inline]
pub(super) fn has_literal(isa: &Isa, shape: &Shape, word: u128) -> bool {
    shape.operands.iter().any(|slot| {
        matches!(slot.codec, Codec::Code | Codec::HalfCode)
            && slot.accepts.contains(Classes::LITERAL)
            && meaning(isa, u32::from(slot.base) + slot.bits.get_low(word)).class
                == Classes::LITERAL
    })
}

/// The length that the format alone tells.
pub(super) fn likely_length(isa: &Isa, word: u128) -> Option<usize> {
    let format = format_of(isa, word)?;
    let mut classes = format.sources.iter().map(|source| meaning(isa, source.get_low(word)).class);
    let extended = classes.any(|class| class.intersects(Classes::LITERAL | Classes::EXTENSION));
    Some(usize::from(format.length) + WORD * usize::from(extended))
}

/// Why no form has this word, of which `available` bytes are real.
#[cold]
pub(super) fn unidentified(isa: &Isa, target: Target, word: u128, available: usize) -> Error {
    let format = format_of(isa, word).filter(|_| available >= WORD);
    let needed = format.map_or(WORD, |format| format.length.into());
    if available < needed {
        return Error::truncated(needed);
    }
    let conditions = target.conditions();
    let shapes =
        format.and_then(|format| row_of(format, word)).map(|row| form::shapes_of_row(isa, row));
    let known = shapes
        .and_then(|mut shapes| shapes.find(|(_, shape)| form::is_available(shape, conditions)));
    let error = match known {
        Some((id, shape)) if shape.paired.is_none() => {
            let opcode = Detail::Opcode(target, form::opcode(isa, id));
            let wrong = word as u64 & shape.select_mask ^ shape.select_value;
            Error::new(
                ErrorKind::IllegalField,
                "illegal field: no form of {} has this value in bit {}",
            )
            .with(opcode)
            .with(wrong.trailing_zeros())
        }
        _ => {
            Error::new(ErrorKind::UnknownOpcode, "unknown opcode: no {} instruction starts with {}")
                .with(target)
                .with(Detail::Hex(u64::from(word as u32)))
        }
    };
    error.with_length(likely_length(isa, word).unwrap_or(0))
}
