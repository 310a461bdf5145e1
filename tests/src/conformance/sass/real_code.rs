//! NVIDIA's libraries, and kernels compiled from PTX for what those lack.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::cubins::{self, CURAND, CUSPARSELT};
use gpuisa_probe::nvdisasm::{self, Word};
use gpuisa_probe::ptx;
use gpuisa_probe::tools::{run, scratch_file};
use gpuisa_tests::command;

use super::{generations, print, reassemble};
use crate::Options;
use crate::listings::without_comments;
use crate::tally::{REFUSED, Tally};

/// A quick run takes this many instructions of cuRAND, for each architecture.
const QUICK: usize = 30_000;

pub fn libraries(options: &Options) -> Result<Vec<Tally>> {
    let gpuisa = command::build()?;
    let mut tallies = Vec::new();
    let libraries = [CURAND, CUSPARSELT].into_iter().take(if options.quick { 1 } else { 2 });
    let cases = generations(options)
        .flat_map(|target| libraries.clone().map(move |library| (target, library)));
    for (target, library) in cases {
        let mut code = fs::read(library.sample(target.name())?)?;
        if options.quick {
            code.truncate(QUICK * size_of::<Word>());
        }
        if !code.is_empty() {
            let (name, file) = (format!("{} {target}", library.name), scratch_file(&code)?);
            tallies.extend(compare(&name, target, &code, !options.quick)?);
            let mut listing = Tally::new(format!("{name}: exact listing to bytes"));
            relist(&mut listing, &gpuisa, &["--target", target.name()], file.path(), &code)?;
            tallies.push(listing);
        }
    }
    Ok(tallies)
}

pub fn kernels(options: &Options) -> Result<Vec<Tally>> {
    let gpuisa = command::build()?;
    let mut tallies = Vec::new();
    let mut refused: Option<BTreeSet<String>> = None;
    for target in generations(options) {
        let (name, mut all) = (format!("kernels {target}"), Vec::new());
        let mut listing = Tally::new(format!("{name}: exact listing to bytes"));
        for cubin in cubins::kernels(target.name())? {
            let code = cubins::functions(&cubin)?.concat();
            relist(&mut listing, &gpuisa, &[], &cubin, &code)?;
            all.extend(code);
        }
        let every = ptx::every_instruction(target.name())?;
        refused.get_or_insert(every.refused.clone()).retain(|it| every.refused.contains(it));
        all.extend(every.functions.concat());
        if !all.is_empty() {
            tallies.extend(compare(&name, target, &all, true)?);
            tallies.push(listing);
        }
    }
    if let Some(last) = tallies.last_mut().filter(|_| !options.quick && options.target.is_empty()) {
        let unused = refused.into_iter().flatten();
        last.differences.extend(unused.map(|line| format!("no architecture takes `{line}`")));
    }
    Ok(tallies)
}

/// What the compiler writes is legal, and is what its text gives without a note.
fn check_notes<'a>(name: &str, target: Target, words: impl Iterator<Item = &'a Word>) -> Tally {
    let mut tally = Tally::new(format!("{name}: no notes"));
    for instruction in words.filter_map(|word| gpuisa::decode(target, word).ok()) {
        let text = format!("{instruction:#}");
        // `{twin:0x0}` only says that there is no hidden descriptor.
        let notes = ["{ignored", "{illegal", "{twin"];
        let note = notes.into_iter().find(|note| text.replace("{twin:0x0}", "").contains(note));
        tally.compare(&text, Ok(note.unwrap_or("none").into()), "none");
    }
    tally
}

/// Bytes to text and, if asked, text to bytes to text. nvdisasm sees each distinct word once.
fn compare(name: &str, target: Target, code: &[u8], reassembles: bool) -> Result<Vec<Tally>> {
    let mut counts: BTreeMap<Word, usize> = BTreeMap::new();
    cubins::words(code).iter().for_each(|word| *counts.entry(*word).or_default() += 1);
    let words: Vec<Word> = counts.keys().copied().collect();
    let answers = nvdisasm::decode_legal(target.name(), &words)?;
    let mut tally = Tally::new(format!("{name}: bytes to text"));
    for ((word, count), answer) in counts.iter().zip(&answers) {
        let (address, theirs) =
            answer.as_ref().map_or((0, REFUSED), |(address, text)| (*address, text));
        match print(target, word, address) {
            Ok(ours) if ours == theirs => tally.agreed += count,
            // ptxas has an `F2FP` for sm_75 that nvdisasm has no text for.
            Err(_) if answer.is_none() => tally.agreed += count,
            ours => tally.compare(hex::encode(word), ours, theirs),
        }
    }
    let texts = answers.iter().flatten().map(|(address, text)| (text.as_str(), *address));
    let again =
        reassembles.then(|| reassemble(format!("{name}: text to bytes to text"), target, texts));
    Ok([tally, check_notes(name, target, words.iter())]
        .into_iter()
        .chain(again.transpose()?)
        .collect())
}

/// Lists `file` exactly, assembles that, and compares it with `code`. Data in the listing is a failure.
fn relist(
    tally: &mut Tally,
    gpuisa: &Path,
    arguments: &[&str],
    file: &Path,
    code: &[u8],
) -> Result<()> {
    let listing = run(Command::new(gpuisa).args(["dis", "--exact"]).args(arguments).arg(file))?;
    for line in
        str::from_utf8(&listing)?.lines().filter(|line| line.trim_start().starts_with(".long"))
    {
        tally.compare(line, Ok("data".into()), "an instruction");
    }
    let listing = scratch_file(without_comments(&listing)?)?;
    let again = run(Command::new(gpuisa).args(["asm", "-o", "-"]).arg(listing.path()))?;
    for (index, word) in cubins::words(code).iter().enumerate() {
        match cubins::words(&again).get(index) {
            Some(ours) if ours == word => tally.agree(),
            ours => tally.compare(
                format_args!("instruction {index}"),
                Ok(ours.map(hex::encode).unwrap_or_default()),
                &hex::encode(word),
            ),
        }
    }
    Ok(())
}
