//! gpuisa writes a cubin of the code that ptxas made, and NVIDIA's tools show the two files alike. The
//! names of what a kernel starts with are the places that ptxas reads.

mod classes;
mod shown;
mod start;

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, bail};
use gpuisa::Target;
use gpuisa::sass::op;
use gpuisa_probe::tools::{self, scratch_file};
use gpuisa_program::model::{Declaration, Module, Unit};
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;

/// One of each layout.
const QUICK: [Target; 2] = [Target::SM_86, Target::SM_120];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let is_known = tools::known_to_ptxas()?;
    let targets = Vec::from_iter(Target::all().filter(|&it| {
        let is_wanted = options.wants(it) && (!options.quick || QUICK.contains(&it));
        is_wanted && is_known(it.name())
    }));
    let tallies = targets.par_iter().map(|&it| Ok([check_files(it)?, start::check(it)?]));
    Ok(tallies.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn check_files(target: Target) -> Result<Tally> {
    let mut tally = Tally::new(format!("cubins {target}: files"));
    let sources = [
        ("sm_75", true),
        ("sm_90", target.elf_flags() >> 8 & 0xff >= 90),
        ("sm_90a", target == Target::SM_90A),
    ];
    for (name, _) in sources.into_iter().filter(|&(_, can_run)| can_run) {
        let ptx = fs::read_to_string(
            tools::workspace().join(format!("tests/kernels/launches/{name}.ptx")),
        )?;
        let theirs = compile(
            target,
            &ptx.replace(&format!(".target {name}"), &format!(".target {target}")),
        )?;
        let [ours, theirs] = [&written_again(&theirs, &ptx)?, &theirs].map(|it| shown::facts(it));
        let (ours, theirs) = (ours?, theirs?);
        for subject in BTreeSet::from_iter(ours.keys().chain(theirs.keys())) {
            let [ours, theirs] =
                [&ours, &theirs].map(|it| it.get(subject).map_or("", String::as_str));
            tally.compare_within(classes::ALL, subject, ours, theirs);
        }
    }
    Ok(tally)
}

fn compile(target: Target, ptx: &str) -> Result<Vec<u8>> {
    let cubin = scratch_file([])?;
    tools::ptxas(target.name(), ptx, cubin.path())?;
    Ok(fs::read(cubin)?)
}

/// Our cubin of the code in `theirs`, which we get without its padding.
fn written_again(theirs: &[u8], ptx: &str) -> Result<Vec<u8>> {
    let module = Module::read(theirs, Default::default())?;
    let mut unit = Unit::new(module.target);
    for section in module.code() {
        let name =
            section.name.as_deref().and_then(|it| it.strip_prefix(".text.")).context("no name")?;
        let code = gpuisa::instructions(module.target, section.bytes);
        let trap = code.filter(|(_, it)| it.is_ok_and(|it| it.opcode() != op::NOP)).last();
        unit.add_kernel(&declaration(ptx, name)?, &section.bytes[..trap.context("no code")?.0])?;
    }
    Ok(unit.to_loadable()?)
}

fn declaration(ptx: &str, name: &str) -> Result<Declaration> {
    let paragraph = ptx.split("\n\n").find(|it| it.contains(&format!(".entry {name}(")));
    let mut declaration = Declaration::new(name);
    for line in paragraph.context("no such kernel")?.lines().filter_map(|it| it.strip_prefix("// "))
    {
        let (directive, numbers) = line.split_once(' ').context("no number")?;
        let numbers = numbers.split(", ").map(str::parse).collect::<Result<Vec<u32>, _>>()?;
        declaration = match (directive, &numbers[..]) {
            (".param", &[size]) => declaration.parameter(size),
            (".param", &[size, alignment]) => declaration.aligned_parameter(size, alignment),
            (".stack", &[size]) => declaration.stack(size),
            (".shared", &[size]) => declaration.shared_memory(size),
            (".max_threads", &[count]) => declaration.max_threads(count),
            _ => bail!("`{line}` declares nothing"),
        };
    }
    Ok(declaration)
}
