//! `dis` needs at most its file's size plus 64 MiB, one edit five times that size, and `asm` three times its
//! text's plus 64 MiB. The times are shown, and not judged.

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
const ASM_SHARE: usize = 3;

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
    let mut tally = Tally::new("limits: memory of dis, patch and asm");
    let mut measure =
        |name: &str, target: Target, file: &[u8], arguments: &[&str], limit: usize| {
            let (input, mut timed, usage) =
                (scratch_file(file)?, Command::new(&time), scratch_file([])?);
            timed.args(["-f", "%U %S %M", "-o"]).arg(usage.path()).arg(&gpuisa).args(arguments);
            run(timed.args(["--target", target.name()]).arg(input.path()).stdout(Stdio::null()))?;
            let usage = fs::read_to_string(usage.path())?;
            let usage =
                usage.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
            let (seconds, memory) = (usage[0] + usage[1], (usage[2] as usize) << 10);
            let (verb, size) = (arguments[0], file.len() / 1_000_000);
            let case = format!(
                "{verb}, {target}, {name}, {size} MB: {seconds:.2} s, {} MB",
                memory / 1_000_000
            );
            eprintln!("{case}");
            tally.compare(case, Ok((memory <= limit).to_string()), "true");
            anyhow::Ok(())
        };
    let mut list_and_edit = |name: &str, target: Target, file: &[u8], place: &str| {
        let no_op = if target.vendor() == Vendor::Amd { "s_nop 0" } else { "NOP" };
        measure(name, target, file, &["dis"], file.len() + SPARE_MEMORY)?;
        measure(
            name,
            target,
            file,
            &["patch", "-o", "-", "--before", place, no_op],
            PATCH_SHARE * file.len(),
        )
    };
    for (name, target, code) in &inputs {
        for size in SIZES {
            list_and_edit(name, *target, &code.repeat(size / code.len()), "0")?;
        }
    }
    list_and_edit("40,000 symbols of size 0", Target::GFX1100, &with_many_symbols()?, "f10000")?;
    for size in SIZES {
        let (text, arguments) =
            (listed(&inputs[0].2, size), ["asm", "--format", "object", "-o", "-"]);
        measure(
            "compiled code",
            Target::GFX1100,
            text.as_bytes(),
            &arguments,
            ASM_SHARE * size + SPARE_MEMORY,
        )?;
    }
    Ok(vec![tally])
}

/// About `size` bytes of text for gfx1100's `code`, with a label and a branch to it every 40 lines.
fn listed(code: &[u8], size: usize) -> String {
    let decoded = gpuisa::instructions(Target::GFX1100, code).flat_map(|(_, decoded)| decoded);
    let lines = Vec::from_iter(decoded.map(|instruction| format!("\t{instruction}\n")));
    let (mut text, mut blocks) = (String::new(), lines.chunks(40).cycle().enumerate());
    while let Some((index, block)) = blocks.next().filter(|_| text.len() < size) {
        text += &format!("\ts_cbranch_scc0 .L{index}\n{}.L{index}:\n", block.concat());
    }
    text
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
