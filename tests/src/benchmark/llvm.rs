//! LLVM 22's MC layer in this process. Its C++ shim is built at run time, so that nothing else in the
//! workspace needs LLVM to compile.

use std::ffi::{CString, c_char, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa::Target;
use gpuisa_probe::tools::{self, LLVM_ROOT};
use libloading::Library;

const SOURCE: &str = include_str!("llvm_mc.cpp");

/// Builds the shim if need be, and loads it.
pub fn load() -> Result<Library> {
    let mut hasher = DefaultHasher::new();
    SOURCE.hash(&mut hasher);
    let shim = tools::cached(&format!("llvm_mc-{:x}.so", hasher.finish()), |shim| {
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
    pub fn new(shim: &'a Library, target: Target, code: &'a [u8]) -> Result<Self> {
        type New = unsafe extern "C" fn(*const c_char, *const u8, usize) -> *mut c_void;
        let cpu = CString::new(target.name())?;
        // SAFETY: this is the signature in the shim, and `code` outlives the layer.
        let layer =
            unsafe { shim.get::<New>(b"layer_new")?(cpu.as_ptr(), code.as_ptr(), code.len()) };
        ensure!(!layer.is_null(), "this LLVM has no AMDGPU target");
        Ok(Self { shim, layer, code: PhantomData })
    }

    pub fn decode(&self) -> Result<usize> {
        self.call(b"layer_decode")
    }

    pub fn print(&self) -> Result<usize> {
        self.call(b"layer_print")
    }

    pub fn encode(&self) -> Result<usize> {
        self.call(b"layer_encode")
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
