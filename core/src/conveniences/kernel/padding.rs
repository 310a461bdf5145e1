//! The padding behind a code object's last function.

use super::limits::facts;
use crate::amd::op::{S_CODE_END, S_NOP};
use crate::amd::scan::WORD;
use crate::types::error::Detail;
use crate::{Error, ErrorKind, Target, build};

/// How long `length` bytes of code are with the padding that the target needs behind the last of a
/// code object's functions, because it fetches instructions ahead.
pub fn padded_length(target: Target, length: usize) -> Result<usize, Error> {
    let [line, lines] = facts(target)?.padding.map(usize::from);
    let whole_lines = length.checked_next_multiple_of(line).filter(|_| length.is_multiple_of(WORD));
    let padded = whole_lines.and_then(|whole| whole.checked_add(lines * line));
    padded.ok_or(Error::new(ErrorKind::Truncated, "the code does not end at a whole word"))
}

/// Writes that padding behind the first `length` bytes of `code`, and returns the new length.
pub fn pad(target: Target, code: &mut [u8], length: usize) -> Result<usize, Error> {
    let padded = padded_length(target, length)?;
    let filler = match target.supports(S_CODE_END) {
        true => build(target, S_CODE_END, ())?,
        false => build(target, S_NOP, 0)?,
    };
    let too_small = || {
        Error::new(ErrorKind::BufferTooSmall, "with its padding, the code needs {} bytes")
            .with(Detail::Size(padded as u64))
    };
    let (words, _) = code.get_mut(length..padded).ok_or_else(too_small)?.as_chunks_mut::<WORD>();
    words.iter_mut().try_for_each(|word| filler.encode(word).map(drop)).map(|()| padded)
}
