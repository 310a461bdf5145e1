//! Compiled code: every instruction of libclc and of `tests/kernels`, against llvm-objdump and llvm-mc.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa::text::Style;
use gpuisa_probe::{normalize, tools};
use gpuisa_tests::chips::Llvm;
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::{chips, corpus};

use crate::Options;
use crate::tally::{Class, Comparison, REFUSED, Tally};

/// One instruction, as llvm-objdump lists it.
struct Row {
    text: String,
    bytes: Vec<u8>,
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in chips::all().filter(|it| chips::DISTINCT.contains(it) && options.wants(*it)) {
        let mut rows = Vec::new();
        for object in corpus::kernels(target)? {
            rows.extend(listing(target, &object)?);
        }
        if !options.quick || corpus::TARGETS.contains(&target) {
            rows.extend(listing(target, &corpus::object(target)?)?);
        }
        let [vendor, exact] = disassembly(target, &rows);
        tallies.extend(chips::llvm_disassembles(target).then_some(vendor));
        tallies.extend([exact, assembly(target, &rows)?]);
    }
    Ok(tallies)
}

/// llvm-objdump's listing or, where there is none, our own.
fn listing(target: Target, object: &Path) -> Result<Vec<Row>> {
    if chips::llvm_disassembles(target) {
        return objdump(object);
    }
    let code = corpus::code(object)?;
    let rows = gpuisa::instructions(target, &code).map(|(offset, decoded)| {
        let bytes = code[offset..offset + decoded?.length()].to_vec();
        Ok(Row { text: Dialect::new(target).disassemble(&bytes, Style::Vendor)?, bytes })
    });
    rows.collect()
}

/// Bytes print as llvm-objdump prints them, and exact text assembles back to them.
fn disassembly(target: Target, rows: &[Row]) -> [Tally; 2] {
    let dialect = Dialect::new(target);
    let mut vendor = Tally::new(format!("compiled {target}: bytes to text"));
    let mut exact = Tally::new(format!("compiled {target}: exact text to bytes"));
    for Row { text, bytes } in rows {
        let digits = hex::encode(bytes);
        vendor.compare(&digits, dialect.disassemble(bytes, Style::Vendor), text);
        let again =
            dialect.disassemble(bytes, Style::Exact).and_then(|text| dialect.assemble(&text));
        exact.compare(text, again.map(hex::encode), &digits);
    }
    [vendor, exact]
}

const CORRECTED: Class = Class {
    name: "corrected",
    reason: "LLVM 22 takes a line that we refuse, and its answer becomes that of LLVM 24",
    rewrite: |case| Some([case.ours.clone(), case.theirs.clone()]),
};

/// Vendor text assembles to what llvm-mc makes of it, and is refused where llvm-mc refuses it.
fn assembly(target: Target, rows: &[Row]) -> Result<Tally> {
    let dialect = Dialect::new(target);
    let mut tally = Tally::new(format!("compiled {target}: distinct vendor text to bytes"));
    let sources: BTreeMap<_, _> = rows.iter().map(|row| (&row.text, &row.bytes)).collect();
    let lines = Vec::from_iter(sources.keys());
    for (line, theirs) in lines.iter().zip(dialect.llvm_mc().assemble(&lines)?) {
        // Where the text is our own, only the bytes that it came from can vouch for it.
        if let Some(bytes) = theirs.bytes().filter(|_| !chips::llvm_disassembles(target)) {
            tally.compare(line, Ok(hex::encode(sources[*line])), &hex::encode(bytes));
        }
        match (dialect.assemble(line), theirs.bytes()) {
            (Err(_), None) => tally.agree(),
            (Err(_), Some(_)) => {
                let later = dialect.ask(Llvm::V24, &[line])?;
                let theirs = later[0].bytes().map_or(REFUSED.into(), hex::encode);
                let case = Comparison { input: line.to_string(), ours: REFUSED.into(), theirs };
                tally.differ(&case, &[CORRECTED]);
            }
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
