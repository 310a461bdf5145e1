//! Loadable code objects against those of llvm-mc and lld, and in AMD's own reader.

mod comgr;
mod outline;

use std::fs;

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa_probe::tools::{self, run, scratch_file};
use gpuisa_program::model::{Declaration, Unit, spell};
use gpuisa_program::source::{Output, Setting, assemble};
use gpuisa_tests::{chips, corpus};

use crate::Options;
use crate::tally::Tally;
use comgr::Comgr;

const COMPILED: [&str; 3] = ["data.cl", "calls.cl", "programs/inlined.cl"];
/// Each goes with another version of the code object.
const FLAGS: [&str; 3] = [
    "-O2 -mcode-object-version=6",
    "-O2 -mcode-object-version=5 -ffunction-sections -fdata-sections -fvisibility=default",
    "-O0 -mcode-object-version=4",
];
const SHORT_FORM: &str =
    ".kernel fill\n.param 8\n.param 4\n.shared 1024\nfill:\nv_mov_b32 v9, 0\ns_endpgm\n";
/// Some of what AMD's reader must find in it.
const IN_SHORT_FORM: [&str; 8] = [
    "/amdhsa.kernels/0/.name = fill",
    "/amdhsa.kernels/0/.symbol = fill.kd",
    "/amdhsa.kernels/0/.args/1/.offset = 8",
    "/amdhsa.kernels/0/.kernarg_segment_size = 12",
    "/amdhsa.kernels/0/.group_segment_fixed_size = 1024",
    "/amdhsa.kernels/0/.vgpr_count = 10",
    "fill: type 2, 8 bytes",
    "fill.kd: type 1, 64 bytes",
];

/// Gives a line for each thing that a file says.
type Reader<'a> = &'a dyn Fn(&[u8]) -> Result<Vec<String>>;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies =
        [Tally::new("amd-loadable: beside lld"), Tally::new("amd-loadable: in comgr")];
    let (comgr, kernels) = (Comgr::load()?, tools::workspace().join("tests/kernels"));
    let chips = chips::FAMILIES.into_iter().chain([Target::GFX950, Target::GFX11_GENERIC]);
    for (number, chip) in chips.enumerate().filter(|&(_, chip)| options.wants(chip)) {
        let versions = if chip.name().ends_with("generic") { 1 } else { FLAGS.len() };
        let all =
            COMPILED.iter().flat_map(|name| FLAGS[..versions].iter().map(move |it| (name, it)));
        let count = all.clone().count();
        for (name, flags) in all
            .skip(if options.quick { number % count } else { 0 })
            .take(if options.quick { 1 } else { count })
        {
            let mut clang = tools::llvm_from("clang-22", "clang")?;
            clang.args(["-S", "-o-", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0"]);
            clang.arg(format!("-mcpu={chip}")).args(flags.split(' ')).arg(kernels.join(name));
            let text = String::from_utf8(run(&mut clang)?)?;
            compare(chip, &format!("{chip} {name} {flags}"), &text, &comgr, &mut tallies)?;
        }
        for (name, file) in [("short form", ours(chip, SHORT_FORM)), ("JIT", jitted(chip))] {
            let missing = file.and_then(|file| comgr.read(&file)).map(|lines| {
                let missing =
                    IN_SHORT_FORM.into_iter().filter(|line| !lines.iter().any(|it| it == line));
                Vec::from_iter(missing).join("; ")
            });
            tallies[1].compare(format!("{chip} {name}: what it misses"), missing, "");
        }
    }
    let text = fs::read_to_string(kernels.join("linked.s"))?;
    compare(Target::GFX900, "linked.s", &text, &comgr, &mut tallies)?;
    Ok(tallies.into())
}

fn compare(
    chip: Target,
    name: &str,
    text: &str,
    comgr: &Comgr,
    tallies: &mut [Tally; 2],
) -> Result<()> {
    let (source, object) = (scratch_file(text)?, scratch_file([])?);
    let mut llvm_mc = tools::llvm("llvm-mc")?;
    llvm_mc.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", chip.name()]);
    run(llvm_mc.arg(source.path()).arg("-o").arg(object.path()))?;
    let (theirs, object) = (fs::read(corpus::linked(object.path())?)?, fs::read(object)?);

    let readers: [Reader; 2] = [&|file| outline::outline(file, &object), &|file| comgr.read(file)];
    for (read, tally) in readers.into_iter().zip(tallies) {
        let theirs = read(&theirs).with_context(|| format!("in lld's file of {name}"))?;
        let ours = ours(chip, text).and_then(|file| read(&file));
        let only = |one: &[String], other: &[String]| {
            String::from_iter(
                one.iter().filter(|it| !other.contains(it)).map(|it| format!("\n      {it}")),
            )
        };
        let expected = ours.as_ref().map_or(String::new(), |ours| only(&theirs, ours));
        tally.compare(name, ours.map(|ours| only(&ours, &theirs)), &expected);
    }
    Ok(())
}

fn ours(chip: Target, text: &str) -> Result<Vec<u8>> {
    let setting = Setting::for_file(gpuisa_program::object::Options::of(chip), Output::Loadable);
    Ok(assemble(&text.into(), setting)?.into_bytes()?)
}

/// The same as [`SHORT_FORM`].
fn jitted(chip: Target) -> Result<Vec<u8>> {
    use gpuisa::amd::op::{S_ENDPGM, V_MOV_B32};
    let code = [
        gpuisa::build(chip, V_MOV_B32, (gpuisa::amd::v(9), 0))?,
        gpuisa::build(chip, S_ENDPGM, ())?,
    ];
    let (code, mut unit) =
        ([spell::bytes(&code[0])?, spell::bytes(&code[1])?].concat(), Unit::new(chip));
    unit.add_kernel(
        &Declaration::new("fill").parameter(8).parameter(4).shared_memory(1024),
        &code,
    )?;
    Ok(unit.to_loadable()?)
}
