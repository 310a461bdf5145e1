//! `gpuisa dis` against nvdisasm, each as a whole process, on a million instructions of cuSPARSELt.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa::Target;
use gpuisa_probe::{cubins, tools};
use gpuisa_tests::command;

use crate::Race;

pub const TARGET: Target = Target::SM_90;

/// Sets the race's count, and gives its times.
pub fn disassemblers(race: &mut Race) -> Result<[f64; 2]> {
    let code = cubins::CUSPARSELT.sample(TARGET.name())?;
    race.count = cubins::words(&fs::read(&code)?).len();
    let mut gpuisa = Command::new(command::build()?);
    gpuisa.args(["dis", "--target", TARGET.name()]).arg(&code);
    let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
    nvdisasm.args(["-b", "SM90"]).arg(&code);
    let list = |command: &mut Command| {
        let finished = command.stdout(File::create("/dev/null")?).output()?;
        ensure!(finished.status.success() && finished.stderr.is_empty(), "{command:?} complains");
        Ok(race.count)
    };
    race.run(|| list(&mut gpuisa), || list(&mut nvdisasm))
}
