//! The parts of SASS text. Where printing and parsing must agree, they stand side by side.

pub(super) mod address;
pub(super) mod annotations;
pub(super) mod control;
pub(super) mod far;
mod float;
pub(super) mod name;
pub(super) mod note;
pub(super) mod operand;
pub(super) mod register;

use crate::types::text::cursor::Cursor;

/// Takes a name up to the next dot. It is empty if none starts here.
pub(super) fn take_segment<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let ends = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'?');
    let segment = cursor.rest().split(ends).next().unwrap_or_default();
    if !segment.is_empty() {
        cursor.advance(segment.len());
    }
    segment
}
