//! `dis` needs at most its file's size plus 64 MiB, and one edit five times that size. The times are shown,
//! and not judged.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::Result;
use gpuisa::{Target, Vendor};
use gpuisa_probe::tools::{self, debian_file, run, scratch_file};
use gpuisa_tests::{command, corpus};

use crate::Options;
use crate::tally::Tally;

const SIZES: [usize; 2] = [10_000_000, 100_000_000];
const SPARE_MEMORY: usize = 64 << 20;
const PATCH_SHARE: usize = 5;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let (gpuisa, time) = (command::build()?, debian_file("time", "/usr/bin/time")?);
    let mut inputs = vec![
        ("compiled code", Target::GFX1100, corpus::code(&corpus::object(Target::GFX1100)?)?),
        ("only branches", Target::GFX1100, vec![0, 0, 0xa0, 0xbf]),
        (
            "compiled code",
            Target::SM_86,
            gpuisa_probe::cubins::functions(
                &tools::workspace().join("examples/kernels/ratio.cubin"),
            )?
            .concat(),
        ),
    ];
    inputs.truncate(if options.quick { 1 } else { inputs.len() });
    let mut tally = Tally::new("limits: memory of dis and patch");
    let mut measure = |name: &str, target: Target, file: &[u8], edit: [&str; 3]| {
        let (input, size) = (scratch_file(file)?, file.len());
        let patch = [&["patch", "-o", "-"][..], &edit].concat();
        for (arguments, limit) in
            [(&["dis"][..], size + SPARE_MEMORY), (&patch, PATCH_SHARE * size)]
        {
            let (mut timed, usage) = (Command::new(&time), scratch_file([])?);
            timed.args(["-f", "%U %S %M", "-o"]).arg(usage.path()).arg(&gpuisa).args(arguments);
            run(timed.args(["--target", target.name()]).arg(input.path()).stdout(Stdio::null()))?;
            let usage = fs::read_to_string(usage.path())?;
            let usage =
                usage.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
            let (seconds, memory) = (usage[0] + usage[1], (usage[2] as usize) << 10);
            let (verb, size) = (arguments[0], size / 1_000_000);
            let case = format!(
                "{verb}, {target}, {name}, {size} MB: {seconds:.2} s, {} MB",
                memory / 1_000_000
            );
            eprintln!("{case}");
            tally.compare(case, Ok((memory <= limit).to_string()), "true");
        }
        anyhow::Ok(())
    };
    for (name, target, code) in inputs {
        let no_op = if target.vendor() == Vendor::Amd { "s_nop 0" } else { "NOP" };
        for size in SIZES {
            measure(name, target, &code.repeat(size / code.len()), ["--before", "0", no_op])?;
        }
    }
    measure(
        "40,000 symbols of size 0",
        Target::GFX1100,
        &with_many_symbols()?,
        ["--before", "f10000", "s_nop 0"],
    )?;
    Ok(vec![tally])
}

/// Functions with a label and a loop in each, and a branch to the one before.
fn with_many_symbols() -> Result<Vec<u8>> {
    const COUNT: usize = 20_000;
    let function = |index: usize| {
        format!(
            ".globl f{0}\nf{0}: .fill 62, 4, 0x7e000280\nl{0}: s_cbranch_scc0 l{0}\n.fill 62, 4, 0x7e000280\ns_branch f{1}\n",
            index + 1,
            index.max(1)
        )
    };
    let text = scratch_file(String::from_iter((0..COUNT).map(function)))?;
    let mut llvm_mc = tools::llvm("llvm-mc")?;
    run(llvm_mc
        .args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj"])
        .arg(text.path()))
}
