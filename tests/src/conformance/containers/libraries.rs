//! The same for the libraries that the vendors ship.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use gpuisa_probe::cubins::{CURAND, CUSPARSELT};
use gpuisa_probe::tools::{cuda, files_in, llvm, run};
use gpuisa_program::object::{self, Choice};

use super::members::{altered, in_order, mark, ours};
use super::vendors::rocsparse;
use crate::tally::Tally;

pub fn check() -> Result<Vec<Tally>> {
    let cuobjdump = || anyhow::Ok((cuda("cuobjdump", "cuobjdump")?, &["-xelf", "all"][..]));
    let objdump = (llvm("llvm-objdump")?, &["--offloading"][..]);
    Ok(vec![
        library(CURAND.name, &CURAND.path()?, cuobjdump()?)?,
        library(CUSPARSELT.name, &CUSPARSELT.path()?, cuobjdump()?)?,
        library("rocSPARSE", &rocsparse()?, objdump)?,
    ])
}

/// The vendor's tool reads the library with its first code object changed, so one run shows both that
/// all others are read alike, and that this one is written back.
fn library(name: &str, path: &Path, (mut tool, flags): (Command, &[&str])) -> Result<Tally> {
    let (file, mut first) = (fs::read(path)?, None);
    let mut expected = Vec::new();
    Choice::with_other_chips(&file, None)?.visit(|member| {
        let bytes = member.bytes()?;
        match first {
            None => expected.push(mark(&first.insert((member.index, altered(bytes))).1)),
            Some(_) => expected.push(mark(bytes)),
        }
        anyhow::Ok(())
    })?;
    let (index, changed) = first.context("it has no code")?;
    let (file, folder) = (object::replace(&file, index, &changed)?, tempfile::tempdir()?);
    fs::write(folder.path().join("library"), &file)?;
    run(tool.args(flags).arg("library").current_dir(&folder))?;
    fs::remove_file(folder.path().join("library"))?;

    let mut found = Vec::new();
    for path in files_in(folder.path())? {
        let bytes = fs::read(path)?;
        found.extend((!bytes.is_empty()).then(|| mark(&bytes)));
    }
    let mut tally = Tally::new(format!("containers: code objects of {name}"));
    tally.compare("how many there are", Ok(expected.len().to_string()), &found.len().to_string());
    tally.compare("all, read again", ours(&file), &in_order(found.clone()));
    expected.sort();
    found.sort();
    for (ours, theirs) in expected.into_iter().zip(found) {
        tally.compare("size and hash", Ok(ours), &theirs);
    }
    Ok(tally)
}
