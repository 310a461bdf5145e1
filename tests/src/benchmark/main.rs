//! Times gpuisa and its peers on the same compiled code, in the same run.

mod c_abi;
mod chart;
mod commands;
mod job;
mod ours;
mod race;

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use gpuisa::{Target, Vendor};
use gpuisa_probe::cubins;
use gpuisa_tests::{chips, corpus, llvm};

use job::Job;
use race::{Race, Times};

const TARGETS: [Target; 6] = [
    Target::GFX803,
    Target::GFX90A,
    Target::GFX1100,
    Target::GFX1201,
    Target::SM_90,
    Target::SM_120,
];
/// nvdisasm takes half a minute each time.
const MOST_SASS_ROUNDS: u32 = 2;

/// Times gpuisa, LLVM 22 and nvdisasm on compiled libraries, which it installs if need be
#[derive(Parser)]
struct Options {
    /// Time this job alone; may be repeated
    #[arg(long)]
    only: Vec<Job>,
    /// Time this target alone; may be repeated
    #[arg(long, default_values_t = TARGETS)]
    target: Vec<Target>,
    /// How often each side runs. They take turns, and the best time of each counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Draw the means in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// A job's ratios over all targets.
struct Summary {
    job: Job,
    /// The geometric mean.
    mean: f64,
    least: f64,
}

#[derive(Default)]
struct Results(Vec<(Job, f64)>);

impl Results {
    fn add(&mut self, target: Target, job: Job, race: &Race, times: Times) {
        let (Times { ours, theirs }, ratio) = (times, times.ratio());
        let (name, title, count) = (target.name(), job.title(), race.count);
        println!("{name:10}{title:18}{count:12}{ours:11.1}{theirs:11.1}{ratio:8.2}");
        self.0.push((job, ratio));
    }

    fn summary(&self, job: Job) -> Option<Summary> {
        let ratios = Vec::from_iter(self.0.iter().filter(|it| it.0 == job).map(|it| it.1));
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        Some(Summary { job, mean, least: ratios.into_iter().reduce(f64::min)? })
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let jobs = if options.only.is_empty() { Job::value_variants() } else { &options.only };
    let mut results = Results::default();
    println!("target    job               instructions  gpuisa ns    peer ns   ratio");
    for &target in &options.target {
        if target.vendor() == Vendor::Amd {
            time_amd(target, jobs, options.rounds, &mut results)?;
        } else if jobs.contains(&Job::Sass) {
            let code = cubins::CUSPARSELT.sample(target.name())?;
            let count = cubins::words(&fs::read(&code)?).len();
            let race = Race { rounds: options.rounds.min(MOST_SASS_ROUNDS), count };
            let times = commands::sass_disassemblers(&race, target, &code)?;
            results.add(target, Job::Sass, &race, times);
        }
    }

    println!("\njob               against                  mean   least    goal");
    let mut summaries = Vec::from_iter(jobs.iter().filter_map(|&job| results.summary(job)));
    for &Summary { job, mean, least } in &summaries {
        let (title, peer, goal) = (job.title(), job.peer(), job.goal());
        // Among AMD's chips, one may make up for another.
        let floor = if matches!(job, Job::Sass | Job::C) { goal } else { goal / 2.0 };
        let verdict = if mean >= goal && least >= floor { "met" } else { "MISSED" };
        println!("{title:18}{peer:21}{mean:8.2}{least:8.2}{goal:8.2}  {verdict}");
    }
    if cfg!(target_arch = "x86_64") && jobs.contains(&Job::Decode) {
        println!(
            "\niced-x86 decodes this program in {:.1} ns per instruction",
            x86(options.rounds)?
        );
    }
    summaries.retain(|summary| summary.job != Job::C);
    Ok(options.chart.map_or(Ok(()), |path| fs::write(path, chart::svg(&summaries)))?)
}

fn time_amd(target: Target, jobs: &[Job], rounds: u32, results: &mut Results) -> Result<()> {
    let (shim, object) = (llvm::load()?, corpus::object(target)?);
    let code = corpus::code(&object)?;
    let decoded = gpuisa::instructions(target, &code).map(|(_, decoded)| decoded);
    let instructions = decoded.collect::<Result<Vec<_>, _>>()?;
    // Where LLVM cannot disassemble, it gets no code, and only the assemblers race.
    let is_readable = chips::llvm_disassembles(target);
    let layer = llvm::Layer::new(&shim, target, if is_readable { &code } else { &[] })?;
    for &job in jobs.iter().filter(|job| is_readable || matches!(job, Job::Asm | Job::C)) {
        let mut race = Race { rounds, count: instructions.len() };
        let times = match job {
            Job::Scan => race.run(|| ours::scan(target, &code), || layer.decode()),
            Job::Decode => race.run(|| ours::decode(target, &code), || layer.decode()),
            Job::Print => race.run(|| ours::print(target, &code), || layer.print()),
            Job::Encode => race.run(|| ours::encode(&instructions), || layer.encode()),
            Job::Asm => commands::assemblers(&race, target, &instructions),
            Job::Dis => commands::amd_disassemblers(&race, &object),
            Job::Sass => continue,
            Job::C => {
                let requests = c_abi::Requests::new(target, &instructions);
                race.count = requests.count();
                race.run(|| requests.in_c(), || requests.in_rust())
            }
        }?;
        results.add(target, job, &race, times);
    }
    Ok(())
}

/// What a fast decoder takes for another instruction set, as a measure of the machine.
fn x86(rounds: u32) -> Result<f64> {
    let code = corpus::code(&std::env::current_exe()?)?;
    let decode = || {
        let mut decoder = iced_x86::Decoder::new(64, &code, iced_x86::DecoderOptions::NONE);
        let (mut instruction, mut count) = (iced_x86::Instruction::default(), 0);
        while decoder.can_decode() {
            decoder.decode_out(black_box(&mut instruction));
            count += 1;
        }
        Ok(count)
    };
    Ok(Race { rounds, count: decode()? }.run(decode, decode)?.ours)
}
