//! Compiled code: every instruction of the libclc corpus, against llvm-objdump and llvm-mc.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa::text::Style;
use gpuisa_probe::{normalize, tools};
use gpuisa_tests::corpus;
use gpuisa_tests::dialect::Dialect;

use crate::Options;
use crate::tally::Tally;

/// One instruction, as llvm-objdump lists it.
struct Row {
    text: String,
    bytes: Vec<u8>,
}

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in corpus::TARGETS {
        let rows = objdump(&corpus::object(target)?)?;
        tallies.extend(disassembly(target, &rows));
        tallies.push(assembly(target, &rows)?);
    }
    Ok(tallies)
}

/// Bytes print as llvm-objdump prints them, and exact text assembles back to them.
fn disassembly(target: Target, rows: &[Row]) -> [Tally; 2] {
    let dialect = Dialect::new(target);
    let mut vendor = Tally::new(format!("libclc {target}: bytes to text"));
    let mut exact = Tally::new(format!("libclc {target}: exact text to bytes"));
    for Row { text, bytes } in rows {
        let digits = hex::encode(bytes);
        vendor.compare(&digits, dialect.disassemble(bytes, Style::Vendor), text);
        let again =
            dialect.disassemble(bytes, Style::Exact).and_then(|text| dialect.assemble(&text));
        exact.compare(text, again.map(hex::encode), &digits);
    }
    [vendor, exact]
}

/// Vendor text assembles to what llvm-mc makes of it, and is refused where llvm-mc refuses it.
fn assembly(target: Target, rows: &[Row]) -> Result<Tally> {
    let dialect = Dialect::new(target);
    let mut tally = Tally::new(format!("libclc {target}: distinct vendor text to bytes"));
    let lines = Vec::from_iter(rows.iter().map(|row| &row.text).collect::<BTreeSet<_>>());
    for (line, theirs) in lines.iter().zip(dialect.llvm_mc().assemble(&lines)?) {
        match (dialect.assemble(line), theirs.bytes()) {
            (Err(_), None) => tally.agree(),
            (ours, Some(bytes)) => tally.compare(line, ours.map(hex::encode), &hex::encode(bytes)),
            (ours, None) => tally.compare(line, ours.map(hex::encode), &format!("{theirs:?}")),
        }
    }
    Ok(tally)
}

fn objdump(object: &Path) -> Result<Vec<Row>> {
    let mut objdump = tools::llvm("llvm-objdump")?;
    let listing = tools::run(objdump.args(["--disassemble", "--disassemble-zeroes"]).arg(object))?;
    let lines = str::from_utf8(&listing)?.lines().filter(|line| line.starts_with('\t'));
    lines.map(|line| row(line).with_context(|| format!("llvm-objdump printed {line}"))).collect()
}

/// Reads `TEXT // ADDRESS: WORD WORD <LABEL>`.
fn row(line: &str) -> Option<Row> {
    let (text, comment) = line.split_once("//")?;
    let words = comment.split_once(':')?.1.split_whitespace();
    let words = words.map_while(|word| u32::from_str_radix(word, 16).ok());
    Some(Row { text: normalize(text), bytes: words.flat_map(u32::to_le_bytes).collect() })
}
