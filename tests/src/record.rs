//! Records the vectors in `tests/vectors` from the oracles, so that `cargo test` needs none.
//!
//! The generator only proposes bytes. The text is the oracle's, and whether gpuisa agrees plays no part
//! in which rows are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, anyhow};
use gpuisa::text::Style;
use gpuisa::{Target, Vendor};
use gpuisa_probe::{nvdisasm, tools};
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::dialect::{Dialect, encode};
use gpuisa_tests::entropy::Entropy;

const CANDIDATES_PER_FORM: usize = 4;

type Row = (Vec<u8>, String);

fn main() -> Result<()> {
    for target in chips::recorded() {
        let (text, rows) = match target.vendor() {
            Vendor::Amd if chips::llvm_disassembles(target) => {
                ("llvm-mc 22's text for them", amd_rows(target)?)
            }
            Vendor::Amd => ("the text that LLVM assembles to them", amd_rows(target)?),
            _ => ("nvdisasm 13.5's text for them", sass_rows(target)?),
        };
        let mut file = format!("# Written by `cargo record`: bytes, and {text}.\n");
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

/// For each opcode, one instruction whose text LLVM assembles back to the same bytes. Where it cannot
/// disassemble, we propose the text.
fn amd_rows(target: Target) -> Result<Vec<Row>> {
    let (dialect, instructions) = (Dialect::new(target), candidates(target));
    let codes = instructions.iter().map(encode).collect::<Result<Vec<_>>>()?;
    let texts = match chips::llvm_disassembles(target) {
        true => Vec::from_iter(
            dialect.llvm_mc().disassemble(&codes)?.iter().map(|it| it.text().unwrap_or("").into()),
        ),
        false => instructions
            .iter()
            .map(|it| dialect.print_at(it, Style::Vendor, 0))
            .collect::<Result<_>>()?,
    };
    let (llvm, mut rows) = (Llvm::oldest_with(target), BTreeMap::new());
    for (index, assembled) in dialect.ask(llvm, &texts)?.iter().enumerate() {
        // LLVM 24 fills unused fields otherwise.
        let filled = assembled
            .bytes()
            .and_then(|bytes| gpuisa::decode(target, bytes).ok())
            .filter(|_| llvm == Llvm::V24);
        if assembled.bytes() == Some(&codes[index])
            || filled.map(|it| it.canonical()) == Some(instructions[index])
        {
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
