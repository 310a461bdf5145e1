//! The instruction: scanning, decoding, encoding, and reading its parts.
//!
//! C can put anything in a struct, so an instruction crosses as its bytes, which are safe to decode
//! whatever they are.

use gpuisa::{Error, Flow, Instruction, Modifier, Target};

use crate::pointers::{offer, put, put_all, required, slice, slice_mut};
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

/// What `gpuisa_scan` finds out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_scan_result {
    /// The operation; the first of the two in VOPD.
    pub opcode: gpuisa_opcode,
    /// The instruction's size in bytes.
    pub length: u8,
    /// One of `GPUISA_FLOW_*`.
    pub flow: u8,
    /// Zero.
    pub reserved: [u8; 10],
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

static_assertions::assert_eq_size!(gpuisa_instruction, [u32; 16]);

impl gpuisa_instruction {
    /// Without its bytes.
    #[inline]
    fn summary(instruction: &Instruction) -> Self {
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

#[inline(never)]
fn decode(target: Target, code: &[u8]) -> core::result::Result<Instruction, Error> {
    gpuisa::decode(target, code)
}

pub(crate) fn get(instruction: Option<&gpuisa_instruction>) -> Result<Instruction> {
    let instruction = required(instruction)?;
    Ok(decode(Target::from_number(instruction.target)?, instruction.code()?)?)
}

/// How far to go on past an error, as `gpuisa::instructions` does.
fn step(target: Target, error: &Error, code: &[u8]) -> u8 {
    error.length().unwrap_or(target.instruction_alignment()).min(code.len()) as u8
}

/// Finds the length, opcode and flow of the instruction that `code` starts with. It agrees with
/// `gpuisa_decode` wherever that succeeds, and fails in the same way, but does not look for
/// illegal fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_scan(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    result: *mut gpuisa_scan_result,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let scan = || {
        let none = gpuisa_scan_result { opcode: GPUISA_NONE, ..Default::default() };
        unsafe { put(result, none) }?;
        let (target, code) = (Target::from_number(target)?, unsafe { slice(code, size) }?);
        let scanned = gpuisa::scan(target, code);
        let found = match &scanned {
            Ok(scan) => gpuisa_scan_result {
                opcode: scan.opcode.number().into(),
                length: scan.length as u8,
                flow: scan.flow as u8,
                ..none
            },
            Err(error) => gpuisa_scan_result { length: step(target, error, code), ..none },
        };
        unsafe { put(result, found) }.and(scanned.map(drop).map_err(Failure::from))
    };
    unsafe { report(error, scan) }
}

/// Decodes the instruction that `code` starts with. It does not validate, because a debugger must
/// show what is there.
///
/// For bytes that are truncated, unknown or illegal, the opcode is `GPUISA_NONE`, and `length`
/// says how many to pass over to keep one's place. That is 0 only for no bytes or a bad argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_decode(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    instruction: *mut gpuisa_instruction,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let mut out = gpuisa_instruction {
        target,
        opcode: GPUISA_NONE,
        paired_opcode: GPUISA_NONE,
        ..Default::default()
    };
    let mut read = || {
        let (target, code) = (Target::from_number(target)?, unsafe { slice(code, size) }?);
        let decoded = decode(target, code);
        match &decoded {
            Ok(decoded) => out = gpuisa_instruction::summary(decoded),
            Err(error) => out.length = step(target, error, code),
        }
        out.bytes.iter_mut().zip(code).take(out.length.into()).for_each(|(to, &byte)| *to = byte);
        decoded.map(drop).map_err(Failure::from)
    };
    let result = read();
    unsafe { report(error, || put(instruction, out).and(result)) }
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
    status(|| {
        let instruction = get(instruction)?;
        let all = (0..).map_while(|index| {
            Some(gpuisa_operand::of(&instruction, index, instruction.operand(index)?))
        });
        unsafe { put_all(all, operands, capacity, count) }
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
        let setting = |(modifier, value): (Modifier, _)| gpuisa_setting {
            modifier: modifier.number().into(),
            value,
        };
        unsafe { put_all(instruction.modifiers().map(setting), settings, capacity, count) }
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
