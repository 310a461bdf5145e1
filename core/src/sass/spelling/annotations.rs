//! Control bits as CUDA 12.8 lists them for sm_120, behind the operands: `&req={1} &wr=0x2 ?trans2`.

use gpuisa_tables::sass::{Run, Word, common};

use super::super::Control;
use crate::types::text::cursor::{Cursor, decimal};
use crate::{Error, ErrorKind};

/// What an annotation can start with. No expression has any of these.
const STARTS: [&[u8]; 10] = [
    b"&req=",
    b"&rd=",
    b"&wr=",
    b"&wr_early=",
    b"?trans",
    b"?WAIT",
    b"?BATCH_",
    b"?BARRIER_EXEMPT",
    b"?PM",
    b"????",
];

/// The annotations that stand for a value of a field which nvdisasm 13 does not print.
const HINTS: [(&str, Run, u8); 8] = [
    ("BATCH_START", common::REUSE, 1),
    ("BATCH_START_TILE", common::REUSE, 2),
    ("???3", common::REUSE, 3),
    ("BATCH_END", common::REUSE, 4),
    ("BARRIER_EXEMPT", common::REUSE, 5),
    ("PM1", common::MONITOR, 1),
    ("PM2", common::MONITOR, 2),
    ("PM3", common::MONITOR, 3),
];

impl Control {
    /// What a line of such a listing has where it says nothing.
    pub const UNANNOTATED: Self = Self::stalling(0).with_yield(true);
}

/// Splits a line into its instruction, and the annotations with which CUDA 12.8 gives its control bits.
///
/// ```
/// let line = "S2R R0, SR_TID.X &wr=0x2 ?trans1;";
/// assert_eq!(gpuisa::sass::split_annotations(line), ("S2R R0, SR_TID.X ", "&wr=0x2 ?trans1;"));
/// ```
pub fn split_annotations(line: &str) -> (&str, &str) {
    line.split_at_checked(find(line.as_bytes()).unwrap_or(line.len())).unwrap_or((line, ""))
}

/// Where the annotations of a line start.
pub(crate) fn find(line: &[u8]) -> Option<usize> {
    let mut rest = line;
    loop {
        rest = match rest {
            [] | [b';', ..] | [b'/', b'/', ..] => return None,
            [b'/', b'*', comment @ ..] => {
                comment.get(comment.array_windows().position(|pair| pair == b"*/")? + 2..)?
            }
            [b'&' | b'?', ..] if STARTS.iter().any(|start| rest.starts_with(start)) => {
                return Some(line.len() - rest.len());
            }
            [_, rest @ ..] => rest,
        }
    }
}

/// Takes them to the end of the line, and adds the bits of their hints to `hints`.
pub(crate) fn parse(cursor: &mut Cursor, hints: &mut Word) -> Result<Control, Error> {
    let (mut control, mut has_stall) = (Control::UNANNOTATED, false);
    while !cursor.at_end() {
        let start = cursor.position();
        let is_new = match cursor.peek() {
            b'&' => take_barriers(cursor, &mut control),
            b'?' => take_word(cursor, &mut control, hints)
                .map(|is_stall| !is_stall || !core::mem::replace(&mut has_stall, true)),
            _ => None,
        };
        let message = match is_new {
            Some(true) => continue,
            Some(false) => "these control bits are given twice",
            None => "expected control bits, such as &wr=0x2 ?trans2 or ?WAIT4_END_GROUP",
        };
        return Err(Error::new(ErrorKind::Syntax, message).at(cursor.since(start)));
    }
    Ok(control)
}

/// Tells whether the field had no value yet.
fn take_barriers(cursor: &mut Cursor, control: &mut Control) -> Option<bool> {
    cursor.eat(b'&');
    let name = cursor.word();
    cursor.eat(b'=').then_some(())?;
    let barrier = match name {
        "wr" => &mut control.write_barrier,
        "rd" | "wr_early" => &mut control.read_barrier,
        "req" if cursor.eat(b'{') => {
            let is_new = control.wait_mask == 0;
            loop {
                control.wait_mask |= 1u8.checked_shl(take_digit(cursor)?.into())?;
                if !cursor.eat(b',') {
                    return cursor.eat(b'}').then_some(is_new);
                }
            }
        }
        _ => return None,
    };
    Some(barrier.replace(take_digit(cursor)?).is_none())
}

fn take_digit(cursor: &mut Cursor) -> Option<u8> {
    let word = super::take_segment(cursor);
    u8::try_from(decimal(word.strip_prefix(b"0x").unwrap_or(word))?).ok()
}

/// Tells whether it was the stall.
fn take_word(cursor: &mut Cursor, control: &mut Control, hints: &mut Word) -> Option<bool> {
    let word = super::take_segment(cursor).get(1..)?;
    if let Some(&(_, field, value)) = HINTS.iter().find(|(name, ..)| name.as_bytes() == word) {
        field.set(hints, value.into());
        return Some(false);
    }
    let waiting = word.strip_prefix(b"WAIT").and_then(|rest| rest.strip_suffix(b"_END_GROUP"));
    control.yields = waiting.is_some();
    control.stall = decimal(waiting.or(word.strip_prefix(b"trans"))?)?.try_into().ok()?;
    Some(true)
}
