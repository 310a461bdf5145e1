//! Whole listings through `gpuisa asm`: they must give the code of the files that they came from.

mod amd;
mod noise;
mod nvidia;
mod ours;

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{run, scratch_file};
use gpuisa_tests::command;

use crate::Options;
use crate::tally::Tally;
pub use noise::check as noise;
pub use ours::without_comments;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let gpuisa = command::build()?;
    let all =
        [ours::check(&gpuisa)?, amd::check(&gpuisa, options)?, nvidia::check(&gpuisa, options)?];
    Ok(all.into_iter().flatten().collect())
}

fn assemble(gpuisa: &Path, arguments: &[&str], listing: &[u8]) -> Result<Vec<u8>> {
    let listing = scratch_file(listing)?;
    run(Command::new(gpuisa).args(["asm", "-o", "-"]).args(arguments).arg(listing.path()))
}

fn compare_words(name: String, ours: &[u8], theirs: &[u8]) -> Tally {
    let mut tally = Tally::new(name);
    add_words(&mut tally, ours, theirs);
    tally
}

fn add_words(tally: &mut Tally, ours: &[u8], theirs: &[u8]) {
    for offset in (0..ours.len().max(theirs.len())).step_by(4) {
        let word = |code: &[u8]| code.get(offset..offset + 4).map_or("nothing".into(), hex::encode);
        tally.compare(format_args!("offset {offset:#x}"), Ok(word(ours)), &word(theirs));
    }
}
