//! The shared vectors: answers that the oracles gave beforehand.

use std::collections::BTreeMap;

use anyhow::Result;
use gpuisa::Target;
use gpuisa::text::Style;
use gpuisa_probe::normalize;
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::table;

use crate::Options;
use crate::tally::Tally;

fn rows<const N: usize>(options: &Options, name: &str) -> Result<Vec<[String; N]>> {
    table::read(&options.shared.join("vectors").join(name))
}

/// Bytes print as the text, and the text assembles to the last column.
pub fn amd_core(options: &Options) -> Result<Vec<Tally>> {
    let mut printing = Tally::new("amd-core: bytes to text");
    let mut assembling = Tally::new("amd-core: text to bytes");
    for [target, modes, bytes, text, assembled] in rows(options, "amd-core.tsv")? {
        let dialect = Dialect::from_cells(&target, &modes)?;
        let ours = dialect.disassemble(&hex::decode(&bytes)?, Style::Vendor);
        printing.compare(format_args!("{dialect} {bytes}"), ours, &normalize(&text));
        let ours = dialect.assemble(&text).map(hex::encode);
        let theirs = if assembled == "=" { &bytes } else { &assembled };
        assembling.compare(format_args!("{dialect} {text}"), ours, theirs);
    }
    Ok(vec![printing, assembling])
}

/// Bytes print as the text, and the text assembles to bytes that print as it.
pub fn sass_core(options: &Options) -> Result<Vec<Tally>> {
    let mut printing = Tally::new("sass-core: bytes to text");
    let mut assembling = Tally::new("sass-core: text to bytes to text");
    for [target, modes, bytes, text] in rows(options, "sass-core.tsv")? {
        let dialect = Dialect::from_cells(&target, &modes)?;
        let theirs = normalize(&text);
        let ours = dialect.disassemble(&hex::decode(&bytes)?, Style::Vendor);
        printing.compare(format_args!("{dialect} {bytes}"), ours, &theirs);
        let ours =
            dialect.assemble(&text).and_then(|bytes| dialect.disassemble(&bytes, Style::Vendor));
        assembling.compare(format_args!("{dialect} {text}"), ours, &theirs);
    }
    Ok(vec![printing, assembling])
}

/// Lines that people wrote give llvm-mc's bytes, or an error where it gives one.
pub fn amd_written(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = BTreeMap::new();
    for [name, text, theirs] in rows(options, "amd-written.tsv")? {
        let target = Target::from_name(&name)?;
        let tally = tallies
            .entry(name)
            .or_insert_with(|| Tally::new(format!("amd-written {target}: text to bytes")));
        match Dialect::new(target).assemble(&text) {
            Err(_) if theirs == "error" => tally.agree(),
            ours => tally.compare(&text, ours.map(hex::encode), &theirs),
        }
    }
    Ok(tallies.into_values().collect())
}
