//! A compiler's output, and sources with macros, must give llvm-mc's sections, symbols and relocations.

mod shape;

use std::fs;
use std::path::Path;

use anyhow::Result;
use gpuisa::{Target, WaveSize};
use gpuisa_probe::tools::{self, llvm, run, scratch_file};
use gpuisa_program::object;
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Output, Setting, assemble};
use gpuisa_tests::{chips, corpus};

use crate::Options;
use crate::tally::Tally;

const HSA: &str = "amdgcn-amd-amdhsa";
const PROGRAMS: [&str; 3] = ["calls.cl", "data.cl", "programs/inlined.cl"];
/// The quick form takes one for each family, in turn.
const FLAGS: [&[&str]; 4] = [
    &["-O2"],
    &["-O0", "-mcode-object-version=4"],
    &[
        "-O2",
        "-mcode-object-version=5",
        "-ffunction-sections",
        "-fdata-sections",
        "-fvisibility=default",
    ],
    &["-O1", "-mwavefrontsize64"],
];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let kernels = tools::workspace().join("tests/kernels");
    let mut written = Tally::new("objects: lines of sources with macros");
    for name in ["macros.s", "symbols.s"] {
        let text = fs::read(kernels.join("sources").join(name))?;
        compare(&mut written, name, &text, HSA, Target::GFX1030)?;
    }

    let mut compiled = Tally::new("objects: lines of clang's and llc's output");
    for (turn, target) in chips::FAMILIES.into_iter().enumerate().filter(|it| options.wants(it.1)) {
        let cpu = format!("-mcpu={target}");
        for (index, flags) in FLAGS.into_iter().enumerate() {
            let size = if flags.contains(&"-mwavefrontsize64") {
                WaveSize::Wave64
            } else {
                target.wave_size()
            };
            let is_wanted = !options.quick || index == turn % FLAGS.len();
            let Some(target) = target.with_wave_size(size).ok().filter(|_| is_wanted) else {
                continue;
            };
            for program in PROGRAMS {
                let mut clang = tools::llvm_from("clang-22", "clang")?;
                clang.args(["-target", HSA, "-nogpulib", "-cl-std=CL2.0", "-S", "-o", "-", &cpu]);
                let text = run(clang.args(flags).arg(kernels.join(program)))?;
                compare(&mut compiled, &format!("{program} {flags:?}"), &text, HSA, target)?;
            }
        }
        for (triple, program) in
            [("amdgcn-mesa-mesa3d", "fill.ll"), ("amdgcn-unknown-amdpal", "shaders.ll")]
        {
            let program = tools::workspace().join("program/tests/files/amd").join(program);
            let text = run(llvm("llc")?.args(["-mtriple", triple, &cpu, "-o", "-"]).arg(program))?;
            compare(&mut compiled, triple, &text, triple, target)?;
        }
        if !options.quick {
            compare(&mut compiled, "libclc", &corpus::text(target)?, HSA, target)?;
        }
    }
    Ok(vec![written, compiled])
}

/// Only llvm-mc is told the triple and the wave size.
fn compare(tally: &mut Tally, name: &str, text: &[u8], triple: &str, target: Target) -> Result<()> {
    let folder = tools::workspace().join("tests/kernels/sources");
    let (source, theirs) = (scratch_file(text)?, scratch_file([])?);
    let mut llvm_mc = llvm("llvm-mc")?;
    llvm_mc.args(["-filetype=obj", "-triple", triple, "-mcpu", target.name(), "-I"]).arg(&folder);
    llvm_mc.args((target.wave_size() == WaveSize::Wave64).then_some("-mattr=+wavefrontsize64"));
    run(llvm_mc.arg(source.path()).arg("-o").arg(theirs.path()))?;

    let includer = |name: &str, _: &str| read(&folder.join(name));
    let chip = object::Options::of(Target::from_name(target.name())?);
    let mut setting = Setting::for_file(chip, Output::Object);
    setting.includer = Some(&includer);
    let name = format!("{name} on {target}");
    let ours = match assemble(&Source::new(&name, text), setting)?.into_bytes() {
        Ok(ours) => shape::of(&ours)?,
        Err(why) => [why.to_string()].into(),
    };
    let theirs = shape::of(&fs::read(theirs.path())?)?;
    tally.agreed += ours.intersection(&theirs).count();
    let whose = |line| if ours.contains(line) { "ours" } else { "theirs" };
    let differences =
        ours.symmetric_difference(&theirs).map(|it| format!("{name}, only {}: {it}", whose(it)));
    tally.differences.extend(differences);
    Ok(())
}

fn read(path: &Path) -> Result<(String, Vec<u8>), String> {
    Ok((path.display().to_string(), fs::read(path).map_err(|why| why.to_string())?))
}
