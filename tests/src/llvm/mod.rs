//! LLVM 22's MC layer in this process. Its C++ shim is built at run time, so that nothing else in the
//! workspace needs LLVM to compile.

use std::ffi::{CStr, CString, c_char, c_void};
use std::marker::PhantomData;
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa::{Target, WaveSize};
use gpuisa_probe::tools::{self, LLVM_ROOT};
use libloading::Library;

const SOURCE: &str = include_str!("layer.cpp");

/// Builds the shim if need be, and loads it.
pub fn load() -> Result<Library> {
    let shim = tools::cached(&format!("llvm_mc-{:x}.so", tools::hash(SOURCE)), |shim| {
        tools::debian_file("llvm-22-dev", format!("{LLVM_ROOT}/include/llvm/MC/MCInst.h"))?;
        let source = tools::scratch_file(SOURCE)?;
        let mut compiler = Command::new(tools::debian_file("g++", "/usr/bin/g++")?);
        compiler.args(["-std=c++17", "-O3", "-DNDEBUG", "-Wall", "-Wextra", "-Werror"]);
        compiler.args(["-shared", "-fPIC", "-isystem", &format!("{LLVM_ROOT}/include")]);
        compiler.arg("-xc++").arg(source.path()).arg("-o").arg(shim);
        tools::run(compiler.args([&format!("-L{LLVM_ROOT}/lib"), "-lLLVM-22"])).map(drop)
    })?;
    // SAFETY: loading runs only LLVM's own static initialisers.
    Ok(unsafe { Library::new(shim)? })
}

/// The shim's `Layer`: LLVM, set up for one target and one run of code.
pub struct Layer<'a> {
    shim: &'a Library,
    layer: *mut c_void,
    code: PhantomData<&'a [u8]>,
}

impl<'a> Layer<'a> {
    /// Decodes all of `code` once, for `encode`.
    pub fn new(shim: &'a Library, target: Target, code: &'a [u8]) -> Result<Self> {
        type New = unsafe extern "C" fn(*const c_char, bool, *const u8, usize) -> *mut c_void;
        let cpu = CString::new(target.name())?;
        // SAFETY: this is the signature in the shim, and `code` outlives the layer.
        let layer = unsafe {
            shim.get::<New>(b"layer_new")?(
                cpu.as_ptr(),
                target.wave_size() == WaveSize::Wave64,
                code.as_ptr(),
                code.len(),
            )
        };
        ensure!(!layer.is_null(), "this LLVM has no AMDGPU target");
        Ok(Self { shim, layer, code: PhantomData })
    }

    /// Decodes all the code, and returns the number of instructions.
    pub fn decode(&self) -> Result<usize> {
        self.call(b"layer_decode")
    }

    /// The same, and prints each.
    pub fn print(&self) -> Result<usize> {
        self.call(b"layer_print")
    }

    /// Encodes each instruction again.
    pub fn encode(&self) -> Result<usize> {
        self.call(b"layer_encode")
    }

    /// What LLVM knows of the instruction in `code`, a fact on each line, if it takes it. For a chip
    /// that it cannot disassemble, it goes by `text`.
    pub fn describe(&self, code: &[u8], text: &str, address: u64) -> Result<Option<String>> {
        type Describe = unsafe extern "C" fn(
            *mut c_void,
            *const u8,
            usize,
            *const c_char,
            u64,
        ) -> *const c_char;
        let text = CString::new(text)?;
        // SAFETY: this is the signature in the shim, and the text lasts until the next call.
        let text = unsafe {
            let describe = self.shim.get::<Describe>(b"layer_describe")?;
            CStr::from_ptr(describe(self.layer, code.as_ptr(), code.len(), text.as_ptr(), address))
        };
        Ok(Some(text.to_str()?.to_owned()).filter(|text| !text.is_empty()))
    }

    fn call<T>(&self, name: &[u8]) -> Result<T> {
        // SAFETY: each caller names a function of the shim that takes the layer and returns a `T`.
        Ok(unsafe { self.shim.get::<unsafe extern "C" fn(*mut c_void) -> T>(name)?(self.layer) })
    }
}

impl Drop for Layer<'_> {
    fn drop(&mut self) {
        self.call::<()>(b"layer_delete").expect("the shim exports it");
    }
}
