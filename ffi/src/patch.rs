//! Changes to code in place.

use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::{Modifier, Opcode, Target};

use crate::control::flag;
use crate::operand::COUNTERS;
use crate::pointers::{apart, extent, offer, put, required, slice, slice_mut, unused};
use crate::status::{Failure, Result, listed, report, status};
use crate::*;

/// Code to change: a whole function, or several. The caller fills it in.
///
/// Each function takes the offset of an instruction. A change either succeeds or leaves every byte
/// as it was. Setting one field changes only that field's bits and no other operand's meaning, and
/// succeeds whenever the result is legal in the same form and length.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_patcher {
    /// The code.
    pub code: *mut u8,
    /// Its size.
    pub size: usize,
    /// Where it runs. Branch targets and trampolines are given by their addresses.
    pub address: u64,
    /// The target that it is for.
    pub target: gpuisa_target,
    /// Zero.
    pub reserved: [u32; 5],
}

/// What runs when execution comes to a diverted instruction: whole, legal instructions. A branch in
/// `before` or `after` must stay within it, or aim at its end.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_detour {
    /// The code that runs before the instruction.
    pub before: *const u8,
    /// Its size.
    pub before_size: usize,
    /// The code that runs after it, which a branch that is taken does not reach.
    pub after: *const u8,
    /// Its size.
    pub after_size: usize,
    /// 1 to run `after` in place of the instruction, with no `before`; or else 0.
    pub drops_original: u32,
    /// Zero.
    pub reserved: [u32; 5],
}

/// The caller's space for trampolines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_trampolines {
    /// The space.
    pub space: *mut u8,
    /// Its size.
    pub size: usize,
    /// Where it will run.
    pub address: u64,
    /// How many bytes are taken. Each diversion adds to it.
    pub length: usize,
    /// Zero.
    pub reserved: [u32; 4],
}

unsafe fn open<'a>(patcher: Option<&gpuisa_patcher>) -> Result<Patcher<'a>> {
    let &gpuisa_patcher { code, size, address, target, reserved } = required(patcher)?;
    unused(reserved)?;
    Ok(Patcher::new(Target::from_number(target)?, unsafe { slice_mut(code, size) }?)
        .address(address))
}

/// Code that a patch reads while it writes the patcher's.
unsafe fn other_code<'a>(
    patcher: Option<&gpuisa_patcher>,
    code: *const u8,
    size: usize,
) -> Result<&'a [u8]> {
    let patcher = required(patcher)?;
    apart(&extent(patcher.code, patcher.size)?, &extent(code, size)?)?;
    unsafe { slice(code, size) }
}

/// The offset of the first instruction with this opcode, in either half of VOPD. It passes over what
/// does not decode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_find(
    patcher: Option<&gpuisa_patcher>,
    opcode: gpuisa_opcode,
    found: *mut usize,
) -> gpuisa_status {
    status(|| unsafe {
        put(
            found,
            open(patcher)?.find(listed(opcode, Opcode::from_number)?).ok_or(Failure::NotFound)?,
        )
    })
}

/// The same, behind the instruction at `offset`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_find_after(
    patcher: Option<&gpuisa_patcher>,
    opcode: gpuisa_opcode,
    offset: usize,
    found: *mut usize,
) -> gpuisa_status {
    status(|| {
        let next =
            unsafe { open(patcher) }?.find_after(listed(opcode, Opcode::from_number)?, offset);
        unsafe { put(found, next.ok_or(Failure::NotFound)?) }
    })
}

/// The instruction at `offset`, which has its operands, modifiers and branch target to read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_get(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    instruction: *mut gpuisa_instruction,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            put(instruction, gpuisa_instruction::of(&open(patcher)?.instruction(offset)?)?)
        })
    }
}

/// Sets an operand, with its flags. A number takes the place of a literal that no other operand
/// shares, even where an inline constant would do. A shared literal keeps its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_operand(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    index: usize,
    operand: Option<&gpuisa_operand>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let target = Target::from_number(required(patcher)?.target)?;
            let argument = required(operand)?.argument(target, index)?;
            Ok(open(patcher)?.set_operand(offset, index, argument)?)
        })
    }
}

/// Sets a modifier that the form has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_modifier(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    modifier: gpuisa_modifier,
    value: i32,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            Ok(open(patcher)?.set_modifier(
                offset,
                listed(modifier, Modifier::from_number)?,
                value,
            )?)
        })
    }
}

/// AMD: sets one of `GPUISA_COUNTER_*` in s_waitcnt, to a count or to `GPUISA_NO_WAIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_wait_count(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    counter: u32,
    count: u32,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let set = || {
        let given = COUNTERS.get(counter as usize).zip(u8::try_from(count).ok());
        let (&counter, count) =
            given.ok_or(Failure::BadArgument("there is no such counter or count"))?;
        Ok(unsafe { open(patcher) }?.set_wait_count(
            offset,
            counter,
            Some(count).filter(|&count| count != GPUISA_NO_WAIT),
        )?)
    };
    unsafe { report(error, set) }
}

/// Aims a branch at `address`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_branch_target(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    address: u64,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || Ok(open(patcher)?.set_branch_target(offset, address)?)) }
}

/// SASS: sets the guard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_guard(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    guard: Option<&gpuisa_guard>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || Ok(open(patcher)?.set_guard(offset, required(guard)?.get()?)?)) }
}

/// SASS: reads the control bits of any word, known or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_get_control(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    control: *mut gpuisa_control,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || put(control, open(patcher)?.control(offset)?.into())) }
}

/// SASS: sets them. A word that is not known must only keep the rules that hold for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_control(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    control: Option<&gpuisa_control>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || Ok(open(patcher)?.set_control(offset, required(control)?.get()?)?)) }
}

/// Puts `code` in the place of an instruction, and pads it with no-ops. It is whole, legal
/// instructions, or none, and a branch in it keeps its distance.
///
/// It refuses an offset inside an instruction, an s_clause or an s_getpc_b64 address sequence, and
/// mends each s_delay_alu that counts across the site.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_replace(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    code: *const u8,
    size: usize,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let code = other_code(patcher, code, size)?;
            Ok(open(patcher)?.replace(offset, code)?)
        })
    }
}

/// Puts a branch in the place of an instruction, to a new trampoline that runs `detour` and branches
/// back. `address`, which may be null, gets the trampoline's.
///
/// It takes the same care as `gpuisa_patch_replace`, and a branch that moves keeps its target. Wait
/// states, wait counts, barriers and free registers are the caller's to look after.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_patch_divert(
    patcher: Option<&gpuisa_patcher>,
    offset: usize,
    detour: Option<&gpuisa_detour>,
    trampolines: Option<&mut gpuisa_trampolines>,
    address: *mut u64,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let divert = || {
        let (detour, trampolines) = (required(detour)?, required(trampolines)?);
        unused((detour.reserved, trampolines.reserved))?;
        let before = unsafe { other_code(patcher, detour.before, detour.before_size) }?;
        let after = unsafe { other_code(patcher, detour.after, detour.after_size) }?;
        unsafe { other_code(patcher, trampolines.space, trampolines.size) }?;
        for code in [before, after] {
            apart(
                &extent(trampolines.space, trampolines.size)?,
                &extent(code.as_ptr(), code.len())?,
            )?;
        }
        let detour = match flag(detour.drops_original)? {
            true if before.is_empty() => Detour::instead(after),
            true => {
                return Err(Failure::BadArgument("a detour without the original has only `after`"));
            }
            false => Detour::around(before, after),
        };
        let free = unsafe { slice_mut(trampolines.space, trampolines.size) }?
            .get_mut(trampolines.length..);
        let free =
            free.ok_or(Failure::BadArgument("the trampolines' length is beyond their size"))?;
        let mut free =
            Trampolines::new(free, trampolines.address.wrapping_add(trampolines.length as u64));
        let start = unsafe { open(patcher) }?.divert(offset, detour, &mut free)?;
        trampolines.length += free.code().len();
        unsafe { offer(address, start) };
        Ok(())
    };
    unsafe { report(error, divert) }
}
