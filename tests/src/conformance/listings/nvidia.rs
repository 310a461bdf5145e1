//! What cuobjdump and nvdisasm print.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::cubins;
use gpuisa_probe::tools::{self, cuda, run};
use gpuisa_tests::chips;
use rayon::prelude::*;

use super::{add_words, assemble};
use crate::Options;
use crate::tally::Tally;

const QUICK: [Target; 2] = [Target::SM_86, Target::SM_120];
/// The second has relocations, which nvdisasm shows in place of operands.
const COMMITTED: [&str; 2] = ["examples/kernels/ratio.cubin", "cli/tests/files/pick.cubin"];

pub fn check(gpuisa: &Path, options: &Options) -> Result<Vec<Tally>> {
    let mut files = Vec::from(COMMITTED.map(|name| tools::workspace().join(name)));
    for target in chips::architectures() {
        if !options.quick || QUICK.contains(&target) {
            files.extend(cubins::kernels(target.name())?);
        }
    }
    let nvdisasm = PathBuf::from(cuda("nvdisasm", "nvdisasm")?.get_program());
    let cuobjdump = PathBuf::from(cuda("cuobjdump", "cuobjdump")?.get_program());
    let mut tallies = Vec::new();
    for (name, program, flag) in
        [("cuobjdump", &cuobjdump, "-sass"), ("nvdisasm", &nvdisasm, "-hex")]
    {
        let list = |file: &PathBuf| {
            let listing = run(Command::new(program)
                .env("NVDISASM_PATH", nvdisasm.with_file_name(""))
                .arg(flag)
                .arg(file))?;
            Ok((assemble(gpuisa, &[], &listing)?, cubins::functions(file)?.concat()))
        };
        let mut tally =
            Tally::new(format!("listings: words of {name} {flag}, of {} cubins", files.len()));
        for (ours, theirs) in files.par_iter().map(list).collect::<Result<Vec<_>>>()? {
            add_words(&mut tally, &ours, &theirs);
        }
        tallies.push(tally);
    }
    Ok(tallies)
}
