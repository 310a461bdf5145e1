//! Whole listings of the libclc corpus, with their labels, through the `gpuisa` command.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::tools::{run, scratch_file};
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::{command, corpus};

use crate::Options;
use crate::tally::Tally;

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let gpuisa = command::build()?;
    let mut tallies = Vec::new();
    for target in corpus::TARGETS {
        let object = corpus::object(target)?;
        let exact = run(Command::new(&gpuisa).args(["dis", "--exact"]).arg(&object))?;
        let name = format!("listings {target}: words of the exact listing");
        tallies.push(compare_words(name, &assemble(&gpuisa, &exact)?, &corpus::code(&object)?));

        let vendor = run(Command::new(&gpuisa).arg("dis").arg(&object))?;
        let theirs = llvm_mc_code(target, str::from_utf8(&vendor)?)?;
        let name = format!("listings {target}: words of the vendor listing");
        tallies.push(compare_words(name, &assemble(&gpuisa, &vendor)?, &theirs));
    }
    Ok(tallies)
}

fn assemble(gpuisa: &Path, listing: &[u8]) -> Result<Vec<u8>> {
    let listing = scratch_file(listing)?;
    run(Command::new(gpuisa).args(["asm", "-o", "-"]).arg(listing.path()))
}

/// What llvm-mc makes of a listing, less the two directives that are our own.
fn llvm_mc_code(target: Target, listing: &str) -> Result<Vec<u8>> {
    let is_ours = |line: &str| line.starts_with(".target") || line.starts_with(".wave_size");
    let text: String = listing.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
    let (text, object) = (scratch_file(text)?, scratch_file([])?);
    let mut llvm_mc = Dialect::new(target).llvm_mc().command()?;
    run(llvm_mc.arg("-filetype=obj").arg(text.path()).arg("-o").arg(object.path()))?;
    corpus::code(object.path())
}

fn compare_words(name: String, ours: &[u8], theirs: &[u8]) -> Tally {
    let mut tally = Tally::new(name);
    for offset in (0..ours.len().max(theirs.len())).step_by(4) {
        let word = |code: &[u8]| code.get(offset..offset + 4).map_or("nothing".into(), hex::encode);
        tally.compare(format_args!("offset {offset:#x}"), Ok(word(ours)), &word(theirs));
    }
    tally
}
