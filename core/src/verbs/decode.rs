//! Scanning and decoding, of one instruction or a run of them.

use core::fmt;

use super::{dispatch, try_fast};
use crate::types::instruction::Decoding;
use crate::{Error, Instruction, Scan, Target};

/// Finds the length, opcode and flow of the instruction that `code` starts with.
///
/// It agrees with [`decode`] wherever that succeeds, but does not look for illegal fields.
#[inline]
pub fn scan(target: Target, code: &[u8]) -> Result<Scan, Error> {
    try_fast!(target, scan(code), scan => Ok(scan));
    // Taken apart, the answer of either build can stay in registers.
    let Scan { length, opcode, flow, may_have_target } = scan_compactly(target, code)?;
    Ok(Scan { length, opcode, flow, may_have_target })
}

#[cfg_attr(feature = "fast", cold)]
fn scan_compactly(target: Target, code: &[u8]) -> Result<Scan, Error> {
    dispatch!(target.require_isa()?, scan::scan(target, code))
}

/// Decodes the instruction that `code` starts with.
///
/// It does not [`validate`](Instruction::validate), because a debugger must show what is there.
#[inline]
pub fn decode(target: Target, code: &[u8]) -> Result<Instruction, Error> {
    decode_and_measure(code, &mut Decoding::new(target))
}

fn decode_and_measure(code: &[u8], call: &mut Decoding) -> Result<Instruction, Error> {
    try_fast!(call.target, decode(code, call));
    decode_compactly(code, call)
}

#[cfg_attr(feature = "fast", cold, inline(never))]
fn decode_compactly(code: &[u8], call: &mut Decoding) -> Result<Instruction, Error> {
    call.measure(dispatch!(call.target.require_isa()?, decode::decode(call.target, code)))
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
        let call = &mut Decoding::new(self.target);
        let item = Some((offset, decode_and_measure(rest, call)));
        self.offset += call.length.min(rest.len());
        item
    }
}

impl fmt::Debug for Instructions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Instructions");
        fields.field("target", &self.target).field("offset", &self.offset).finish_non_exhaustive()
    }
}
