//! A SASS line that is not what its bytes print as. While it has their opcode, it keeps what vendor
//! text does not show: the control bits, a hidden descriptor, and the bits that change no text.

use gpuisa::sass::{Control, op};
use gpuisa::text::{Parsed, Parser, Printer, Style, Warning};
use gpuisa::{Instruction, Target};

use super::reading::{parse, prints_as, without_note};
use super::scope::Scope;
use crate::Diagnostic;
use crate::model::spell;
use crate::source::text::Span;

type Word = [u8; 16];

/// The bytes of `text`, where `old` stood at `address`.
#[cold]
pub fn assemble(
    target: Target,
    text: Span,
    old: Option<&Instruction>,
    address: u64,
    scope: &Scope,
) -> Result<Word, Diagnostic> {
    let text = without_note(text);
    let Some(old) = old else { return with_own_control(text, &parse(target, text, scope)?, None) };
    if old.branch_target(address).is_none() && prints_as(Printer::default(), old, text.text) {
        return Ok(word(old).to_le_bytes());
    }
    let edit = |parser: Parser, text| parser.parse_edit(text, old, address, &|it| scope.lacks(it));
    let new = edit(scope.parser(target), text.text).map_err(|error| scope.explain(text, error))?;
    if new.instruction.opcode() != old.opcode() {
        return with_own_control(text, &new, Some(old));
    }
    let vendor = spell::instruction(Printer::default().address(address), old);
    let kept = match edit(Parser::new(target).address(address), &vendor) {
        Ok(unedited) if unedited.instruction == new.instruction => word(old),
        Ok(unedited) => keep_unseen_bits(old, &unedited.instruction, &new.instruction),
        Err(_) => word(&new.instruction),
    };
    Ok(kept.to_le_bytes())
}

/// The bytes of `new`, which takes nothing from `old`.
fn with_own_control(
    text: Span,
    new: &Parsed,
    old: Option<&Instruction>,
) -> Result<Word, Diagnostic> {
    if new.warning != Some(Warning::DefaultControl) {
        return Ok(word(&new.instruction).to_le_bytes());
    }
    let exact = old.map(|old| spell::instruction(Printer::new(Style::Exact), old));
    let example = match exact.as_deref().and_then(|it| it.split_once(' ')) {
        Some((control, _)) => format!("; the old one had {control}"),
        None => ", such as [B------:R-:W-:-:S01]".into(),
    };
    Err(Diagnostic::error(text, format!("a new opcode must state its control bits{example}")))
}

/// Whether `text` is how CUDA 12.8 lists `old`.
pub fn is_annotated_text_of(old: &Instruction, address: u64, text: &str) -> bool {
    Parser::new(old.target()).address(address).parse(text).is_ok_and(|it| it.instruction == *old)
}

/// CUDA 12.8 says nothing of a stall of 0, as the padding at a function's end has. Any other line
/// without annotations may be one that lacks its barriers.
pub fn unannotated(parsed: &Parsed) -> Option<Word> {
    let mut instruction = parsed.instruction;
    instruction.set_control(Control::UNANNOTATED).ok()?;
    let is_bare = parsed.warning == Some(Warning::DefaultControl);
    (is_bare
        && [op::NOP, op::BRA].contains(&instruction.opcode())
        && instruction.reads().next().is_none())
    .then(|| word(&instruction).to_le_bytes())
}

/// `unedited` is what the text of `old` alone gives. The bits in which the two differ go into `new`,
/// wherever the edit left their field alone and they still change no text.
fn keep_unseen_bits(old: &Instruction, unedited: &Instruction, new: &Instruction) -> u128 {
    let (unseen, edited) = (word(old) ^ word(unedited), word(new) ^ word(unedited));
    if unseen == 0 {
        return word(new);
    }
    let masks = old.fields().map(|it| (u128::MAX >> (128 - it.bits.len())) << it.bits.start);
    let parts = Vec::from_iter(masks.filter(|mask| mask & edited == 0).map(|mask| mask & unseen));
    let text = new.to_string();
    let is_alike = |bits: &u128| {
        let changed = gpuisa::decode(new.target(), &bits.to_le_bytes());
        changed.is_ok_and(|it| it.validate().is_ok() && it.to_string() == text)
    };
    // Some differences span fields, and hold only together.
    let together = Some(parts.iter().fold(word(new), |bits, part| bits ^ part)).filter(is_alike);
    let add = |bits, part: &u128| Some(bits ^ part).filter(is_alike).unwrap_or(bits);
    together.unwrap_or_else(|| parts.iter().fold(word(new), add))
}

fn word(instruction: &Instruction) -> u128 {
    let mut bytes = Word::default();
    instruction.encode(&mut bytes).expect("what decodes or parses also encodes");
    u128::from_le_bytes(bytes)
}
