//! The `RUN:` lines of LLVM's tests, with `gpuisa mc` in the place of llvm-mc.

use std::fs;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{LLVM_ROOT, debian_file, run};
use gpuisa_tests::command;

use crate::Options;
use crate::tally::Tally;

const PROGRAMS: &str = r#"llvm-mc() { "$GPUISA" mc "$@"; }; FileCheck() { "$FILECHECK" "$@"; }"#;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let file_check = debian_file("llvm-22-tools", format!("{LLVM_ROOT}/bin/FileCheck"))?;
    let (gpuisa, mut tally) = (command::build()?, Tally::new("lit: RUN lines"));
    for entry in fs::read_dir(options.shared.join("vectors/lit"))? {
        let path = entry?.path();
        for (_, line) in
            fs::read_to_string(&path)?.lines().filter_map(|line| line.split_once("RUN:"))
        {
            let mut bash = Command::new("bash");
            bash.args([
                "-o",
                "pipefail",
                "-c",
                &format!("{PROGRAMS}; {}", line.replace("%s", "\"$TEST\"")),
            ]);
            let outcome =
                run(bash.envs([("GPUISA", &gpuisa), ("FILECHECK", &file_check), ("TEST", &path)]));
            tally.compare(line, outcome.map(|_| "passes".into()), "passes");
        }
    }
    Ok(vec![tally])
}
