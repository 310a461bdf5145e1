//! One code object, cubin or run of raw code: its kernels, and its listing.

use std::ffi::{CString, c_char};
use std::ptr;

use gpuisa::text::Style;
use gpuisa_ffi::pointers::{Failure, put, put_all, required, slice, string};
use gpuisa_ffi::*;
use gpuisa_program::model::{Kernel, Module};
use gpuisa_program::object::Options;
use gpuisa_program::source::Listing;

use crate::buffer::{give, gpuisa_buffer};
use crate::status::{Fault, Result, given, guard};

/// For a listing: text that shows every bit.
pub const GPUISA_LIST_EXACT: u32 = 1;
/// For a listing: no addresses and no bytes.
pub const GPUISA_LIST_BARE: u32 = 2;
/// For a listing: each function's readable name, as a comment.
pub const GPUISA_LIST_DEMANGLE: u32 = 4;
/// For a listing: the source lines that the debug information gives, as comments.
pub const GPUISA_LIST_LINES: u32 = 8;

/// An open code object, cubin or run of raw code. It never changes, so threads can share it.
pub struct gpuisa_module {
    bytes: Vec<u8>,
    options: Options,
    kernels: Vec<(CString, Kernel)>,
}

impl gpuisa_module {
    pub(crate) fn read(&self) -> Result<Module<'_>> {
        Ok(Module::read(&self.bytes, self.options)?)
    }

    fn kernel(&self, index: usize) -> Result<&Kernel> {
        Ok(&self.kernels.get(index).ok_or(Failure::NotFound)?.1)
    }
}

/// A kernel's resources, as its file states them.
#[repr(C)]
pub struct gpuisa_kernel_info {
    /// Its symbol's name, which lasts until the module is closed.
    pub name: *const c_char,
    /// In bytes.
    pub code_size: u64,
    /// The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
    pub shared_memory: u64,
    /// The bytes of scratch (local) memory of each thread.
    pub scratch: u64,
    /// The bytes of all its arguments, hidden ones too.
    pub arguments_size: u64,
    /// The chip, in the kernel's wave size.
    pub target: gpuisa_target,
    /// Those of each thread: AMD's VGPRs, or SASS's R registers.
    pub registers: u32,
    /// AMD's AGPRs.
    pub accumulation_registers: u32,
    /// AMD's SGPRs, or `GPUISA_NONE` where the file states no count.
    pub scalar_registers: u32,
    /// Zero.
    pub reserved: [u32; 6],
}

/// Where one of a kernel's arguments is.
#[repr(C)]
pub struct gpuisa_argument_info {
    /// In bytes, from the first argument.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// Zero.
    pub reserved: [u32; 4],
}

/// Opens a copy of the bytes. Raw code needs a target, and for a file it may be `GPUISA_STATED_TARGET`.
/// For a container, see `gpuisa_extract_member`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_open(
    target: gpuisa_target,
    bytes: *const u8,
    size: usize,
    module: *mut *mut gpuisa_module,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        guard(error, || {
            put(module, ptr::null_mut())?;
            let (bytes, options) = (slice(bytes, size)?, Options::of(given(target)?));
            let kernels = Module::read(bytes, options)?.kernels()?.into_iter();
            let kernels =
                kernels.map(|it| (CString::new(&*it.name).unwrap_or_default(), it)).collect();
            Ok(put(
                module,
                Box::into_raw(Box::new(gpuisa_module { bytes: bytes.to_vec(), options, kernels })),
            )?)
        })
    }
}

/// Frees it. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_close(module: *mut gpuisa_module) {
    if !module.is_null() {
        // SAFETY: `gpuisa_module_open` made it of a box.
        drop(unsafe { Box::from_raw(module) });
    }
}

/// Its kernels, in the order of their code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_kernels(
    module: Option<&gpuisa_module>,
    kernels: *mut gpuisa_kernel_info,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    let info = |(name, kernel): &(CString, Kernel)| gpuisa_kernel_info {
        name: name.as_ptr(),
        code_size: kernel.code_size,
        shared_memory: kernel.shared_memory,
        scratch: kernel.scratch,
        arguments_size: kernel.arguments_size,
        target: kernel.target.number(),
        registers: kernel.registers,
        accumulation_registers: kernel.accumulation_registers,
        scalar_registers: kernel.scalar_registers.unwrap_or(GPUISA_NONE),
        reserved: [0; 6],
    };
    unsafe {
        guard(ptr::null_mut(), || {
            Ok(put_all(required(module)?.kernels.iter().map(info), kernels, capacity, count)?)
        })
    }
}

/// The arguments that a launch gives to the kernel with this index, where the file lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_arguments(
    module: Option<&gpuisa_module>,
    kernel: usize,
    arguments: *mut gpuisa_argument_info,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    unsafe {
        guard(ptr::null_mut(), || {
            let all = required(module)?.kernel(kernel)?.arguments.iter();
            let all = all.map(|it| gpuisa_argument_info {
                offset: it.offset,
                size: it.size,
                reserved: [0; 4],
            });
            Ok(put_all(all, arguments, capacity, count)?)
        })
    }
}

/// The text that `gpuisa dis` gives: of the function with this name, or for null of all code. `flags`
/// are any of `GPUISA_LIST_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_module_list(
    module: Option<&gpuisa_module>,
    function: *const c_char,
    flags: u32,
    text: *mut gpuisa_buffer,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    unsafe {
        give(text, error, || {
            let (module, mut text) = (required(module)?.read()?, Vec::new());
            let name = (!function.is_null())
                .then(|| string(function, GPUISA_NUL_TERMINATED))
                .transpose()?;
            let chosen =
                name.map(|_| Vec::from_iter(module.functions().filter(|it| it.name == name)));
            if let Some(name) = name.filter(|_| chosen.as_ref().is_some_and(Vec::is_empty)) {
                return Err(Fault::new(
                    GPUISA_ERROR_NOT_FOUND,
                    &format!("it has no function `{}`", name.escape_debug()),
                ));
            }
            listing(flags)?.write(&module, chosen.as_deref(), |lines, _| {
                text.extend(lines);
                Ok::<_, Fault>(())
            })?;
            Ok(text)
        })
    }
}

fn listing(flags: u32) -> Result<Listing> {
    if flags >= GPUISA_LIST_LINES << 1 {
        return Err(Failure::BadArgument("a listing has no such flag").into());
    }
    let (mut listing, has) = (Listing::default(), |flag| flags & flag != 0);
    listing.style = if has(GPUISA_LIST_EXACT) { Style::Exact } else { Style::Vendor };
    listing.is_bare = has(GPUISA_LIST_BARE);
    listing.demangles = has(GPUISA_LIST_DEMANGLE);
    listing.has_source_lines = has(GPUISA_LIST_LINES);
    Ok(listing)
}
