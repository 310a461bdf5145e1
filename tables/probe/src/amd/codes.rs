//! Each operand code names what the spec says, as the source of a move.

use anyhow::{Context, Result};
use gpuisa_spec_compiler::amd::Code;

use super::Verdicts;
use super::subject::{Subject, bytes};

/// Its source takes every code.
const MOVE: &str = "v_mov_b32_e32 v0, ";
/// The word behind a code that calls for one. It is no inline constant, and valid as DPP and SDWA.
const NEXT_WORD: u32 = 0x100;
const FLOATS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

pub fn meanings(subject: &Subject) -> Result<Verdicts> {
    let text = format!("{MOVE}v0");
    let form = subject.forms.iter().find(|form| form.answer.text() == Some(&text));
    let sample = &form.with_context(|| format!("no form prints as {text}"))?.sample;
    let source = *sample.operands.last().context("the move has no source")?;
    let codes = subject.isa.codes();
    let inputs = (0..).zip(codes).map(|(number, code)| {
        let word = sample.word & !source.mask() | source.place(number);
        let is_long =
            code.as_ref().is_some_and(|code| matches!(&*code.what, "literal" | "extension"));
        bytes(word | u128::from(NEXT_WORD) << 32, if is_long { 8 } else { 4 })
    });
    let texts = subject.round_trips(&inputs.collect::<Vec<_>>())?;
    let verdicts = codes.iter().zip(texts).enumerate().map(|(number, (code, text))| {
        let got = text.as_ref().map(|text| text.strip_prefix(MOVE).unwrap_or("extension"));
        let exists = |code: &&Code| subject.has_uncommon || code.class != "uncommon";
        let expected = code.as_ref().filter(exists).map(spelling);
        let complaint = format!("operand code {number}: expected {expected:?}, but got {got:?}");
        (got != expected.as_deref()).then_some(complaint)
    });
    Ok(verdicts.collect())
}

fn spelling(Code { what, index, count, .. }: &Code) -> String {
    match (what.as_str(), count) {
        ("natural", _) => index.to_string(),
        ("negative", _) => format!("-{}", index + 1),
        ("float", _) => FLOATS.get(*index as usize).unwrap_or(&"another float").to_string(),
        ("literal", _) => format!("{NEXT_WORD:#x}"),
        ("extension", _) | (_, 1) => what.clone(),
        (_, 2) => format!("{what}_{}", if *index == 0 { "lo" } else { "hi" }),
        _ => format!("{what}{index}"),
    }
}

/// A synonym assembles as its register does, or is refused where that is.
pub fn synonyms(subject: &Subject) -> Result<Verdicts> {
    let synonyms = subject.isa.register_synonyms();
    let names = synonyms.iter().flat_map(|line| line.words.iter().skip(1));
    let lines: Vec<_> = names.map(|name| format!("{MOVE}{name}")).collect();
    let answers = subject.oracle.assemble(&lines)?;
    let verdicts = synonyms.iter().zip(answers.as_chunks().0).map(|(line, [synonym, register])| {
        let complaint = format!("{}: expected {register:?}, but got {synonym:?}", line.place);
        (synonym != register).then_some(complaint)
    });
    Ok(verdicts.collect())
}
