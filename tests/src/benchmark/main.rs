//! Times gpuisa and LLVM 22 on the same compiled code, in the same run.

mod c_abi;
mod ours;
mod sass;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use gpuisa::{Instruction, Target};
use gpuisa_probe::tools;
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::{chips, command, corpus, llvm};

/// Times gpuisa and LLVM 22 on compiled libclc, which it installs if need be
#[derive(Parser)]
struct Options {
    /// Time this job alone; may be repeated
    #[arg(long)]
    only: Vec<Job>,
    /// Time this target alone; may be repeated
    #[arg(long, default_values_t = chips::FAMILIES[1..].to_vec())]
    target: Vec<Target>,
    /// How often each side runs. They take turns, and the best time of each counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Job {
    /// Bytes to instructions, with every operand and modifier ready
    Decode,
    /// Bytes to vendor text
    Print,
    /// Instructions to bytes
    Encode,
    /// A file of text to a file of code, as a whole process
    Asm,
    /// Operands to bytes through the C ABI, against the same from Rust
    C,
    /// SASS to a listing, as a whole process, against nvdisasm
    Dis,
}

impl Job {
    /// Its name, and how many times as fast as its peer it is meant to be.
    fn title_and_goal(self) -> (&'static str, f64) {
        match self {
            Self::Decode => ("decode", 30.0),
            Self::Print => ("decode and print", 12.0),
            Self::Encode => ("encode", 4.0),
            Self::Asm => ("asm command", 15.0),
            Self::C => ("build from C", 1.0 / 1.5),
            Self::Dis => ("dis command", 50.0),
        }
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let jobs = if options.only.is_empty() { Job::value_variants() } else { &options.only };
    let shim = llvm::load()?;
    println!("target    job               instructions  gpuisa ns    peer ns   ratio  goal");
    for &target in options.target.iter().filter(|_| jobs != [Job::Dis]) {
        let code = corpus::code(&corpus::object(target)?)?;
        let decoded = gpuisa::instructions(target, &code).map(|(_, decoded)| decoded);
        let instructions = decoded.collect::<Result<Vec<_>, _>>()?;
        let layer = llvm::Layer::new(&shim, target, &code)?;
        for &job in jobs {
            let mut race = Race { rounds: options.rounds, count: instructions.len() };
            let [ours, theirs] = match job {
                Job::Decode => race.run(|| ours::decode(target, &code), || layer.decode()),
                Job::Print => race.run(|| ours::print(target, &code), || layer.print()),
                Job::Encode => race.run(|| ours::encode(&instructions), || layer.encode()),
                Job::Asm => race.assemblers(target, &instructions),
                Job::Dis => continue,
                Job::C => {
                    let requests = c_abi::Requests::new(target, &instructions);
                    race.count = requests.count();
                    race.run(|| requests.in_c(), || requests.in_rust())
                }
            }?;
            report(target, job, race.count, [ours, theirs]);
        }
    }
    if jobs.contains(&Job::Dis) {
        // nvdisasm takes half a minute each time.
        let mut race = Race { rounds: options.rounds.min(2), count: 0 };
        let times = sass::disassemblers(&mut race)?;
        report(sass::TARGET, Job::Dis, race.count, times);
    }
    Ok(())
}

fn report(target: Target, job: Job, count: usize, [ours, theirs]: [f64; 2]) {
    let ((title, goal), ratio) = (job.title_and_goal(), theirs / ours);
    let verdict = if ratio >= goal { "met" } else { "MISSED" };
    println!(
        "{:10}{title:18}{count:12}{ours:11.1}{theirs:11.1}{ratio:8.2}{goal:6.2}  {verdict}",
        target.name()
    );
}

struct Race {
    rounds: u32,
    /// How many instructions each side must get through.
    count: usize,
}

impl Race {
    /// The best time of each side, in nanoseconds per instruction.
    fn run(
        &self,
        mut ours: impl FnMut() -> Result<usize>,
        mut theirs: impl FnMut() -> Result<usize>,
    ) -> Result<[f64; 2]> {
        let mut best = [Duration::MAX; 2];
        for _ in 0..self.rounds {
            best = [best[0].min(self.time(&mut ours)?), best[1].min(self.time(&mut theirs)?)];
        }
        Ok(best.map(|time| time.as_nanos() as f64 / self.count as f64))
    }

    fn time(&self, side: impl FnOnce() -> Result<usize>) -> Result<Duration> {
        let start = Instant::now();
        let done = side()?;
        let time = start.elapsed();
        ensure!(done == self.count, "one side stopped after {done} of {} instructions", self.count);
        Ok(time)
    }

    /// `gpuisa asm` against `llvm-mc -filetype=obj`, on the vendor text of `instructions`.
    fn assemblers(&self, target: Target, instructions: &[Instruction]) -> Result<[f64; 2]> {
        let text: String = instructions.iter().map(|it| format!("{it}\n")).collect();
        let text = tools::scratch_file(text)?;
        let folder = tempfile::tempdir()?;
        let (raw, object) = (folder.path().join("code.bin"), folder.path().join("code.o"));

        let mut gpuisa = Command::new(command::build()?);
        gpuisa.args(["asm", "--target", target.name()]).arg(text.path()).arg("-o").arg(&raw);
        let mut llvm_mc = Dialect::new(target).llvm_mc().command()?;
        llvm_mc.arg("-filetype=obj").arg(text.path()).arg("-o").arg(&object);

        let assemble = |command: &mut Command| tools::run(command).map(|_| self.count);
        let times = self.run(|| assemble(&mut gpuisa), || assemble(&mut llvm_mc))?;
        ensure!(fs::read(raw)? == corpus::code(&object)?, "the assemblers made different code");
        Ok(times)
    }
}
