//! The vendors' tools read patched files, and must show the intended change and no other.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa_probe::tools::{self, cuda, llvm, run, scratch_file};
use gpuisa_tests::command;

use crate::Options;
use crate::tally::Tally;

const ARCHITECTURES: [Target; 3] = [Target::SM_86, Target::SM_90, Target::SM_120];

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let (gpuisa, kernels) = (command::build()?, tools::workspace().join("examples/kernels"));
    let mut tallies = vec![code_object(&gpuisa, &kernels.join("saxpy.hsaco"))?];
    for target in ARCHITECTURES {
        let cubin = scratch_file([])?;
        tools::ptxas(target.name(), fs::read(kernels.join("ratio.ptx"))?, cubin.path())?;
        tallies.push(tuned_cubin(&gpuisa, target, cubin.path())?);
    }
    Ok(tallies)
}

/// llvm-objdump shows the code, the headers, the symbols and the descriptors.
fn code_object(gpuisa: &Path, file: &Path) -> Result<Tally> {
    let list = |file: &Path| {
        lines(run(llvm("llvm-objdump")?.args(["-x", "-d", "-j.text", "-j.rodata"]).arg(file))?)
    };
    let patched = scratch_file([])?;
    let edit = ["--at", "saxpy+0x2c", "v_mov_b32 v1, 7", "-o"];
    run(Command::new(gpuisa).arg("patch").arg(file).args(edit).arg(patched.path()))?;
    let mut expected = list(file)?;
    let line = find(&expected, "00000000172C:")?;
    expected[line] = "v_mov_b32_e32 v1, 7 // 00000000172C: 7E020287".into();
    Ok(compare(
        "patched gfx1100: lines of llvm-objdump's".into(),
        &list(patched.path())?,
        &expected,
    ))
}

/// Moves the shuffle and the first exit down by a line, and changes a register. nvdisasm shows a record
/// of `.nv.info` as a label, which must move with its instruction.
fn tuned_cubin(gpuisa: &Path, target: Target, file: &Path) -> Result<Tally> {
    let list = |file: &Path| -> Result<Vec<String>> {
        let mut all = lines(run(cuda("nvdisasm", "nvdisasm")?.arg(file))?)?;
        // The rows of the frame table follow too, which `grown-sass` checks.
        let mut is_frames = false;
        all.retain(|line| {
            if line.starts_with(".section ") {
                is_frames = line.contains(".debug_frame");
            }
            !is_frames
        });
        let without_address =
            |line: String| line.split_once("*/ ").map_or(line.as_str(), |it| it.1).into();
        Ok(all.into_iter().map(without_address).collect())
    };
    let mut listing = lines(run(Command::new(gpuisa).args(["dis", "--exact"]).arg(file))?)?;
    let mut expected = list(file)?;
    for (text, labels) in [(&mut listing, 0), (&mut expected, 1)] {
        for mnemonic in ["SHFL.DOWN", " EXIT ;"] {
            let line = find(text, mnemonic)?;
            text[line - labels..=line + 1].rotate_right(1);
        }
        let line = find(text, "FCHK P0")?;
        text[line] = text[line].replace("FCHK P0", "FCHK P3");
    }
    let (listing, patched) = (scratch_file(listing.join("\n"))?, scratch_file([])?);
    run(Command::new(gpuisa)
        .arg("patch")
        .arg(file)
        .args(["--allow-hazards", "--listing"])
        .arg(listing.path())
        .arg("-o")
        .arg(patched.path()))?;
    Ok(compare(format!("patched {target}: lines of nvdisasm's"), &list(patched.path())?, &expected))
}

/// Without the line that has the file's name.
fn lines(listing: Vec<u8>) -> Result<Vec<String>> {
    Ok(String::from_utf8(listing)?
        .lines()
        .filter(|line| !line.contains("file format"))
        .map(words)
        .collect())
}

fn words(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}

fn find(lines: &[String], text: &str) -> Result<usize> {
    lines
        .iter()
        .position(|line| line.contains(text))
        .with_context(|| format!("no line has `{text}`"))
}

fn compare(name: String, shown: &[String], expected: &[String]) -> Tally {
    let mut tally = Tally::new(name);
    for index in 0..shown.len().max(expected.len()) {
        let line = |lines: &[String]| lines.get(index).cloned().unwrap_or("nothing".into());
        tally.compare(format_args!("line {}", index + 1), Ok(line(shown)), &line(expected));
    }
    tally
}
