//! Scanning and decoding: of one instruction, of one with all its parts, or of a run.

use gpuisa::{Error, Instruction, Target, Vendor};

use crate::build::GPUISA_MAX_MODIFIERS;
use crate::control::{gpuisa_control, gpuisa_guard};
use crate::instruction::{
    GPUISA_MAX_LENGTH, GPUISA_MAX_OPERANDS, gpuisa_instruction, gpuisa_setting,
};
use crate::operand::gpuisa_operand;
use crate::pointers::{extent, offer, put, put_all, slice};
use crate::status::{Failure, GPUISA_NONE, Result, gpuisa_error, gpuisa_status, report};
use crate::target::{gpuisa_opcode, gpuisa_target};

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

/// An instruction with all its parts, as `gpuisa_decode_parts` gives it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_parts {
    /// What `gpuisa_decode` gives.
    pub instruction: gpuisa_instruction,
    /// The first `instruction.operand_count` are its operands. The others are left as they were.
    pub operands: [gpuisa_operand; GPUISA_MAX_OPERANDS],
    /// The first `modifier_count` are each modifier of an AMD form, or those that are set in SASS.
    pub modifiers: [gpuisa_setting; GPUISA_MAX_MODIFIERS],
    /// How many they are.
    pub modifier_count: usize,
    /// SASS: its guard. Otherwise zeros.
    pub guard: gpuisa_guard,
    /// SASS: its control bits. Otherwise zeros.
    pub control: gpuisa_control,
    /// Zero.
    pub reserved: [u32; 8],
}

/// How far to go on past an error, as `gpuisa::instructions` does.
fn step(target: Target, error: &Error, code: &[u8]) -> u8 {
    error.length().unwrap_or(target.instruction_alignment()).min(code.len()) as u8
}

fn no_scan(length: u8) -> gpuisa_scan_result {
    gpuisa_scan_result { opcode: GPUISA_NONE, length, ..Default::default() }
}

fn no_instruction(target: gpuisa_target) -> gpuisa_instruction {
    gpuisa_instruction {
        target,
        opcode: GPUISA_NONE,
        paired_opcode: GPUISA_NONE,
        ..Default::default()
    }
}

/// Stores what `gpuisa_scan` does, and gives the length with the outcome.
#[inline(always)]
unsafe fn scan_into(target: Target, code: &[u8], out: *mut gpuisa_scan_result) -> (u8, Result) {
    match gpuisa::scan(target, code) {
        Ok(scan) => {
            let (opcode, flow) = (scan.opcode.number().into(), scan.flow as u8);
            let found = gpuisa_scan_result { opcode, flow, ..no_scan(scan.length as u8) };
            (found.length, unsafe { put(out, found) })
        }
        Err(error) => {
            let length = step(target, &error, code);
            (length, unsafe { put(out, no_scan(length)) }.and(Err(error.into())))
        }
    }
}

/// The same for `gpuisa_decode`.
#[inline(always)]
unsafe fn decode_into(target: Target, code: &[u8], out: *mut gpuisa_instruction) -> (u8, Result) {
    #[cfg(feature = "fast")]
    if let Some(length) = code
        .first_chunk()
        .and_then(|code| unsafe { crate::fast::decode(target.number(), code, out) })
    {
        return (length, Ok(()));
    }
    unsafe { decode_and_then(target, code, out, |_| Ok(())) }
}

/// It then passes the instruction on.
#[inline(never)]
unsafe fn decode_and_then(
    target: Target,
    code: &[u8],
    out: *mut gpuisa_instruction,
    then: impl FnOnce(&Instruction) -> Result,
) -> (u8, Result) {
    match &gpuisa::decode(target, code) {
        Ok(decoded) => {
            let bytes = first_bytes(code, decoded.length());
            let found = gpuisa_instruction { bytes, ..gpuisa_instruction::summary(decoded) };
            (found.length, unsafe { put(out, found) }.and_then(|()| then(decoded)))
        }
        Err(error) => {
            let length = step(target, error, code);
            let bytes = first_bytes(code, length.into());
            let unknown = gpuisa_instruction { length, bytes, ..no_instruction(target.number()) };
            (length, unsafe { put(out, unknown) }.and(Err(Failure::from(*error))))
        }
    }
}

/// So many bytes of `code`, and then zeros.
fn first_bytes(code: &[u8], length: usize) -> [u8; GPUISA_MAX_LENGTH] {
    core::array::from_fn(|at| code.get(at).copied().filter(|_| at < length).unwrap_or(0))
}

/// The target and the code. If either is bad, `out` gets `nothing`.
#[inline(always)]
unsafe fn input<'a, T>(
    (target, code, size): (gpuisa_target, *const u8, usize),
    out: *mut T,
    nothing: impl FnOnce() -> T,
) -> Result<(Target, &'a [u8])> {
    let input = || Ok((Target::from_number(target)?, unsafe { slice(code, size) }?));
    input().or_else(|failure| unsafe { put(out, nothing()) }.and(Err(failure)))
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
    unsafe {
        report(error, || {
            let (target, code) = input((target, code, size), result, || no_scan(0))?;
            scan_into(target, code, result).1
        })
    }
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
    #[cfg(feature = "fast")]
    if let Some(code) = crate::pointers::some(code, size)
        && let Some(code) = unsafe { &*code }.first_chunk()
        && unsafe { crate::fast::decode(target, code, instruction) }.is_some()
    {
        return crate::GPUISA_OK;
    }
    unsafe { decode_any(target, code, size, instruction, error) }
}

#[cfg_attr(feature = "fast", cold, inline(never))]
unsafe fn decode_any(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    instruction: *mut gpuisa_instruction,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let (target, code) =
                input((target, code, size), instruction, || no_instruction(target))?;
            decode_and_then(target, code, instruction, |_| Ok(())).1
        })
    }
}

/// Decodes as `gpuisa_decode` does, and gives the operands, the modifiers, the guard and the control bits
/// in the same call. Bytes that do not decode have none of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_decode_parts(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    parts: *mut gpuisa_parts,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    // SAFETY: `extent` checks `parts` first. It may be uninitialised, so each field is written by itself.
    let decode = || unsafe {
        extent(parts, 1)?;
        ((*parts).modifier_count, (*parts).reserved) = (0, [0; _]);
        ((*parts).guard, (*parts).control) = Default::default();
        let out = &raw mut (*parts).instruction;
        let (target, code) = input((target, code, size), out, || no_instruction(target))?;
        let add_parts = |decoded: &Instruction| {
            (*parts).guard = decoded.guard().map(Into::into).unwrap_or_default();
            (*parts).control = decoded.control().map(Into::into).unwrap_or_default();
            let operands = (&raw mut (*parts).operands).cast();
            put_all(
                gpuisa_operand::all_of(decoded),
                operands,
                GPUISA_MAX_OPERANDS,
                core::ptr::null_mut(),
            )?;
            let is_amd = target.vendor() == Vendor::Amd;
            let modifiers = decoded.modifiers().take_while(|&(_, value)| is_amd || value != 0);
            let (settings, count) = (&raw mut (*parts).modifiers, &raw mut (*parts).modifier_count);
            put_all(
                modifiers.map(gpuisa_setting::from),
                settings.cast(),
                GPUISA_MAX_MODIFIERS,
                count,
            )
        };
        decode_and_then(target, code, out, add_parts).1
    };
    unsafe { report(error, decode) }
}

/// Scans into `results` or decodes into `instructions`, until the code ends or there are `capacity` of them.
/// The other array is null. `count` gets their number, and `length` that of the bytes which they cover.
///
/// Bytes that do not decode are an item too, with the opcode `GPUISA_NONE`, and are no failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_decode_run(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    results: *mut gpuisa_scan_result,
    instructions: *mut gpuisa_instruction,
    capacity: usize,
    count: *mut usize,
    length: *mut usize,
) -> gpuisa_status {
    let (mut done, mut offset) = (0, 0);
    let run = || {
        let (target, code) = (Target::from_number(target)?, unsafe { slice(code, size) }?);
        match (results.is_null(), instructions.is_null()) {
            (false, false) => return Err(Failure::BadArgument("a run fills only one array")),
            (false, true) => extent(results, capacity)?,
            (true, _) => extent(instructions, capacity)?,
        };
        while let Some(rest @ [_, ..]) = code.get(offset..).filter(|_| done < capacity) {
            // SAFETY: `extent` has checked the array.
            let (length, _) = match results.is_null() {
                false => unsafe { scan_into(target, rest, results.add(done)) },
                true => unsafe { decode_into(target, rest, instructions.add(done)) },
            };
            (done, offset) = (done + 1, offset + usize::from(length));
        }
        Ok(())
    };
    let status = crate::status::status(run);
    unsafe { (offer(count, done), offer(length, offset)) };
    status
}
