//! A SASS line that is not what its bytes print as. While it has their opcode, it keeps what vendor
//! text does not show: the control bits, a hidden descriptor, and the bits that change no text.

use std::ops::Range;

use gpuisa::sass::{Control, op, split_annotations};
use gpuisa::text::{Parsed, Parser, Printer, Style, Warning};
use gpuisa::{Instruction, Target};

use super::reading::{parse, prints_as, shows_relocation, without_note};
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
    let (control, body) = split_control(text.text);
    let (body, annotations) = split_annotations(body);
    let (body, states_control) = (body.trim_end(), !control.is_empty() || !annotations.is_empty());
    let exact = old.map(|old| spell::instruction(Printer::new(Style::Exact).address(address), old));
    let (old_control, old_body) =
        split_control(exact.as_deref().unwrap_or("[B------:R-:W-:-:S01]"));
    let Some(old) = old.filter(|old| spell::mnemonic(old).eq_ignore_ascii_case(mnemonic(body)))
    else {
        let new = parse(target, text, scope)?.instruction;
        if !states_control {
            let was = old.map_or("", |_| "; the old one had ");
            let example = if was.is_empty() { ", such as " } else { was };
            let message = format!("a new opcode must state its control bits{example}{old_control}");
            return Err(Diagnostic::error(text, message));
        }
        return Ok(word(&new).to_le_bytes());
    };

    let vendor = spell::instruction(Printer::default().address(address), old);
    let vendor = vendor.trim_end_matches([' ', ';']);
    let body = without_relocations(body, old, vendor, scope);
    if !states_control
        && old.branch_target(address).is_none()
        && prints_as(Printer::default(), old, &body)
    {
        return Ok(word(old).to_le_bytes());
    }
    let control = if states_control { control } else { old_control };
    let whole = format!("{control} {} {annotations}", with_descriptor(&body, old_body));
    let new = rewritten(text, whole.trim_end(), |whole| parse(target, whole, scope))?.instruction;
    let unedited = format!("{old_control} {}", with_descriptor(vendor, old_body));
    let kept = match Parser::new(target).address(address).parse(&unedited) {
        Ok(unedited) => keep_unseen_bits(old, &unedited.instruction, &new),
        Err(_) => word(&new),
    };
    Ok(kept.to_le_bytes())
}

/// Calls `read` with `text`, which was made from `original`, and puts its complaint in the right place.
fn rewritten<T>(
    original: Span,
    text: &str,
    read: impl FnOnce(Span) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    read(Span::new(text)).map_err(|fault| {
        let (old, new) = (original.text.bytes(), text.bytes());
        let front = old.clone().zip(new.clone()).take_while(|(a, b)| a == b).count();
        let back = old.rev().zip(new.rev()).take_while(|(a, b)| a == b).count();
        let (Range { start, end }, whole) = (fault.place.clone(), original.range());
        let place = match text.len().saturating_sub(start) {
            _ if end <= front => whole.start + start..whole.start + end,
            left if left <= back => whole.end - left..whole.end - left + (end - start),
            _ => whole,
        };
        Diagnostic { place, ..fault }
    })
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

/// The control bits, which may be empty, and the rest.
fn split_control(text: &str) -> (&str, &str) {
    let length = text.find(']').filter(|_| text.starts_with('[')).map_or(0, |end| end + 1);
    (&text[..length], text[length..].trim_start())
}

fn mnemonic(body: &str) -> &str {
    let name = body.split_ascii_whitespace().find(|word| !word.starts_with('@'));
    name.unwrap_or_default().split('.').next().unwrap_or_default()
}

/// nvdisasm shows an operand that a relocation fills in as `32@lo(name)` or `` `(name) ``. The bytes hold
/// what the operand of `vendor` says.
fn without_relocations(body: &str, old: &Instruction, vendor: &str, scope: &Scope) -> String {
    let is_relocated = |operand: &str| match operand.split_once("`(") {
        Some((_, name)) if name.starts_with(".L") => false,
        Some(_) if old.branch_target(0).is_none() => true,
        Some((_, name)) => scope.lacks(name.trim_end_matches(')')),
        None => shows_relocation(operand),
    };
    let mut olds = Span::new(vendor).arguments();
    let operands = Span::new(body).arguments().enumerate().map(|(index, new)| {
        match olds.next().filter(|_| is_relocated(new.text)) {
            // The first has the guard and the mnemonic before it.
            Some(old) if index == 0 => {
                let end = new.text.find('(').unwrap_or_default();
                let head = new.text[..end].rsplit_once(char::is_whitespace).unwrap_or_default().0;
                format!("{head} {}", old.text.rsplit(' ').next().unwrap_or_default())
            }
            Some(old) => old.text.into(),
            None => new.text.into(),
        }
    });
    if body.contains('(') { Vec::from_iter(operands).join(", ") } else { body.into() }
}

/// `body` with the `hidden[UR4]` of `exact` before the same address, unless it has a descriptor.
fn with_descriptor(body: &str, exact: &str) -> String {
    let Some((before, rest)) = exact.split_once("hidden[") else { return body.into() };
    let lower = body.to_ascii_lowercase();
    let address = body.match_indices('[').nth(before.matches('[').count());
    match address.filter(|_| !lower.contains("hidden[") && !lower.contains("desc[")) {
        Some((at, _)) => {
            let register = rest.split(']').next().unwrap_or_default();
            format!("{}hidden[{register}]{}", &body[..at], &body[at..])
        }
        None => body.into(),
    }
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
