//! Runs the cases of a folder on the first GPU, and compares their results with the host's.

mod driver;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, process, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use gpuisa_hardware::{COUNTERS, COUNTS, EXPECTED, INPUT};

use driver::{Gpu, Search};

/// A kernel that lacks a wait can hang, and the driver's calls then never return.
const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Parser)]
struct Options {
    /// The cases. The default is the folder of this program
    folder: Option<PathBuf>,
    /// The CUDA driver
    #[arg(long, default_value = "libcuda.so.1")]
    driver: PathBuf,
    /// Succeed where there is no GPU
    #[arg(long)]
    allow_no_gpu: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let folder = options.folder.unwrap_or(env::current_exe()?.with_file_name(""));
    let entries =
        fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut cases = Vec::from_iter(entries.flatten().map(|it| it.path()).filter(|it| it.is_dir()));
    ensure!(!cases.is_empty(), "{} holds no cases", folder.display());
    cases.sort();

    thread::spawn(|| {
        thread::sleep(TIME_LIMIT);
        eprintln!("FAILED: no answer from the GPU in {TIME_LIMIT:?}");
        process::abort();
    });
    let gpu = match Gpu::first(&options.driver)? {
        Search::Found(gpu) => gpu,
        Search::Absent(why) => {
            println!("There is no GPU, so no kernel has run: {why}");
            ensure!(options.allow_no_gpu, "there is no GPU");
            return Ok(());
        }
    };
    println!("{}, {}", gpu.name, gpu.architecture);
    let mut failures = 0;
    for case in &cases {
        let name = case.file_name().unwrap_or_default().display();
        match check(&gpu, case) {
            Ok(()) => println!("{name}: the host's results"),
            Err(error) => {
                println!("{name}: FAILED: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} cases failed", cases.len());
    Ok(())
}

fn check(gpu: &Gpu, case: &Path) -> Result<()> {
    let read =
        |name: &str| fs::read(case.join(name)).with_context(|| format!("cannot read {name}"));
    let (mut cubin, mut expected) =
        (read(&format!("{}.cubin", gpu.architecture))?, read(EXPECTED)?);
    let counts = if case.join(COUNTS).exists() { read(COUNTS)? } else { Vec::new() };
    // No byte is right unless the kernel writes it. The counters stand behind the output.
    let start = expected.iter().map(|byte| !byte).chain(counts.iter().map(|_| 0));
    let buffers = [gpu.upload(&read(INPUT)?)?, gpu.upload(&Vec::from_iter(start))?];
    for offset in (0..counts.len() as u64).step_by(4) {
        replace_address(&mut cubin, COUNTERS + offset, buffers[1] + expected.len() as u64 + offset);
    }
    expected.extend(counts);
    gpu.run(&cubin, buffers)?;
    let output = gpu.download(buffers[1], expected.len())?;

    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    let pairs = words(&output).into_iter().zip(words(&expected)).enumerate();
    let wrong = Vec::from_iter(pairs.filter(|(_, (got, wanted))| got != wanted));
    if let Some((index, (got, wanted))) = wrong.first() {
        bail!("{} words are wrong: word {index} is {got:#x}, and not {wanted:#x}", wrong.len());
    }
    Ok(())
}

/// Each half of an address is the immediate of one instruction.
fn replace_address(cubin: &mut [u8], old: u64, new: u64) {
    for shift in [0, 32] {
        let [old, new] = [old, new].map(|it| ((it >> shift) as u32).to_le_bytes());
        cubin
            .as_chunks_mut()
            .0
            .iter_mut()
            .filter(|word| **word == old)
            .for_each(|word| *word = new);
    }
}
