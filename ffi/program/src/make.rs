//! New files, from a JIT's code or from text.

use std::ffi::c_char;

use gpuisa::Target;
use gpuisa::text::Symbol;
use gpuisa_ffi::pointers::{Failure, put, required, slice, string, unused};
use gpuisa_ffi::*;
use gpuisa_program::model::{Declaration, Unit};
use gpuisa_program::object::Options;
use gpuisa_program::source::{self, Output, Setting};

use crate::buffer::{give, gpuisa_buffer};
use crate::status::{Result, given, guard};

/// A kind of file.
pub type gpuisa_file_format = u32;
/// What hipModuleLoadData or cuModuleLoadData takes: a code object, or a cubin.
pub const GPUISA_FORMAT_LOADABLE: gpuisa_file_format = 0;
/// AMD: a relocatable object, for a linker.
pub const GPUISA_FORMAT_OBJECT: gpuisa_file_format = 1;

/// One argument of a kernel.
#[repr(C)]
pub struct gpuisa_parameter {
    /// In bytes.
    pub size: u32,
    /// In bytes, or 0 for the greatest power of 2 that divides its size, up to 16.
    pub alignment: u32,
    /// Zero.
    pub reserved: [u32; 4],
}

/// A kernel for a new file. Its registers are counted from its code.
#[repr(C)]
pub struct gpuisa_kernel {
    /// The name that a launch finds it by.
    pub name: *const c_char,
    /// Its arguments, in order.
    pub parameters: *const gpuisa_parameter,
    /// How many there are.
    pub parameter_count: usize,
    /// Its instructions, from its entry on.
    pub code: *const u8,
    /// In bytes.
    pub code_size: usize,
    /// The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
    pub shared_memory: u32,
    /// The bytes of scratch (local) memory of each thread.
    pub stack: u32,
    /// The most threads that a workgroup may have, or 0 for as many as its registers allow.
    pub max_threads: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

impl gpuisa_kernel {
    unsafe fn declaration(&self) -> Result<Declaration> {
        unused(self.reserved)?;
        let named = Declaration::new(unsafe { string(self.name, GPUISA_NUL_TERMINATED) }?);
        let parameters = unsafe { slice(self.parameters, self.parameter_count) }?;
        parameters.iter().try_for_each(|it| unused(it.reserved))?;
        let mut whole = parameters.iter().fold(named, |kernel, it| match it.alignment {
            0 => kernel.parameter(it.size),
            alignment => kernel.aligned_parameter(it.size, alignment),
        });
        whole.max_threads = Some(self.max_threads).filter(|&threads| threads != 0);
        Ok(whole.shared_memory(self.shared_memory).stack(self.stack))
    }
}

/// What a kernel starts with, by the name that it has in text: ".kernarg_ptr", ".param.0",
/// ".workitem_id.x". That is a register or an integer. The kernel's code plays no part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_kernel_start(
    target: gpuisa_target,
    kernel: Option<&gpuisa_kernel>,
    name: *const c_char,
    operand: *mut gpuisa_operand,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        guard(error, || {
            let (target, kernel) = (Target::from_number(target)?, required(kernel)?.declaration()?);
            let (name, none) = (string(name, GPUISA_NUL_TERMINATED)?, gpuisa_register::default());
            let (kind, reg, integer) = match kernel.start(target, name)? {
                Symbol::Register(register) => (GPUISA_OPERAND_REGISTER, register.into(), 0),
                Symbol::Constant(value) => (GPUISA_OPERAND_INTEGER, none, value),
                _ => unreachable!("a kernel starts with no address"),
            };
            let value = gpuisa_value { integer };
            Ok(put(operand, gpuisa_operand { kind, detail: 0, flags: 0, reg, index: none, value })?)
        })
    }
}

/// The file that has these kernels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_make_file(
    target: gpuisa_target,
    kernels: *const gpuisa_kernel,
    count: usize,
    format: gpuisa_file_format,
    file: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(file, error, || {
            let mut unit = Unit::new(Target::from_number(target)?);
            for kernel in slice(kernels, count)? {
                unit.add_kernel(&kernel.declaration()?, slice(kernel.code, kernel.code_size)?)?;
            }
            Ok(output(format)?.write(&unit)?)
        })
    }
}

/// The file that `gpuisa asm` makes of a text, which can include no other. The target may be
/// `GPUISA_STATED_TARGET`. An error's message has the line of the first fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_assemble_file(
    target: gpuisa_target,
    text: *const c_char,
    length: usize,
    format: gpuisa_file_format,
    file: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(file, error, || {
            let setting = Setting::for_file(Options::of(given(target)?), output(format)?);
            Ok(source::assemble(&string(text, length)?.into(), setting)?.into_bytes()?)
        })
    }
}

fn output(format: gpuisa_file_format) -> Result<Output> {
    match format {
        GPUISA_FORMAT_LOADABLE => Ok(Output::Loadable),
        GPUISA_FORMAT_OBJECT => Ok(Output::Object),
        _ => Err(Failure::BadArgument("there is no such format").into()),
    }
}
