//! Real compiled code: a share of libclc, about 300,000 instructions for each target.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa_probe::tools::{self, llvm, run};
use object::{Object, ObjectSection};

/// The targets that are checked and measured on libclc.
pub const TARGETS: [Target; 2] = [Target::GFX803, Target::GFX1100];

/// One function in this many is kept.
const SHARE: usize = 7;

/// The code object for `target`, compiled on first use.
pub fn object(target: Target) -> Result<PathBuf> {
    let bitcode = bitcode()?;
    tools::cached(&format!("libclc-{target}.o"), |object| {
        let mut llc = llvm("llc")?;
        llc.args(["-O2", "-filetype=obj", "-mtriple=amdgcn-amd-amdhsa", "-mcpu", target.name()]);
        run(llc.arg(bitcode).arg("-o").arg(object)).map(drop)
    })
}

/// The `.text` section of the code object at `path`.
pub fn code(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    Ok(file.section_by_name(".text").context("no .text section")?.data()?.to_vec())
}

fn bitcode() -> Result<PathBuf> {
    tools::cached("libclc.bc", |bitcode| {
        let library = tools::debian_file("libclc-22", "/usr/lib/clc/amdgcn-amd-amdhsa.bc")?;
        let mut nm = llvm("llvm-nm")?;
        let names = run(nm.args(["--defined-only", "--extern-only", "-j"]).arg(&library))?;
        let kept: Vec<_> = str::from_utf8(&names)?.lines().step_by(SHARE).collect();
        let kept = tools::scratch_file(kept.join("\n"))?;
        let mut opt = llvm("opt")?;
        opt.args(["-passes=internalize,globaldce", "-internalize-public-api-file"]);
        run(opt.arg(kept.path()).arg(library).arg("-o").arg(bitcode)).map(drop)
    })
}
