//! Scanning and decoding, of one instruction or a run of them.

use core::fmt;

use gpuisa_tables::amd;

use crate::amd::lanes::{self, Lead, Window};
use crate::target::{Isa, dispatch};
use crate::{Error, Instruction, Opcode, Target};

const SHORTEST_INSTRUCTION: usize = 4;

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To the branch target.
    Branch,
    /// To the branch target or the next instruction.
    ConditionalBranch,
    /// To an address in registers.
    IndirectBranch,
    /// To the branch target, saving the return address.
    Call,
    /// To an address in registers, saving the return address.
    IndirectCall,
    /// To the trap handler.
    Trap,
    /// Nowhere: the program ends.
    End,
    /// To an address in registers, or the next instruction: `@P0 RET`.
    ConditionalIndirectBranch,
    /// Nowhere, or to the next instruction: `@P0 EXIT`.
    ConditionalEnd,
}

/// What [`scan`] finds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Scan {
    /// The instruction's size in bytes.
    pub length: usize,
    /// Its operation; the first of the two in VOPD.
    pub opcode: Opcode,
    /// Where execution goes after it.
    pub flow: Flow,
    /// Without this it has no [`branch_target`](Instruction::branch_target), so a search for labels need
    /// not decode it.
    pub may_have_target: bool,
}

/// Finds the length, opcode and flow of the instruction that `code` starts with.
///
/// It agrees with [`decode`] wherever that succeeds, but does not look for illegal fields.
#[inline(always)]
pub fn scan(target: Target, code: &[u8]) -> Result<Scan, Error> {
    dispatch!(target.require_isa()?, scan::scan(target, code))
}

/// Decodes the instruction that `code` starts with.
///
/// It does not [`validate`](Instruction::validate), because a debugger must show what is there.
// In the caller's loop, all that depends on the target is worked out once.
#[inline(always)]
pub fn decode(target: Target, code: &[u8]) -> Result<Instruction, Error> {
    dispatch!(target.require_isa()?, decode::decode(target, code))
}

/// Decodes all of `code`, giving each instruction's offset with it. After an error it goes on behind
/// the [`length`](Error::length) that the error gives.
pub fn instructions(target: Target, code: &[u8]) -> Instructions<'_> {
    let amd = if let Some(Isa::Amd(isa)) = target.isa() { Some(isa) } else { None };
    Instructions { target, code, offset: 0, amd, next: None }
}

/// The iterator of [`instructions`]. It is faster than a loop over [`decode`], because it looks up the
/// next instruction's opcode while it reads the operands of this one.
#[derive(Clone)]
pub struct Instructions<'a> {
    target: Target,
    code: &'a [u8],
    offset: usize,
    amd: Option<&'static amd::Isa>,
    /// The row of the instruction at `offset`, if it has been looked up.
    next: Option<Lead>,
}

impl Instructions<'_> {
    /// The offset of the next item, and so the end of the last.
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline(always)]
    fn step(&mut self, rest: &[u8]) -> Result<Instruction, Error> {
        let decoded = decode_out_of_line(self.target, rest);
        let length = match &decoded {
            Ok(instruction) => instruction.length(),
            Err(error) => error.length().unwrap_or(SHORTEST_INSTRUCTION).min(rest.len()),
        };
        self.offset += length;
        let behind = rest.get(length..).and_then(<[u8]>::first_chunk);
        self.next = self.amd.zip(behind).and_then(|(isa, bytes)| Lead::of(isa, bytes));
        decoded
    }
}

#[inline(never)]
fn decode_out_of_line(target: Target, code: &[u8]) -> Result<Instruction, Error> {
    decode(target, code)
}

impl Iterator for Instructions<'_> {
    type Item = (usize, Result<Instruction, Error>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        let rest = self.code.get(offset..).filter(|rest| !rest.is_empty())?;
        if let (Some(isa), Some(lead)) = (self.amd, self.next)
            && let Some(bytes) =
                rest.first_chunk::<{ size_of::<Window>() + SHORTEST_INSTRUCTION }>()
            && let Some(found) = lead.follow(isa, self.target, bytes.first_chunk()?)
        {
            self.next = Lead::of(isa, bytes.get(found.length..)?.first_chunk()?);
            if let Some(instruction) = lanes::decode(isa, self.target, found, bytes.first_chunk()?)
            {
                self.offset += found.length;
                return Some((offset, Ok(instruction)));
            }
        }
        Some((offset, self.step(rest)))
    }
}

impl fmt::Debug for Instructions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Instructions");
        fields.field("target", &self.target).field("offset", &self.offset).finish_non_exhaustive()
    }
}
