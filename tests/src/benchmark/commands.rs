//! `gpuisa` against the vendors' programs, each as a whole process.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa::Target;
use gpuisa_probe::tools;
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::{command, corpus};

use crate::race::{Race, Times};

/// `gpuisa asm` against `llvm-mc -filetype=obj`.
pub fn assemblers(race: &Race, target: Target, text: &[u8]) -> Result<Times> {
    let text = tools::scratch_file(text)?;
    let folder = tempfile::tempdir()?;
    let (ours, theirs) = (folder.path().join("ours.o"), folder.path().join("theirs.o"));

    let mut gpuisa = Command::new(command::build()?);
    gpuisa.args(["asm", "--target", target.name()]).arg(text.path()).arg("-o").arg(&ours);
    let mut llvm_mc = Dialect::new(target).llvm_mc().command()?;
    llvm_mc
        .args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj"])
        .arg(text.path())
        .arg("-o")
        .arg(&theirs);

    let times = race.run(|| run(&mut gpuisa, race), || run(&mut llvm_mc, race))?;
    ensure!(corpus::code(&ours)? == corpus::code(&theirs)?, "the assemblers made different code");
    Ok(times)
}

/// `gpuisa dis` against `llvm-objdump -d`, on a code object.
pub fn amd_disassemblers(race: &Race, object: &Path) -> Result<Times> {
    let (mut gpuisa, mut objdump) = (on_one_core()?, tools::llvm("llvm-objdump")?);
    gpuisa.arg("dis").arg(object);
    objdump.arg("-d").arg(object);
    race.run(|| run(&mut gpuisa, race), || run(&mut objdump, race))
}

/// `gpuisa hazards` against `gpuisa dis`.
pub fn checker_and_lister(race: &Race, file: &Path) -> Result<Times> {
    let (mut hazards, mut dis) = (on_one_core()?, on_one_core()?);
    hazards.arg("hazards").arg(file).stdout(File::create("/dev/null")?);
    dis.arg("dis").arg(file);
    // With findings, its status is 1 and it does not complain.
    let mut check = || {
        ensure!(hazards.output()?.stderr.is_empty(), "{hazards:?} complains");
        Ok(race.count)
    };
    race.run(&mut check, || run(&mut dis, race))
}

/// The time of `gpuisa dis` on raw code.
pub fn list_raw_code(race: &Race, target: Target, code: &Path) -> Result<f64> {
    let mut gpuisa = on_one_core()?;
    gpuisa.args(["dis", "--target", target.name()]).arg(code);
    race.run_alone(|| run(&mut gpuisa, race))
}

/// That of nvdisasm.
pub fn nvdisasm(race: &Race, target: Target, code: &Path) -> Result<f64> {
    let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
    nvdisasm.args(["-b", &target.name().replace("sm_", "SM")]).arg(code);
    race.run_alone(|| run(&mut nvdisasm, race))
}

/// `gpuisa`, which would otherwise list on all cores.
fn on_one_core() -> Result<Command> {
    let mut taskset = Command::new(tools::debian_file("util-linux", "/usr/bin/taskset")?);
    taskset.args(["--cpu-list", "0"]).arg(command::build()?);
    Ok(taskset)
}

fn run(command: &mut Command, race: &Race) -> Result<usize> {
    let finished = command.stdout(File::create("/dev/null")?).output()?;
    ensure!(finished.status.success() && finished.stderr.is_empty(), "{command:?} complains");
    Ok(race.count)
}
