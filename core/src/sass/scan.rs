//! From a word's fixed bits to its form.

use gpuisa_tables::sass::{Isa, Row, Word, common, traits};

use super::{LENGTH, form};
use crate::types::error::Detail;
use crate::{Error, ErrorKind, Opcode, Scan, Target};

pub(crate) fn scan(isa: &'static Isa, target: Target, code: &[u8]) -> Result<Scan, Error> {
    let word = require_word(code)?;
    let mut rows = siblings(isa, &word).map(|(_, row)| row);
    // Forms that would all give the same answer need not be told apart.
    let is_plain = |row: Row| {
        !row.roles().has_target()
            && row.traits() & (traits::BRANCH | traits::CALL | traits::END) == 0
    };
    let first = rows.next().filter(|&first| {
        is_plain(first)
            && rows.all(|row| row.opcode() == first.opcode() && !row.roles().has_target())
    });
    let row = first.or_else(|| Some(identify(isa, &word)?.1));
    let row = row.ok_or_else(|| unknown(isa, target, &word))?;
    let (opcode, flow) = (Opcode(row.opcode()), form::flow_of(row, &word));
    Ok(Scan { length: LENGTH, opcode, flow, may_have_target: row.roles().has_target() })
}

pub(super) fn require_word(code: &[u8]) -> Result<Word, Error> {
    let parts: Option<&[[u8; 4]; 4]> = code.as_chunks().0.first_chunk();
    let part = u32::from_le_bytes;
    parts
        .map(|&[a, b, c, d]| Word([part(a), part(b), part(c), part(d)]))
        .ok_or_else(|| Error::truncated(LENGTH))
}

/// The forms with the opcode and the variant of `word`.
fn siblings(isa: &'static Isa, word: &Word) -> impl Iterator<Item = (usize, Row)> {
    let opcode = common::OPCODE.get(word);
    let code = word.variant() << common::OPCODE.width() | opcode;
    let rows = (isa.first_row(opcode)..).map_while(|index| Some((index, isa.row(index)?)));
    let rows = rows.take_while(move |(_, row)| row.code() & common::OPCODE.maximum() == opcode);
    rows.filter(move |(_, row)| row.code() == code)
}

/// The form of `word`, and its index.
pub(super) fn identify(isa: &'static Isa, word: &Word) -> Option<(usize, Row)> {
    siblings(isa, word).find(|(_, row)| row.matches(word))
}

/// Why `word` has no form.
#[cold]
pub(super) fn unknown(isa: &'static Isa, target: Target, word: &Word) -> Error {
    match siblings(isa, word).next() {
        Some((_, row)) => Error::new(
            ErrorKind::IllegalField,
            "illegal field: no form of {} has these modifiers and operands",
        )
        .with(Detail::Opcode(target, Opcode(row.opcode()))),
        None => Error::new(ErrorKind::UnknownOpcode, "unknown opcode {}, variant {}, on {}")
            .with(Detail::Hex(common::OPCODE.get(word).into()))
            .with(word.variant())
            .with(target),
    }
    .with_length(LENGTH)
}
