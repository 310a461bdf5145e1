//! Scanning and decoding, of one instruction or a run of them.

use core::fmt;

use super::{dispatch, try_fast};
use crate::{Error, Instruction, Scan, Target};

const SHORTEST_INSTRUCTION: usize = 4;

/// Finds the length, opcode and flow of the instruction that `code` starts with.
///
/// It agrees with [`decode`] wherever that succeeds, but does not look for illegal fields.
#[inline]
pub fn scan(target: Target, code: &[u8]) -> Result<Scan, Error> {
    try_fast!(scan_directly(target, code), scan => Ok(scan));
    scan_any(target, code)
}

#[cfg_attr(feature = "fast", inline(never))]
fn scan_any(target: Target, code: &[u8]) -> Result<Scan, Error> {
    try_fast!(scan(target, code), scan => Ok(scan));
    dispatch!(target.require_isa()?, scan::scan(target, code))
}

/// Decodes the instruction that `code` starts with.
///
/// It does not [`validate`](Instruction::validate), because a debugger must show what is there.
#[inline]
pub fn decode(target: Target, code: &[u8]) -> Result<Instruction, Error> {
    try_fast!(decode_directly(target, code), instruction => Ok(instruction));
    decode_any(target, code)
}

#[cfg_attr(feature = "fast", inline(never))]
pub(super) fn decode_any(target: Target, code: &[u8]) -> Result<Instruction, Error> {
    #[cfg(feature = "fast")]
    let mut instruction = Instruction::unread(target);
    try_fast!(decode_into(code, &mut instruction), () => Ok(instruction));
    dispatch!(target.require_isa()?, decode::decode(target, code))
}

/// Decodes all of `code`, giving each instruction's offset with it. After an error it goes on behind
/// the [`length`](Error::length) that the error gives.
pub fn instructions(target: Target, code: &[u8]) -> Instructions<'_> {
    Instructions { target, code, offset: 0 }
}

/// The iterator of [`instructions`].
#[derive(Clone)]
pub struct Instructions<'a> {
    target: Target,
    code: &'a [u8],
    offset: usize,
}

impl Instructions<'_> {
    /// The offset of the next item, and so the end of the last.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl Iterator for Instructions<'_> {
    type Item = (usize, Result<Instruction, Error>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        let rest = self.code.get(offset..).filter(|rest| !rest.is_empty())?;
        try_fast!(decode_directly(self.target, rest), instruction => {
            self.offset += instruction.length();
            Some((offset, Ok(instruction)))
        });
        let decoded = decode_any(self.target, rest);
        self.offset += match &decoded {
            Ok(instruction) => instruction.length(),
            Err(error) => error.length().unwrap_or(SHORTEST_INSTRUCTION).min(rest.len()),
        };
        Some((offset, decoded))
    }
}

impl fmt::Debug for Instructions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Instructions");
        fields.field("target", &self.target).field("offset", &self.offset).finish_non_exhaustive()
    }
}
