//! The C library and asmjit, called from C and C++. Their module is built at run time, so that nothing
//! else in the workspace needs CMake or asmjit to compile.

use std::ffi::c_void;
use std::process::Command;
use std::ptr;

use anyhow::Result;
use gpuisa_ffi::{GPUISA_WITH_ENCODING, gpuisa_operand, gpuisa_options, gpuisa_setting};
use gpuisa_laws::Parts;
use gpuisa_probe::tools;
use libloading::Library;

use crate::workload::Workload;

/// Brings the C library and the module up to date, and loads it.
pub fn load() -> Result<Library> {
    tools::debian_file("libasmjit-dev", "/usr/include/asmjit/x86.h")?;
    tools::debian_file("g++", "/usr/bin/g++")?;
    tools::debian_file("make", "/usr/bin/make")?;
    let cmake = tools::debian_file("cmake", "/usr/bin/cmake")?;
    let target = tools::workspace().join("target");
    let (source, folder) =
        (tools::workspace().join("tests/src/benchmark/callers"), target.join("callers"));
    let mut configure = Command::new(&cmake);
    configure.arg("-S").arg(source).arg("-B").arg(&folder);
    tools::run(configure.arg(format!("-DGPUISA_CARGO_TARGET_DIR={}", target.display())))?;
    tools::run(Command::new(cmake).arg("--build").arg(&folder).arg("--target=callers"))?;
    // SAFETY: loading runs only asmjit's own static initialisers.
    Ok(unsafe { Library::new(folder.join("libcallers.so"))? })
}

/// `call` in call.h.
#[repr(C)]
struct Call {
    opcode: u32,
    count: u32,
    operands: *const gpuisa_operand,
    options: *const gpuisa_options,
}

/// A workload in C's types.
pub struct Calls<'a> {
    module: &'a Library,
    workload: &'a Workload,
    calls: Vec<Call>,
    /// What the calls point to. Each kind is one array, as in the workload.
    _storage: (Vec<Parts>, Vec<gpuisa_operand>, Vec<gpuisa_setting>, Vec<gpuisa_options>),
}

impl<'a> Calls<'a> {
    pub fn new(module: &'a Library, workload: &'a Workload) -> Self {
        let mut parts = Vec::from_iter(workload.instructions.iter().map(Parts::of));
        parts.iter_mut().for_each(|it| it.settings.retain(|setting| setting.value != 0));
        let operands = Vec::from_iter(parts.iter().flat_map(|it| it.operands.clone()));
        let settings = Vec::from_iter(parts.iter().flat_map(|it| it.settings.clone()));
        // With room for all, none moves.
        let (mut calls, mut all_options) = (Vec::new(), Vec::with_capacity(parts.len()));
        let (mut next_operand, mut next_setting) = (operands.as_ptr(), settings.as_ptr());
        for part in &parts {
            let (count, modifier_count) = (part.operands.len(), part.settings.len());
            let (given, mut options) = (part.options.given & !GPUISA_WITH_ENCODING, ptr::null());
            if given != 0 || modifier_count != 0 {
                let modifiers = next_setting;
                all_options.push(gpuisa_options {
                    modifiers,
                    modifier_count,
                    given,
                    ..part.options
                });
                options = all_options.as_ptr().wrapping_add(all_options.len() - 1);
            }
            calls.push(Call {
                opcode: part.opcode,
                count: count as u32,
                operands: next_operand,
                options,
            });
            next_operand = next_operand.wrapping_add(count);
            next_setting = next_setting.wrapping_add(modifier_count);
        }
        Self { module, workload, calls, _storage: (parts, operands, settings, all_options) }
    }

    /// Makes the calls from C, and returns their number.
    pub fn emit_from_c(&self, code: &mut [u8]) -> Result<usize> {
        self.emit(b"emit_from_c", code)
    }

    /// The same from C++.
    pub fn emit_from_cpp(&self, code: &mut [u8]) -> Result<usize> {
        self.emit(b"emit_from_cpp", code)
    }

    fn emit(&self, name: &[u8], code: &mut [u8]) -> Result<usize> {
        type Emit = unsafe extern "C" fn(u32, *const Call, usize, *mut u8, usize) -> usize;
        let (target, calls) = (self.workload.target.number(), &self.calls);
        // SAFETY: both functions have this signature, and each pointer has its true count.
        Ok(unsafe {
            let emit = self.module.get::<Emit>(name)?;
            emit(target, calls.as_ptr(), calls.len(), code.as_mut_ptr(), code.len())
        })
    }

    /// Decodes the workload's code with its operands, and returns the number of instructions.
    pub fn operands_from_c(&self) -> Result<usize> {
        type Decode = unsafe extern "C" fn(u32, *const u8, usize) -> usize;
        let Workload { target, code, .. } = self.workload;
        // SAFETY: this is its signature, and the code has this size.
        Ok(unsafe {
            self.module.get::<Decode>(b"operands_from_c")?(
                target.number(),
                code.as_ptr(),
                code.len(),
            )
        })
    }
}

/// `Dice` in asmjit.cpp.
type Dice = [u16; 5];

/// asmjit, with instructions ready to emit.
pub struct Asmjit<'a> {
    module: &'a Library,
    peer: *mut c_void,
}

impl<'a> Asmjit<'a> {
    pub fn new(module: &'a Library, count: usize) -> Result<Self> {
        type New = unsafe extern "C" fn(*const Dice, usize) -> *mut c_void;
        let mut random = fastrand::Rng::with_seed(0);
        let dice = Vec::<Dice>::from_iter((0..count).map(|_| [(); _].map(|()| random.u16(..))));
        // SAFETY: this is its signature, and it keeps no pointer to the dice.
        Ok(Self { module, peer: unsafe { module.get::<New>(b"x86_new")?(dice.as_ptr(), count) } })
    }

    /// Emits them all, and returns their number.
    pub fn emit(&self) -> Result<usize> {
        self.call(b"x86_emit")
    }

    fn call<T>(&self, name: &[u8]) -> Result<T> {
        // SAFETY: each caller names a function that takes the peer and returns a `T`.
        Ok(unsafe { self.module.get::<unsafe extern "C" fn(*mut c_void) -> T>(name)?(self.peer) })
    }
}

impl Drop for Asmjit<'_> {
    fn drop(&mut self) {
        self.call::<()>(b"x86_delete").expect("the module exports it");
    }
}
