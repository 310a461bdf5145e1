//! Checks the code in the log of `examples/firmware` with the oracles.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use gpuisa_probe::llvm_mc::LlvmMc;
use gpuisa_probe::{nvdisasm, tools};
use gpuisa_tests::corpus;

/// Where `expected.s` has the trampolines.
const TRAMPOLINES: usize = 0x200;
const STALL: u32 = 105;
/// The stall of each SASS instruction, with two raised to 4.
const STALLS: [u128; 7] = [8, 4, 2, 4, 5, 1, 5];

/// Checks what the firmware example patched
#[derive(Parser)]
struct Options {
    /// The folder that holds `log` and `shader.bin`
    folder: PathBuf,
}

/// Reads `INFO name: [0a, 0b]`.
fn logged(log: &str, name: &str) -> Result<Vec<u8>> {
    let line = log.lines().find_map(|line| line.split_once(&format!("{name}: [")));
    let (_, bytes) = line.with_context(|| format!("the log has no {name}"))?;
    Ok(hex::decode(bytes.replace([',', ' ', ']'], ""))?)
}

fn check_amd(log: &str, folder: &Path) -> Result<()> {
    let object = folder.join("expected.o");
    let mut llvm_mc = LlvmMc::new("gfx1100").command()?;
    llvm_mc.arg(tools::workspace().join("examples/firmware/expected.s")).arg("-I").arg(folder);
    tools::run(llvm_mc.args(["-filetype=obj", "-o"]).arg(&object))?;
    let mut patched = logged(log, "shader")?;
    patched.resize(TRAMPOLINES, 0);
    patched.extend(logged(log, "trampolines")?);
    ensure!(
        patched == corpus::code(&object)?,
        "the shader is not what llvm-mc makes of expected.s"
    );
    Ok(())
}

fn check_sass(log: &str) -> Result<()> {
    let (before, after) = (logged(log, "sass before")?, logged(log, "sass after")?);
    let (before, after) = (before.as_chunks().0, after.as_chunks().0);
    let with_stall = |(&word, stall)| u128::from_le_bytes(word) & !(0xf << STALL) | stall << STALL;
    let expected: Vec<_> =
        before.iter().zip(STALLS).map(with_stall).map(u128::to_le_bytes).collect();
    ensure!(
        after == expected && after != before,
        "the stalls are not {STALLS:?}, or more has changed"
    );
    let texts = nvdisasm::decode("sm_90", after)?;
    ensure!(texts.iter().all(|text| text.text().is_some()), "nvdisasm refuses the code: {texts:?}");
    ensure!(texts == nvdisasm::decode("sm_90", before)?, "nvdisasm reads other instructions");
    Ok(())
}

fn main() -> Result<()> {
    let Options { folder } = Options::parse();
    let log = fs::read_to_string(folder.join("log"))?;
    check_amd(&log, &folder)?;
    check_sass(&log)?;
    println!("llvm-mc and nvdisasm agree with the patched code");
    Ok(())
}
