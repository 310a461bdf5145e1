//! The code to change, and finding instructions in it.

use crate::types::change::no_instruction;
use crate::verbs::dispatch;
use crate::{Error, Instruction, Opcode, Target};

/// Code to change: a whole function, or several.
///
/// Each method takes the offset of an instruction, as [`find`](Self::find) and
/// [`instructions`](crate::instructions) give it.
///
/// ```
/// use gpuisa::{Target, amd::s, patch::Patcher};
///
/// let mut code = [0x02, 0x00, 0x00, 0x06]; // v_add_f32 v0, s2, v0
/// Patcher::new(Target::GFX1100, &mut code).set_operand(0, 1, s(9))?;
/// assert_eq!(code, [0x09, 0x00, 0x00, 0x06]);
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Debug)]
pub struct Patcher<'a> {
    pub(super) target: Target,
    pub(super) code: &'a mut [u8],
    pub(super) address: u64,
}

impl<'a> Patcher<'a> {
    /// For code at address 0.
    pub const fn new(target: Target, code: &'a mut [u8]) -> Self {
        Self { target, code, address: 0 }
    }

    /// Where the code runs. Branch targets and trampolines are given by their addresses.
    pub const fn address(mut self, address: u64) -> Self {
        self.address = address;
        self
    }

    /// The code as it is now.
    pub const fn code(&self) -> &[u8] {
        self.code
    }

    /// The offset of the first instruction with this opcode, in either half of VOPD. It passes over
    /// what does not decode.
    pub fn find(&self, opcode: Opcode) -> Option<usize> {
        self.search(opcode, 0, true)
    }

    /// The same, behind the instruction at `offset`.
    pub fn find_after(&self, opcode: Opcode, offset: usize) -> Option<usize> {
        self.search(opcode, offset, false)
    }

    fn search(&self, opcode: Opcode, mut offset: usize, mut is_candidate: bool) -> Option<usize> {
        let has_opcode = |instruction: &Instruction| {
            instruction.opcode() == opcode || instruction.paired().is_some_and(|it| it.0 == opcode)
        };
        let mut here = Instruction::unread(self.target);
        while offset < self.code.len() {
            offset += match decode_at(self.code, offset, &mut here) {
                Ok(()) if is_candidate && has_opcode(&here) => return Some(offset),
                Ok(()) => here.length(),
                Err(error) => error.length().unwrap_or(self.target.instruction_alignment()),
            };
            is_candidate = true;
        }
        None
    }

    /// The instruction at `offset`, which has its operands, modifiers and wait counts to read.
    pub fn instruction(&self, offset: usize) -> Result<Instruction, Error> {
        let mut instruction = Instruction::unread(self.target);
        decode_at(self.code, offset, &mut instruction).map(|()| instruction)
    }

    pub(super) fn address_of(&self, offset: usize) -> u64 {
        self.address.wrapping_add(offset as u64)
    }
}

/// The one copy of the decoder in firmware that only patches. `out` gives the target.
#[inline(never)]
pub(super) fn decode_at(code: &[u8], offset: usize, out: &mut Instruction) -> Result<(), Error> {
    let target = out.target();
    let rest = code.get(offset..).filter(|_| is_place(target, code, offset));
    let isa = target.require_isa()?;
    dispatch!(isa, decode::decode_into(rest.ok_or_else(|| no_instruction(offset))?, out))
}

/// The length of the instruction at `offset`.
#[inline(never)]
pub(super) fn length_at(target: Target, code: &[u8], offset: usize) -> Result<usize, Error> {
    let mut instruction = Instruction::unread(target);
    decode_at(code, offset, &mut instruction).map(|()| instruction.length())
}

pub(super) fn is_place(target: Target, code: &[u8], offset: usize) -> bool {
    offset < code.len() && offset.is_multiple_of(target.instruction_alignment())
}
