//! Real compiled code: a share of libclc, about 300,000 instructions for each target.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpuisa::amd::op;
use gpuisa::{Opcode, Target};
use gpuisa_probe::tools::{self, llvm, run};
use object::{Object, ObjectSection};
use tempfile::TempPath;

use crate::chips;

/// The targets whose libclc is checked even in a quick run.
pub const TARGETS: [Target; 2] = [Target::GFX803, Target::GFX1100];

/// One function in this many is kept.
const SHARE: usize = 7;

/// The kernels of our own, each with an opcode that a target must have to compile it.
const KERNELS: [(&str, Opcode); 6] = [
    ("dpp", op::DS_BPERMUTE_B32),
    ("image", op::IMAGE_GATHER4_L),
    ("mfma", op::V_MFMA_F32_32X32X8_F16),
    ("wmma11", op::LDS_PARAM_LOAD),
    ("wmma12", op::V_SWMMAC_F32_16X16X32_F16),
    ("wmma12_5", op::V_WMMA_F32_16X16X32_F16),
];

/// The code object for `target`, compiled on first use.
pub fn object(target: Target) -> Result<PathBuf> {
    let bitcode = bitcode(!chips::llvm_disassembles(target))?;
    tools::cached(&format!("libclc-{target}.o"), |object| {
        compile(target, "amdhsa", "obj", &bitcode, object)
    })
}

/// The same as text.
pub fn text(target: Target) -> Result<Vec<u8>> {
    let bitcode = bitcode(!chips::llvm_disassembles(target))?;
    let compile = |text: &Path| compile(target, "amdhsa", "asm", &bitcode, text);
    Ok(fs::read(tools::cached(&format!("libclc-{target}.s"), compile)?)?)
}

/// The code object of one of the files in `tests/kernels`.
pub fn kernel(target: Target, name: &str) -> Result<TempPath> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("kernels/{name}.ll"));
    let object = tempfile::NamedTempFile::new()?.into_temp_path();
    // This system has shaders as well as kernels.
    compile(target, "amdpal", "obj", &source, &object).map(|()| object)
}

/// Those of all that `target` can run.
pub fn kernels(target: Target) -> Result<Vec<TempPath>> {
    // Each generation's WMMA takes other operands, and the newest that the target has is its own.
    let mut kernels =
        Vec::from_iter(KERNELS.iter().rev().filter(|(_, opcode)| target.supports(*opcode)));
    kernels.dedup_by_key(|(name, _)| &name[..3]);
    kernels.iter().map(|(name, _)| kernel(target, name)).collect()
}

fn compile(target: Target, system: &str, kind: &str, source: &Path, object: &Path) -> Result<()> {
    let mut llc = llvm("llc")?;
    llc.args([
        "-O2",
        &format!("-filetype={kind}"),
        &format!("-mtriple=amdgcn-amd-{system}"),
        "-mcpu",
        target.name(),
    ]);
    run(llc.arg(source).arg("-o").arg(object)).map(drop)
}

/// What lld makes of the relocatable `object`.
pub fn linked(object: &Path) -> Result<TempPath> {
    let (mut lld, linked) = (tools::llvm_from("lld-22", "ld.lld")?, tools::scratch_file([])?);
    run(lld.arg("-shared").arg(object).arg("-o").arg(linked.path()))?;
    Ok(linked.into_temp_path())
}

/// The `.text` section of the code object at `path`.
pub fn code(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    Ok(file.section_by_name(".text").context("no .text section")?.data()?.to_vec())
}

/// For gfx6 and gfx7, llc compiles only the functions that take no pointer.
fn bitcode(without_pointers: bool) -> Result<PathBuf> {
    tools::cached(if without_pointers { "libclc-values.bc" } else { "libclc.bc" }, |bitcode| {
        let library = tools::debian_file("libclc-22", "/usr/lib/clc/amdgcn-amd-amdhsa.bc")?;
        let mut nm = llvm("llvm-nm")?;
        let names = run(nm.args(["--defined-only", "--extern-only", "-j"]).arg(&library))?;
        let kept: Vec<_> = str::from_utf8(&names)?
            .lines()
            .step_by(SHARE)
            .filter(|name| !without_pointers || !name.contains('P') && !name.contains("printf"))
            .collect();
        let kept = tools::scratch_file(kept.join("\n"))?;
        let mut opt = llvm("opt")?;
        opt.args(["-passes=internalize,globaldce", "-internalize-public-api-file"]);
        run(opt.arg(kept.path()).arg(library).arg("-o").arg(bitcode)).map(drop)
    })
}
