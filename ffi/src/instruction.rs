//! The instruction: encoding it, and reading its parts.
//!
//! C can put anything in a struct, so an instruction crosses as its bytes, which are safe to decode
//! whatever they are.

use gpuisa::{Flow, Instruction, Modifier, Target};

use crate::pointers::{offer, put, put_all, required, slice_mut};
use crate::status::{Failure, Result, listed, report, status};
use crate::*;

/// No instruction is longer than this many bytes.
pub const GPUISA_MAX_LENGTH: usize = 32;
/// No instruction has more operands than this, in both of its operations.
pub const GPUISA_MAX_OPERANDS: usize = 12;

/// Execution goes to the next instruction.
pub const GPUISA_FLOW_NEXT: u8 = 0;
/// To the branch target.
pub const GPUISA_FLOW_BRANCH: u8 = 1;
/// To the branch target or the next instruction.
pub const GPUISA_FLOW_CONDITIONAL_BRANCH: u8 = 2;
/// To an address in registers.
pub const GPUISA_FLOW_INDIRECT_BRANCH: u8 = 3;
/// To the branch target, saving the return address.
pub const GPUISA_FLOW_CALL: u8 = 4;
/// To an address in registers, saving the return address.
pub const GPUISA_FLOW_INDIRECT_CALL: u8 = 5;
/// To the trap handler.
pub const GPUISA_FLOW_TRAP: u8 = 6;
/// Nowhere: the program ends.
pub const GPUISA_FLOW_END: u8 = 7;
/// To an address in registers, or the next instruction.
pub const GPUISA_FLOW_CONDITIONAL_INDIRECT_BRANCH: u8 = 8;
/// Nowhere, or to the next instruction.
pub const GPUISA_FLOW_CONDITIONAL_END: u8 = 9;

same_numbers! {
    GPUISA_MAX_LENGTH = Instruction::MAX_LENGTH,
    GPUISA_FLOW_NEXT = Flow::Next,
    GPUISA_FLOW_BRANCH = Flow::Branch,
    GPUISA_FLOW_CONDITIONAL_BRANCH = Flow::ConditionalBranch,
    GPUISA_FLOW_INDIRECT_BRANCH = Flow::IndirectBranch,
    GPUISA_FLOW_CALL = Flow::Call,
    GPUISA_FLOW_INDIRECT_CALL = Flow::IndirectCall,
    GPUISA_FLOW_TRAP = Flow::Trap,
    GPUISA_FLOW_END = Flow::End,
    GPUISA_FLOW_CONDITIONAL_INDIRECT_BRANCH = Flow::ConditionalIndirectBranch,
    GPUISA_FLOW_CONDITIONAL_END = Flow::ConditionalEnd,
}

/// One instruction, as decoding, building or parsing gives it. It may be copied and kept. Functions
/// go by `target`, `length` and `bytes` alone; the other fields are there to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_instruction {
    /// The target that it is for.
    pub target: gpuisa_target,
    /// Its operation; the first of the two in VOPD.
    pub opcode: gpuisa_opcode,
    /// The second operation of VOPD, or `GPUISA_NONE`.
    pub paired_opcode: gpuisa_opcode,
    /// The kind of its form.
    pub encoding: gpuisa_encoding,
    /// Its size in bytes.
    pub length: u8,
    /// One of `GPUISA_FLOW_*`.
    pub flow: u8,
    /// How many operands it has.
    pub operand_count: u8,
    /// How many of those, the last, are the second operation's.
    pub paired_operand_count: u8,
    /// After parsing, one of `GPUISA_WARNING_*`; or 0.
    pub warning: u8,
    /// Zero.
    pub reserved: [u8; 11],
    /// Its code, and then zeros.
    pub bytes: [u8; GPUISA_MAX_LENGTH],
}

/// A modifier and its value. A flag takes 1 or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_setting {
    /// Which one.
    pub modifier: gpuisa_modifier,
    /// Its value. One that text spells by name has the value of its field.
    pub value: i32,
}

impl From<(Modifier, i32)> for gpuisa_setting {
    fn from((modifier, value): (Modifier, i32)) -> Self {
        Self { modifier: modifier.number().into(), value }
    }
}

static_assertions::assert_eq_size!(gpuisa_instruction, [u32; 16]);

impl gpuisa_instruction {
    /// Without its bytes.
    #[inline]
    pub(crate) fn summary(instruction: &Instruction) -> Self {
        let paired = instruction.paired();
        Self {
            target: instruction.target().number(),
            opcode: instruction.opcode().number().into(),
            paired_opcode: paired.map_or(GPUISA_NONE, |(opcode, _)| opcode.number().into()),
            encoding: instruction.form().encoding().number().into(),
            length: instruction.length() as u8,
            flow: instruction.flow() as u8,
            operand_count: instruction.operand_count() as u8,
            paired_operand_count: paired.map_or(0, |(_, operands)| operands.len() as u8),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn of(instruction: &Instruction) -> Result<Self> {
        let mut out = Self::summary(instruction);
        instruction.encode(&mut out.bytes)?;
        Ok(out)
    }

    /// Stores the same. Encoding right into its place is faster than a copy of fresh bytes.
    #[inline]
    pub(crate) unsafe fn put(out: *mut Self, instruction: &Instruction) -> Result {
        unsafe { put(out, Self::summary(instruction)) }?;
        // SAFETY: `put` has checked and filled it.
        Ok(instruction.encode(unsafe { &mut (*out).bytes }).map(drop)?)
    }

    #[inline]
    fn code(&self) -> Result<&[u8]> {
        let code = self
            .bytes
            .get(..self.length.into())
            .filter(|_| self.opcode != GPUISA_NONE && self.length != 0);
        code.ok_or(Failure::BadArgument("the struct holds no instruction"))
    }
}

pub(crate) fn get(instruction: Option<&gpuisa_instruction>) -> Result<Instruction> {
    let instruction = required(instruction)?;
    Ok(gpuisa::decode(Target::from_number(instruction.target)?, instruction.code()?)?)
}

/// Writes an instruction's bytes: all of them, or none if they do not fit. `length` gets their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_encode(
    instruction: Option<&gpuisa_instruction>,
    code: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    status(|| {
        let (bytes, code) = (required(instruction)?.code()?, unsafe { slice_mut(code, capacity) }?);
        unsafe { offer(length, bytes.len()) };
        code.get_mut(..bytes.len()).ok_or(Failure::ShortBuffer)?.copy_from_slice(bytes);
        Ok(())
    })
}

/// Checks the rules across fields, such as the constant bus limit and SASS's control bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_validate(
    instruction: Option<&gpuisa_instruction>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || Ok(get(instruction)?.validate()?)) }
}

/// Clears the bits that the vendor's tools accept and do not print.
#[unsafe(no_mangle)]
pub extern "C" fn gpuisa_make_canonical(
    instruction: Option<&mut gpuisa_instruction>,
) -> gpuisa_status {
    status(|| {
        let instruction = required(instruction)?;
        *instruction = gpuisa_instruction::of(&get(Some(instruction))?.canonical())?;
        Ok(())
    })
}

/// Lists the operands, in the order of the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_operands(
    instruction: Option<&gpuisa_instruction>,
    operands: *mut gpuisa_operand,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    #[cfg(feature = "fast")]
    if instruction
        .is_some_and(|it| unsafe { fast::operands(it, operands, capacity, count) }.is_some())
    {
        return GPUISA_OK;
    }
    unsafe { list_operands(instruction, operands, capacity, count) }
}

#[cfg_attr(feature = "fast", cold, inline(never))]
unsafe fn list_operands(
    instruction: Option<&gpuisa_instruction>,
    operands: *mut gpuisa_operand,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| unsafe {
        put_all(gpuisa_operand::all_of(&get(instruction)?), operands, capacity, count)
    })
}

/// Lists each modifier that the form has, with its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_modifiers(
    instruction: Option<&gpuisa_instruction>,
    settings: *mut gpuisa_setting,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| {
        let instruction = get(instruction)?;
        unsafe { put_all(instruction.modifiers().map(Into::into), settings, capacity, count) }
    })
}

/// The value of one modifier, if the form has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_get_modifier(
    instruction: Option<&gpuisa_instruction>,
    modifier: gpuisa_modifier,
    value: *mut i32,
) -> gpuisa_status {
    status(|| {
        let found = get(instruction)?.modifier(listed(modifier, Modifier::from_number)?);
        unsafe { put(value, found.ok_or(Failure::NotFound)?) }
    })
}

/// SASS: the guard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_get_guard(
    instruction: Option<&gpuisa_instruction>,
    guard: *mut gpuisa_guard,
) -> gpuisa_status {
    status(|| unsafe { put(guard, get(instruction)?.guard().ok_or(Failure::NotFound)?.into()) })
}

/// SASS: the control bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_get_control(
    instruction: Option<&gpuisa_instruction>,
    control: *mut gpuisa_control,
) -> gpuisa_status {
    status(|| unsafe { put(control, get(instruction)?.control().ok_or(Failure::NotFound)?.into()) })
}
