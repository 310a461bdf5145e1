//! `dis` needs at most its file's size plus 64 MiB. The times are shown, and not judged.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::tools::{self, debian_file, run, scratch_file};
use gpuisa_tests::{command, corpus};

use crate::Options;
use crate::tally::Tally;

const SIZES: [usize; 2] = [10_000_000, 100_000_000];
const SPARE_MEMORY: usize = 64 << 20;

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
    let mut tally = Tally::new("limits: memory of dis");
    for (name, target, code) in inputs {
        for size in SIZES {
            let (file, peak) = (scratch_file(code.repeat(size / code.len()))?, scratch_file([])?);
            let mut timed = Command::new(&time);
            timed.args(["-f", "%M", "-o"]).arg(peak.path()).arg(&gpuisa).args([
                "dis",
                "--target",
                target.name(),
            ]);
            let start = Instant::now();
            run(timed.arg(file.path()).stdout(Stdio::null()))?;
            let seconds = start.elapsed().as_secs_f64();
            let memory = fs::read_to_string(peak.path())?.trim().parse::<usize>()? << 10;
            let case = format!(
                "{target}, {name}, {} MB: {:.2} s, {} MB",
                size / 1_000_000,
                seconds,
                memory / 1_000_000
            );
            eprintln!("{case}");
            tally.compare(case, Ok((memory <= size + SPARE_MEMORY).to_string()), "true");
        }
    }
    Ok(vec![tally])
}
