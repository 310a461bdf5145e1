//! AMD: a kernel's descriptor, the registers that its code uses, and the padding behind it.

use gpuisa::Target;
use gpuisa::amd::kernel::{self, Descriptor, Field, Registers};

use crate::control::flag;
use crate::pointers::{offer, put, required, slice, slice_mut, unused};
use crate::status::{Failure, Result, listed, report, status};
use crate::{gpuisa_error, gpuisa_status, gpuisa_target};

/// The size of a kernel descriptor in bytes, which is also its alignment in a code object.
pub const GPUISA_KERNEL_DESCRIPTOR_SIZE: usize = 64;
static_assertions::const_assert_eq!(GPUISA_KERNEL_DESCRIPTOR_SIZE, Descriptor::LENGTH);

/// A field of a descriptor, such as `GPUISA_DESCRIPTOR_KERNARG_SIZE`.
pub type gpuisa_descriptor_field = u32;

/// AMD: a kernel descriptor. To read one from a code object, fill in both members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_descriptor {
    /// Its bytes, as a code object holds them.
    pub bytes: [u8; GPUISA_KERNEL_DESCRIPTOR_SIZE],
    /// The chip that it is for.
    pub target: gpuisa_target,
}

/// AMD: what a descriptor says besides its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_descriptor_info {
    /// How far the kernel's first instruction is from the descriptor, in bytes.
    pub entry_offset: i64,
    /// The target to decode the kernel for: the chip, in the kernel's wave size.
    pub target: gpuisa_target,
    /// How many vector registers it grants. Where AGPRs share their file, those count too.
    pub vgprs: u32,
    /// How many scalar registers it grants, or `GPUISA_NONE` where a wave has them all.
    pub sgprs: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

/// AMD: how many registers of each file some code needs: one more than the highest that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_register_counts {
    /// Vector registers.
    pub vgprs: u16,
    /// Accumulator registers.
    pub agprs: u16,
    /// Scalar registers, without the following.
    pub sgprs: u16,
    /// 1 if it uses vcc, or else 0.
    pub vcc: u8,
    /// 1 if it uses flat_scratch, or else 0.
    pub flat_scratch: u8,
    /// Zero.
    pub reserved: [u32; 2],
}

impl gpuisa_descriptor {
    fn get(&self) -> Result<Descriptor> {
        Ok(Descriptor::from_bytes(Target::from_number(self.target)?, &self.bytes)?)
    }

    /// Applies `change`, or else leaves the bytes as they are.
    fn edit(&mut self, change: impl FnOnce(&mut Descriptor) -> Result) -> Result {
        let mut descriptor = self.get()?;
        change(&mut descriptor).map(|()| self.bytes = descriptor.to_bytes())
    }
}

impl gpuisa_register_counts {
    fn get(&self) -> Result<Registers> {
        unused(self.reserved)?;
        let mut used = Registers::default();
        (used.vgprs, used.agprs, used.sgprs) = (self.vgprs, self.agprs, self.sgprs);
        (used.vcc, used.flat_scratch) = (flag(self.vcc.into())?, flag(self.flat_scratch.into())?);
        Ok(used)
    }
}

/// AMD: counts the registers that the instructions in `code` name. They must all decode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_count_registers(
    target: gpuisa_target,
    code: *const u8,
    size: usize,
    counts: *mut gpuisa_register_counts,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let used = Registers::used_by(Target::from_number(target)?, slice(code, size)?)?;
            let Registers { vgprs, agprs, sgprs, .. } = used;
            let (vcc, flat_scratch, reserved) = (used.vcc.into(), used.flat_scratch.into(), [0; 2]);
            put(counts, gpuisa_register_counts { vgprs, agprs, sgprs, vcc, flat_scratch, reserved })
        })
    }
}

/// AMD: makes a descriptor with llvm-mc's defaults and what the chip needs, for the target's wave size
/// and no registers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_descriptor_init(
    target: gpuisa_target,
    descriptor: *mut gpuisa_descriptor,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let bytes = Descriptor::new(Target::from_number(target)?)?.to_bytes();
            put(descriptor, gpuisa_descriptor { bytes, target })
        })
    }
}

/// AMD: what a descriptor says besides its fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_describe_descriptor(
    descriptor: Option<&gpuisa_descriptor>,
    info: *mut gpuisa_descriptor_info,
) -> gpuisa_status {
    status(|| {
        let descriptor = required(descriptor)?.get()?;
        let found = gpuisa_descriptor_info {
            entry_offset: descriptor.entry_offset(),
            target: descriptor.target().number(),
            vgprs: descriptor.vgprs(),
            sgprs: descriptor.sgprs().unwrap_or(crate::GPUISA_NONE),
            reserved: [0; 3],
        };
        unsafe { put(info, found) }
    })
}

/// AMD: the value of a field. `GPUISA_ERROR_NOT_FOUND` if the target does not have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_descriptor_get(
    descriptor: Option<&gpuisa_descriptor>,
    field: gpuisa_descriptor_field,
    value: *mut u32,
) -> gpuisa_status {
    status(|| {
        let found = required(descriptor)?.get()?.get(listed(field, Field::from_number)?);
        unsafe { put(value, found.ok_or(Failure::NotFound)?) }
    })
}

/// AMD: checks that a descriptor asks for no more than the chip has, and that its fields agree. The
/// functions that change one refuse to break these rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_descriptor_validate(
    descriptor: Option<&gpuisa_descriptor>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe { report(error, || Ok(required(descriptor)?.get()?.validate()?)) }
}

/// AMD: sets a field, and raises `GPUISA_DESCRIPTOR_USER_SGPR_COUNT` to what the fields and the chip then
/// ask for. The workgroup's IDs arrive behind the user SGPRs, so read that count once the fields are set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_descriptor_set(
    descriptor: Option<&mut gpuisa_descriptor>,
    field: gpuisa_descriptor_field,
    value: u32,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let set = |it: &mut Descriptor| Ok(it.set(listed(field, Field::from_number)?, value)?);
    unsafe { report(error, || required(descriptor)?.edit(set)) }
}

/// AMD: sets how far the kernel's first instruction is from the descriptor, in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn gpuisa_descriptor_set_entry(
    descriptor: Option<&mut gpuisa_descriptor>,
    offset: i64,
) -> gpuisa_status {
    status(|| {
        required(descriptor)?.edit(|it| {
            it.set_entry_offset(offset);
            Ok(())
        })
    })
}

/// AMD: gives the kernel these registers, and those that the hardware keeps behind them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_descriptor_grant(
    descriptor: Option<&mut gpuisa_descriptor>,
    counts: Option<&gpuisa_register_counts>,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let grant = |it: &mut Descriptor| Ok(it.grant(required(counts)?.get()?)?);
    unsafe { report(error, || required(descriptor)?.edit(grant)) }
}

/// AMD: writes the padding that the target needs behind the last function, which ends after `size`
/// bytes of `code`. It gives the size with the padding, even if that is more than `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_pad(
    target: gpuisa_target,
    code: *mut u8,
    size: usize,
    capacity: usize,
    length: *mut usize,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        report(error, || {
            let target = Target::from_number(target)?;
            offer(length, kernel::padded_length(target, size)?);
            Ok(kernel::pad(target, slice_mut(code, capacity)?, size).map(drop)?)
        })
    }
}
