//! Targets, and the names of numbered things.

use core::ffi::c_char;

use gpuisa::{Encoding, Modifier, Opcode, RegisterFile, Target, Vendor};

use crate::pointers::{put, put_all, put_text, string};
use crate::status::{Failure, Result, listed, report, status};
use crate::{GPUISA_NUL_TERMINATED, gpuisa_error, gpuisa_status};

/// A chip and its modes: one of `GPUISA_TARGET_*`, perhaps with `| GPUISA_WAVE64`.
pub type gpuisa_target = u32;
/// Waves of 64 lanes, on a chip that defaults to 32.
pub const GPUISA_WAVE64: gpuisa_target = 0x1_0000;

/// An operation, such as `GPUISA_V_ADD_F32` or `GPUISA_SASS_F2FP`.
pub type gpuisa_opcode = u32;
/// A setting of a whole instruction, such as `GPUISA_MODIFIER_GLC` or `GPUISA_SASS_MODIFIER_RELU`.
pub type gpuisa_modifier = u32;
/// A kind of form, such as `GPUISA_ENCODING_VOP3`.
pub type gpuisa_encoding = u32;

/// GCN, RDNA and CDNA.
pub const GPUISA_VENDOR_AMD: u32 = 1;
/// SASS.
pub const GPUISA_VENDOR_NVIDIA: u32 = 2;
const VENDORS: [(u32, Vendor); 2] =
    [(GPUISA_VENDOR_AMD, Vendor::Amd), (GPUISA_VENDOR_NVIDIA, Vendor::Nvidia)];

/// What sets a target apart.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_target_info {
    /// One of `GPUISA_VENDOR_*`.
    pub vendor: u32,
    /// 32 or 64.
    pub wave_size: u32,
    /// The multiple of bytes that every instruction's address and length are.
    pub instruction_alignment: u32,
    /// Zero.
    pub reserved: [u32; 5],
}

/// The target that its vendor spells so: "gfx1100", "tonga", "gfx801:xnack-", "sm_90a".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_target_from_name(
    name: *const c_char,
    target: *mut gpuisa_target,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            put(target, Target::from_name(string(name, GPUISA_NUL_TERMINATED)?)?.number())
        })
    }
}

/// The chip that an ELF header's flags name: by EF_AMDGPU_MACH, or by a cubin's SM number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_target_from_elf(
    vendor: u32,
    number: u32,
    target: *mut gpuisa_target,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let vendor = VENDORS.iter().find(|(known, _)| *known == vendor);
    let unknown = Failure::BadArgument("there is no such vendor");
    unsafe {
        report(error, || {
            let &(_, vendor) = vendor.ok_or(unknown)?;
            put(target, Target::from_elf_number(vendor, number)?.number())
        })
    }
}

/// The e_flags of an ELF file for the target: of a code object of version 4 or later, or of a cubin as
/// CUDA 13 writes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_target_elf_flags(
    target: gpuisa_target,
    flags: *mut u32,
) -> gpuisa_status {
    status(|| unsafe { put(flags, Target::from_number(target)?.elf_flags()) })
}

/// Describes a target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_describe_target(
    target: gpuisa_target,
    info: *mut gpuisa_target_info,
) -> gpuisa_status {
    status(|| {
        let target = Target::from_number(target)?;
        let vendor = VENDORS.iter().find(|(_, known)| *known == target.vendor());
        let described = gpuisa_target_info {
            vendor: vendor.map_or(0, |&(number, _)| number),
            wave_size: target.wave_size().lanes(),
            instruction_alignment: target.instruction_alignment() as u32,
            reserved: [0; 5],
        };
        unsafe { put(info, described) }
    })
}

/// Lists every chip whose family is built in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_targets(
    targets: *mut gpuisa_target,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| unsafe { put_all(Target::all().map(Target::number), targets, capacity, count) })
}

/// Lists those of them that have an opcode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_opcode_targets(
    opcode: gpuisa_opcode,
    targets: *mut gpuisa_target,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| {
        let found = listed(opcode, Opcode::from_number)?.targets();
        unsafe { put_all(found.map(Target::number), targets, capacity, count) }
    })
}

/// Whether the target is built in, and has the opcode.
#[unsafe(no_mangle)]
pub extern "C" fn gpuisa_supports(target: gpuisa_target, opcode: gpuisa_opcode) -> bool {
    let both = Target::from_number(target).ok().zip(listed(opcode, Opcode::from_number).ok());
    both.is_some_and(|(target, opcode)| target.supports(opcode))
}

unsafe fn put_name(
    name: Result<Option<&str>>,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    status(|| unsafe {
        put_text(name?.ok_or(Failure::NotFound)?.as_bytes(), text, capacity, length)
    })
}

/// The chip's name, without modes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_target_name(
    target: gpuisa_target,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    let name = Target::from_number(target).map(|target| Some(target.name()));
    unsafe { put_name(name.map_err(Failure::from), text, capacity, length) }
}

/// How a target spells an opcode. None is found in a library without text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_opcode_name(
    target: gpuisa_target,
    opcode: gpuisa_opcode,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    status(|| unsafe {
        let name = Target::from_number(target)?.mnemonic(listed(opcode, Opcode::from_number)?);
        put_text(name.ok_or(Failure::NotFound)?.as_bytes(), text, capacity, length)
    })
}

/// A modifier's name in assembly text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_modifier_name(
    modifier: gpuisa_modifier,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    unsafe {
        put_name(
            listed(modifier, Modifier::from_number).map(Modifier::name),
            text,
            capacity,
            length,
        )
    }
}

/// The vendor's name for an encoding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_encoding_name(
    encoding: gpuisa_encoding,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    unsafe {
        put_name(
            listed(encoding, Encoding::from_number).map(Encoding::name),
            text,
            capacity,
            length,
        )
    }
}

/// The name in assembly text of one of `GPUISA_FILE_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_register_file_name(
    file: u32,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    let name = file.try_into().ok().and_then(RegisterFile::from_number).map(RegisterFile::name);
    unsafe { put_name(Ok(name), text, capacity, length) }
}
