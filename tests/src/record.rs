//! Records the vectors in `tests/vectors` from the oracles, so that `cargo test` needs none.
//!
//! The generator only proposes bytes. The text is the oracle's, and whether gpuisa agrees plays no part
//! in which rows are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, anyhow};
use gpuisa::{Target, Vendor};
use gpuisa_probe::{nvdisasm, tools};
use gpuisa_tests::dialect::{Dialect, encode};
use gpuisa_tests::entropy::Entropy;

const TARGETS: [Target; 7] = [
    Target::GFX803,
    Target::GFX1100,
    Target::SM_75,
    Target::SM_86,
    Target::SM_90,
    Target::SM_100,
    Target::SM_120,
];
const CANDIDATES_PER_FORM: usize = 4;

type Row = (Vec<u8>, String);

fn main() -> Result<()> {
    for target in TARGETS {
        let (oracle, rows) = match target.vendor() {
            Vendor::Amd => ("llvm-mc 22", amd_rows(target)?),
            _ => ("nvdisasm 13.5", sass_rows(target)?),
        };
        let mut file =
            format!("# Written by `cargo record`: bytes, and {oracle}'s text for them.\n");
        file.extend(rows.iter().map(|(bytes, text)| format!("{}\t{text}\n", hex::encode(bytes))));
        fs::write(tools::workspace().join(format!("tests/vectors/{target}.tsv")), file)?;
        println!("{target}: {} rows", rows.len());
    }
    Ok(())
}

/// A few instructions of each form, in random order.
fn candidates(target: Target) -> Vec<gpuisa::Instruction> {
    let mut entropy = Entropy::new(0);
    let forms = target.forms().flat_map(|form| [form; CANDIDATES_PER_FORM]);
    let mut instructions: Vec<_> =
        forms.map(|form| entropy.instruction(form).canonical()).collect();
    entropy.0.shuffle(&mut instructions);
    instructions
}

/// For each opcode, one instruction whose text llvm-mc assembles back to the same bytes.
fn amd_rows(target: Target) -> Result<Vec<Row>> {
    let llvm_mc = Dialect::new(target).llvm_mc();
    let instructions = candidates(target);
    let codes = instructions.iter().map(encode).collect::<Result<Vec<_>>>()?;
    let printed = llvm_mc.disassemble(&codes)?;
    let texts: Vec<_> = printed.iter().map(|printed| printed.text().unwrap_or("")).collect();
    let mut rows = BTreeMap::new();
    for (index, assembled) in llvm_mc.assemble(&texts)?.iter().enumerate() {
        if assembled.bytes() == Some(&codes[index]) {
            let mnemonic = target.mnemonic(instructions[index].opcode());
            rows.insert(mnemonic, (codes[index].clone(), texts[index].to_owned()));
        }
    }
    Ok(rows.into_values().collect())
}

/// One instruction of each opcode and encoding. Those with a branch target are left out, since their text
/// depends on where they stood.
fn sass_rows(target: Target) -> Result<Vec<Row>> {
    let word = |instruction| encode(instruction)?.try_into().map_err(|_| anyhow!("not 128 bits"));
    let (mut instructions, mut seen) = (candidates(target), BTreeSet::new());
    instructions.retain(|instruction| {
        let code = encode(instruction).unwrap_or_default();
        gpuisa::scan(target, &code).is_ok_and(|found| !found.may_have_target)
            && seen.insert((instruction.opcode(), instruction.form().encoding()))
    });
    let words = instructions.iter().map(word).collect::<Result<Vec<nvdisasm::Word>>>()?;
    let answers = words.iter().zip(nvdisasm::decode(target.name(), &words)?);
    let mut rows: Vec<Row> = answers
        .filter_map(|(word, decoded)| Some((word.to_vec(), decoded.text()?.into())))
        .collect();
    rows.sort();
    Ok(rows)
}
