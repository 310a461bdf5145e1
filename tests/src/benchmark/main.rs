//! Times gpuisa and its peers on the same compiled code, in the same run.

mod callers;
mod chart;
mod commands;
mod job;
mod ours;
mod race;
mod results;
mod workload;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use gpuisa::{Target, Vendor};
use gpuisa_probe::cubins;
use gpuisa_tests::{chips, corpus, llvm};
use libloading::Library;

use callers::{Asmjit, Calls};
use job::{Job, Scale};
use race::{Race, Times};
use results::Results;
use workload::Workload;

const TARGETS: [Target; 7] = [
    Target::GFX803,
    Target::GFX90A,
    Target::GFX950,
    Target::GFX1100,
    Target::GFX1201,
    Target::SM_90,
    Target::SM_120,
];
const TILES: &[u8] = include_bytes!("../../kernels/sources/tiles.s");
const TILES_INSTRUCTIONS: usize = 144_000;
/// nvdisasm takes half a minute each time.
const MOST_NVDISASM_ROUNDS: u32 = 2;
/// A round against asmjit takes about a millisecond, so there are this many for each of the others.
const ASMJIT_ROUNDS: u32 = 12;

/// Times gpuisa, asmjit, LLVM 22 and nvdisasm on compiled libraries, which it installs if need be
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

struct Benchmark<'a> {
    jobs: &'a [Job],
    rounds: u32,
    results: Results,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let jobs = if options.only.is_empty() { Job::value_variants() } else { &options.only };
    let has = |scale| jobs.iter().any(|job| job.scale() == scale);
    let callers = has(Scale::Time).then(callers::load).transpose()?;
    let mut benchmark = Benchmark { jobs, rounds: options.rounds, results: Results::start() };
    for &target in &options.target {
        if let Some(callers) = &callers {
            benchmark.against_asmjit(target, callers)?;
        }
        if has(Scale::Cost) {
            benchmark.against_itself(target)?;
        }
        match target.vendor() {
            _ if !has(Scale::Speed) => {}
            Vendor::Amd => benchmark.against_llvm(target)?,
            _ => benchmark.against_nvdisasm(target)?,
        }
    }

    let rows = jobs.iter().flat_map(|&job| [(job, Vendor::Amd), (job, Vendor::Nvidia)]);
    let summaries =
        Vec::from_iter(rows.filter_map(|(job, vendor)| benchmark.results.summary(job, vendor)));
    benchmark.results.print_shares();
    results::print(&summaries);
    Ok(options.chart.map_or(Ok(()), |path| fs::write(path, chart::svg(&summaries)))?)
}

fn compiled(target: Target) -> Result<Vec<u8>> {
    match target.vendor() {
        Vendor::Amd => corpus::code(&corpus::object(target)?),
        _ => Ok(fs::read(cubins::CUSPARSELT.sample(target.name())?)?),
    }
}

impl Benchmark<'_> {
    fn against_itself(&mut self, target: Target) -> Result<()> {
        let compiled = compiled(target)?;
        if self.jobs.contains(&Job::Hazards) {
            let (race, folder) = (Race { rounds: self.rounds, count: 1 }, tempfile::tempdir()?);
            let file = match target.vendor() {
                Vendor::Amd => Some(corpus::object(target)?),
                _ => cubins::CUSPARSELT
                    .extract(target.name(), folder.path())?
                    .into_iter()
                    .max_by_key(|it| it.metadata().map_or(0, |it| it.len())),
            };
            let times =
                commands::checker_and_lister(&race, &file.context("the library has no cubin")?)?;
            self.results.add(target, Job::Hazards, race.count, times);
        }
        if self.jobs.contains(&Job::EmitTracked) {
            let workload = Workload::for_tracker(target, &compiled)?;
            let race =
                Race { rounds: ASMJIT_ROUNDS * self.rounds, count: workload.instructions.len() };
            let [mut ours, mut theirs] = [(); 2].map(|()| vec![0; 4 * workload.code.len()]);
            let times =
                race.run(|| workload.emit_tracked(&mut ours), || workload.emit(&mut theirs))?;
            self.results.add(target, Job::EmitTracked, race.count, times);
        }
        Ok(())
    }

    fn against_asmjit(&mut self, target: Target, callers: &Library) -> Result<()> {
        let compiled = compiled(target)?;
        let workload = Workload::new(target, &compiled)?;
        self.results.add_shares(target, ours::fast_shares(target, &compiled));
        let race = Race { rounds: ASMJIT_ROUNDS * self.rounds, count: workload.instructions.len() };
        let (calls, asmjit) = (Calls::new(callers, &workload), Asmjit::new(callers, race.count)?);
        let emitting = |emit: &dyn Fn(&mut [u8]) -> Result<usize>| {
            let mut code = vec![0; workload.code.len()];
            let times = race.run(|| emit(&mut code), || asmjit.emit())?;
            ensure!(code == workload.code, "the calls made other code than the compiler");
            Ok(times)
        };
        for &job in self.jobs {
            let times = match job {
                Job::EmitC => emitting(&|code| calls.emit_from_c(code)),
                Job::EmitCpp => emitting(&|code| calls.emit_from_cpp(code)),
                Job::EmitRust => emitting(&|code| workload.emit(code)),
                Job::OperandsC => race.run(|| calls.operands_from_c(), || asmjit.emit()),
                Job::OperandsRust => {
                    race.run(|| ours::operands(target, &workload.code), || asmjit.emit())
                }
                _ => continue,
            }?;
            self.results.add(target, job, race.count, times);
        }
        Ok(())
    }

    fn against_llvm(&mut self, target: Target) -> Result<()> {
        let (shim, object) = (llvm::load()?, corpus::object(target)?);
        let code = corpus::code(&object)?;
        let decoded = gpuisa::instructions(target, &code).map(|(_, decoded)| decoded);
        let instructions = decoded.collect::<Result<Vec<_>, _>>()?;
        let race = Race { rounds: self.rounds, count: instructions.len() };
        // Where LLVM cannot disassemble, it gets no code, and only the assemblers race.
        let is_readable = chips::llvm_disassembles(target);
        let layer = llvm::Layer::new(&shim, target, if is_readable { &code } else { &[] })?;
        for &job in self.jobs.iter().filter(|&&job| is_readable || job == Job::Asm) {
            let race = Race {
                count: if job == Job::AsmMacros { TILES_INSTRUCTIONS } else { race.count },
                ..race
            };
            let times = match job {
                Job::Scan => race.run(|| ours::scan(target, &code), || layer.decode()),
                Job::Decode => race.run(|| ours::decode(target, &code), || layer.decode()),
                Job::Print => race.run(|| ours::print(target, &code), || layer.print()),
                Job::Encode => race.run(|| ours::encode(&instructions), || layer.encode()),
                Job::Asm => {
                    let text = String::from_iter(instructions.iter().map(|it| format!("{it}\n")));
                    commands::assemblers(&race, target, text.as_bytes())
                }
                Job::AsmCompiled => commands::assemblers(&race, target, &corpus::text(target)?),
                Job::AsmMacros => commands::assemblers(&race, target, TILES),
                Job::Dis => commands::amd_disassemblers(&race, &object),
                _ => continue,
            }?;
            self.results.add(target, job, race.count, times);
        }
        Ok(())
    }

    /// Both jobs are held against the same time of nvdisasm.
    fn against_nvdisasm(&mut self, target: Target) -> Result<()> {
        let jobs =
            Vec::from_iter(self.jobs.iter().filter(|job| matches!(job, Job::Print | Job::Dis)));
        if jobs.is_empty() {
            return Ok(());
        }
        let path = cubins::CUSPARSELT.sample(target.name())?;
        let code = fs::read(&path)?;
        let race = Race { rounds: self.rounds, count: cubins::words(&code).len() };
        let short_race = Race { rounds: race.rounds.min(MOST_NVDISASM_ROUNDS), ..race };
        let theirs = commands::nvdisasm(&short_race, target, &path)?;
        for &job in jobs {
            let ours = match job {
                Job::Print => race.run_alone(|| ours::print(target, &code)),
                _ => commands::list_raw_code(&race, target, &path),
            }?;
            self.results.add(target, job, race.count, Times { ours, theirs });
        }
        Ok(())
    }
}
