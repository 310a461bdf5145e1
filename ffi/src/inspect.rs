//! What an instruction does, and what its bits mean.

use gpuisa::inspect::{
    Access, AddressSpace, ControlField, Field, MemoryOperation, OperandPart, Role,
};

use crate::instruction::get;
use crate::pointers::{put, put_all, required};
use crate::status::{Failure, status};
use crate::*;

/// A bit of `access`: the old value matters.
pub const GPUISA_READ: u8 = 0x1;
/// A bit of `access`: the value can change.
pub const GPUISA_WRITE: u8 = 0x2;

/// Data comes from memory.
pub const GPUISA_MEMORY_LOAD: u8 = 1;
/// Data goes to memory.
pub const GPUISA_MEMORY_STORE: u8 = 2;
/// Both, in one step.
pub const GPUISA_MEMORY_ATOMIC: u8 = 3;

/// Global, shared or private, as the address decides: AMD's flat, and NVIDIA's generic.
pub const GPUISA_SPACE_FLAT: u8 = 1;
/// The device's memory, by address.
pub const GPUISA_SPACE_GLOBAL: u8 = 2;
/// A workgroup's own: AMD's LDS, and NVIDIA's shared memory.
pub const GPUISA_SPACE_SHARED: u8 = 3;
/// A lane's own: AMD's scratch, and NVIDIA's local memory.
pub const GPUISA_SPACE_PRIVATE: u8 = 4;
/// Through AMD's scalar cache, or in one of NVIDIA's constant banks.
pub const GPUISA_SPACE_CONSTANT: u8 = 5;
/// Through a buffer descriptor.
pub const GPUISA_SPACE_BUFFER: u8 = 6;
/// An image, a texture or a surface.
pub const GPUISA_SPACE_IMAGE: u8 = 7;
/// AMD's global data share.
pub const GPUISA_SPACE_GDS: u8 = 8;
/// NVIDIA's tensor memory.
pub const GPUISA_SPACE_TENSOR: u8 = 9;

/// The bits pick the operation.
pub const GPUISA_ROLE_OPCODE: u8 = 1;
/// They pick the second operation of VOPD.
pub const GPUISA_ROLE_PAIRED_OPCODE: u8 = 2;
/// They have one value in this form.
pub const GPUISA_ROLE_FIXED: u8 = 3;
/// The vendor's tools accept any value, and do not print it.
pub const GPUISA_ROLE_IGNORED: u8 = 4;
/// They hold a `part` of the operand whose index is `subject`.
pub const GPUISA_ROLE_OPERAND: u8 = 5;
/// They hold the modifier `subject`.
pub const GPUISA_ROLE_MODIFIER: u8 = 6;
/// AMD: they hold the literal.
pub const GPUISA_ROLE_LITERAL: u8 = 7;
/// SASS: they hold a `part` of the guard.
pub const GPUISA_ROLE_GUARD: u8 = 8;
/// SASS: they hold the control field `subject`, one of `GPUISA_CONTROL_*`.
pub const GPUISA_ROLE_CONTROL: u8 = 9;

/// An operand's register or number.
pub const GPUISA_PART_VALUE: u8 = 1;
/// One `flag`.
pub const GPUISA_PART_FLAG: u8 = 2;
/// Whether the operand is there, and not off.
pub const GPUISA_PART_ENABLE: u8 = 3;
/// A constant's bank, or the register that names it.
pub const GPUISA_PART_BANK: u8 = 4;
/// The offset of a constant or an address.
pub const GPUISA_PART_OFFSET: u8 = 5;
/// A second register in an address.
pub const GPUISA_PART_INDEX: u8 = 6;
/// The descriptor of an address.
pub const GPUISA_PART_DESCRIPTOR: u8 = 7;
/// A suffix that picks a part, a size or a scale.
pub const GPUISA_PART_SELECTOR: u8 = 8;

/// The stall.
pub const GPUISA_CONTROL_STALL: u32 = 1;
/// The bit that is clear when the instruction yields.
pub const GPUISA_CONTROL_YIELD: u32 = 2;
/// The write barrier.
pub const GPUISA_CONTROL_WRITE_BARRIER: u32 = 3;
/// The read barrier.
pub const GPUISA_CONTROL_READ_BARRIER: u32 = 4;
/// The barriers to wait for.
pub const GPUISA_CONTROL_WAIT_MASK: u32 = 5;

same_numbers! {
    GPUISA_READ = Access::Read,
    GPUISA_WRITE = Access::Write,
    GPUISA_MEMORY_LOAD = MemoryOperation::Load,
    GPUISA_MEMORY_STORE = MemoryOperation::Store,
    GPUISA_MEMORY_ATOMIC = MemoryOperation::Atomic,
    GPUISA_SPACE_FLAT = AddressSpace::Flat,
    GPUISA_SPACE_GLOBAL = AddressSpace::Global,
    GPUISA_SPACE_SHARED = AddressSpace::Shared,
    GPUISA_SPACE_PRIVATE = AddressSpace::Private,
    GPUISA_SPACE_CONSTANT = AddressSpace::Constant,
    GPUISA_SPACE_BUFFER = AddressSpace::Buffer,
    GPUISA_SPACE_IMAGE = AddressSpace::Image,
    GPUISA_SPACE_GDS = AddressSpace::Gds,
    GPUISA_SPACE_TENSOR = AddressSpace::Tensor,
    GPUISA_CONTROL_STALL = ControlField::Stall,
    GPUISA_CONTROL_YIELD = ControlField::Yield,
    GPUISA_CONTROL_WRITE_BARRIER = ControlField::WriteBarrier,
    GPUISA_CONTROL_READ_BARRIER = ControlField::ReadBarrier,
    GPUISA_CONTROL_WAIT_MASK = ControlField::WaitMask,
}

/// How an instruction uses one of its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_operand_info {
    /// The size in bits of its value in one lane, or of the field of a number that has its own.
    /// Where the bytes do not hold it, it is an upper bound.
    pub width: u16,
    /// `GPUISA_READ`, `GPUISA_WRITE` or both.
    pub access: u8,
    /// 1 if a mode can make it stand for other registers than it names.
    pub is_redirectable: u8,
    /// Zero.
    pub reserved: [u32; 3],
}

/// Consecutive registers that an instruction reads, writes or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_register_use {
    /// The registers.
    pub reg: gpuisa_register,
    /// The index of the operand that names them, or `GPUISA_NONE` for an implicit use.
    pub operand: u32,
    /// `GPUISA_READ`, `GPUISA_WRITE` or both.
    pub access: u8,
    /// 1 if they are written whatever the state of the wave, and 0 if a guard, `exec` or a mode can keep that
    /// from happening. The old value is dead only if this is 1 and `access` has no `GPUISA_READ`.
    pub must_write: u8,
    /// Zero.
    pub reserved: [u8; 6],
}

/// What an instruction does to memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_memory_access {
    /// One of `GPUISA_MEMORY_*`.
    pub operation: u8,
    /// One of `GPUISA_SPACE_*`.
    pub space: u8,
    /// For a copy, the space at its other end: a load stores there, and a store loads from there. Otherwise 0.
    pub other_end: u8,
    /// Zero.
    pub reserved: [u8; 13],
}

/// A run of an instruction's bits with one meaning. A value that is split has one for each run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_field {
    /// What the bits hold.
    pub value: u64,
    /// A number that goes with the role, or 0.
    pub subject: u32,
    /// With `GPUISA_PART_FLAG`, which one: `GPUISA_NEG` or the like.
    pub flag: u32,
    /// The lowest bit. Bit 0 is the lowest of the first byte.
    pub start: u16,
    /// How many bits.
    pub width: u8,
    /// How many lower bits of the same value stand in other fields.
    pub shift: u8,
    /// One of `GPUISA_ROLE_*`.
    pub role: u8,
    /// One of `GPUISA_PART_*`, or 0.
    pub part: u8,
    /// Zero.
    pub reserved: [u8; 10],
}

impl gpuisa_field {
    fn of(field: &Field, code: &[u8]) -> Self {
        let (role, subject, part) = match field.role {
            Role::Opcode => (GPUISA_ROLE_OPCODE, 0, None),
            Role::PairedOpcode => (GPUISA_ROLE_PAIRED_OPCODE, 0, None),
            Role::Ignored => (GPUISA_ROLE_IGNORED, 0, None),
            Role::Operand(index, part) => (GPUISA_ROLE_OPERAND, index as u32, Some(part)),
            Role::Modifier(modifier) => (GPUISA_ROLE_MODIFIER, modifier.number().into(), None),
            Role::Literal => (GPUISA_ROLE_LITERAL, 0, None),
            Role::Guard(part) => (GPUISA_ROLE_GUARD, 0, Some(part)),
            Role::Control(control) => (GPUISA_ROLE_CONTROL, control as u32, None),
            _ => (GPUISA_ROLE_FIXED, 0, None),
        };
        let (part, flag) = match part {
            Some(OperandPart::Value) => (GPUISA_PART_VALUE, 0),
            Some(OperandPart::Flag(flag)) => (GPUISA_PART_FLAG, flag.bits().into()),
            Some(OperandPart::Enable) => (GPUISA_PART_ENABLE, 0),
            Some(OperandPart::Bank) => (GPUISA_PART_BANK, 0),
            Some(OperandPart::Offset) => (GPUISA_PART_OFFSET, 0),
            Some(OperandPart::Index) => (GPUISA_PART_INDEX, 0),
            Some(OperandPart::Descriptor) => (GPUISA_PART_DESCRIPTOR, 0),
            Some(OperandPart::Selector) => (GPUISA_PART_SELECTOR, 0),
            _ => (0, 0),
        };
        let (start, width) =
            (field.bits.start as u16, field.bits.end.wrapping_sub(field.bits.start) as u8);
        let (value, shift) = (field.value(code), field.shift as u8);
        Self { value, subject, flag, start, width, shift, role, part, reserved: [0; 10] }
    }
}

/// How an instruction uses the operand at `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_describe_operand(
    instruction: Option<&gpuisa_instruction>,
    index: usize,
    info: *mut gpuisa_operand_info,
) -> gpuisa_status {
    status(|| {
        let found = get(instruction)?.operand_info(index).ok_or(Failure::NotFound)?;
        let (access, is_redirectable) = (found.access as u8, found.is_redirectable.into());
        unsafe {
            put(
                info,
                gpuisa_operand_info {
                    width: found.width,
                    access,
                    is_redirectable,
                    reserved: [0; 3],
                },
            )
        }
    })
}

/// Lists the registers that it touches: those of its operands in order, and then the implicit ones,
/// such as exec, vcc, scc, m0 and a guard. Those that hold nothing (null, RZ, PT) are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_registers(
    instruction: Option<&gpuisa_instruction>,
    uses: *mut gpuisa_register_use,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| {
        let all = get(instruction)?.registers().map(|used| gpuisa_register_use {
            reg: used.register.into(),
            operand: used.operand().map_or(GPUISA_NONE, |index| index as u32),
            access: used.access as u8,
            must_write: used.must_write().into(),
            reserved: [0; _],
        });
        unsafe { put_all(all, uses, capacity, count) }
    })
}

/// What it does to memory, if it is a load, a store, an atomic or a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_memory(
    instruction: Option<&gpuisa_instruction>,
    access: *mut gpuisa_memory_access,
) -> gpuisa_status {
    status(|| {
        let found = get(instruction)?.memory().ok_or(Failure::NotFound)?;
        let (operation, space) = (found.operation as u8, found.space as u8);
        let other_end = found.other_end.map_or(0, |space| space as u8);
        unsafe {
            put(access, gpuisa_memory_access { operation, space, other_end, reserved: [0; _] })
        }
    })
}

/// Where it branches to, if it has a branch operand and stands at `address`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_branch_target(
    instruction: Option<&gpuisa_instruction>,
    address: u64,
    destination: *mut u64,
) -> gpuisa_status {
    status(|| unsafe {
        put(destination, get(instruction)?.branch_target(address).ok_or(Failure::NotFound)?)
    })
}

/// Lists its fields, from bit 0 up. Each bit is in exactly one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_fields(
    instruction: Option<&gpuisa_instruction>,
    fields: *mut gpuisa_field,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| {
        let (decoded, code) = (get(instruction)?, &required(instruction)?.bytes);
        unsafe {
            put_all(
                decoded.fields().map(|field| gpuisa_field::of(&field, code)),
                fields,
                capacity,
                count,
            )
        }
    })
}
