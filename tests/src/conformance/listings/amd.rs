//! What llvm-objdump, clang and llvm-mc print.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{self, llvm, run, scratch_file};
use gpuisa_tests::{chips, corpus};

use super::{add_words, assemble, compare_words};
use crate::Options;
use crate::tally::Tally;

/// The last has its wave size only in its descriptors, behind the code.
const VARIANTS: [&[&str]; 3] = [&["-O2"], &["-O0", "-g"], &["-O2", "-mwavefrontsize64"]];

const OBJDUMP_FLAGS: [&[&str]; 3] =
    [&["-d"], &["-dz", "--no-leading-addr"], &["-dht", "--symbolize-operands"]];

pub fn check(gpuisa: &Path, options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in if options.quick { &corpus::TARGETS[..] } else { &chips::FAMILIES[1..] } {
        let object = corpus::object(*target)?;
        let listing = run(llvm("llvm-objdump")?.arg("-dr").arg(&object))?;
        let ours = assemble(gpuisa, &["--target", target.name()], &listing)?;
        tallies.push(compare_words(
            format!("listings {target}: words of llvm-objdump's"),
            &ours,
            &corpus::code(&object)?,
        ));
    }

    let mut compiled = Tally::new("listings: words of clang -S, as llvm-mc and lld make them");
    let mut encoded = Tally::new("listings: words of llvm-mc -show-encoding");
    let mut dumped = Tally::new("listings: words of llvm-objdump's, of linked files");
    for (target, flags) in
        chips::FAMILIES.into_iter().flat_map(|it| VARIANTS.map(|flags| (it, flags)))
    {
        let is_wide = flags.contains(&"-mwavefrontsize64");
        let wide = target.with_wave_size(gpuisa::WaveSize::Wave64);
        if is_wide && wide.is_err() | (wide == Ok(target)) {
            continue;
        }
        let mut clang = tools::llvm_from("clang-22", "clang")?;
        clang.args([
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "-S",
            "-o",
            "-",
            &format!("-mcpu={target}"),
        ]);
        let text = run(clang.args(flags).arg(tools::workspace().join("tests/kernels/calls.cl")))?;
        let (source, object) = (scratch_file(&text)?, scratch_file([])?);
        let llvm_mc = || -> Result<Command> {
            let mut command = llvm("llvm-mc")?;
            command.args(["-triple=amdgcn-amd-amdhsa", "-mcpu", target.name()]).arg(source.path());
            command.args(is_wide.then_some("-mattr=+wavefrontsize64"));
            Ok(command)
        };
        run(llvm_mc()?.args(["-filetype=obj", "-o"]).arg(object.path()))?;
        let linked = corpus::linked(object.path())?;
        let theirs = corpus::code(&linked)?;
        add_words(&mut compiled, &assemble(gpuisa, &[], &text)?, &theirs);
        add_words(
            &mut encoded,
            &assemble(gpuisa, &[], &run(llvm_mc()?.arg("-show-encoding"))?)?,
            &theirs,
        );
        for flags in OBJDUMP_FLAGS.iter().filter(|_| chips::llvm_disassembles(target)) {
            let listing = run(llvm("llvm-objdump")?.args(*flags).arg(&linked))?;
            let ours = assemble(gpuisa, &["--target", target.name()], &listing)?;
            add_words(&mut dumped, &ours, &theirs);
        }
    }
    tallies.extend([compiled, encoded, dumped]);
    Ok(tallies)
}
