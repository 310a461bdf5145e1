//! Reads the text of one instruction as the vendors' tools and people write it.

use gpuisa::text::{Parsed, Printer};
use gpuisa::{Instruction, Target, Vendor};

use super::scope::Scope;
use super::text::Span;
use crate::Diagnostic;

/// Parses an instruction that may have one of nvdisasm's notes.
#[cold]
pub fn parse(target: Target, text: Span, scope: &Scope) -> Result<Parsed, Diagnostic> {
    let text = without_note(text);
    if target.vendor() == Vendor::Nvidia && shows_relocation(text.text) {
        return Err(Diagnostic::error(text, "this operand needs a linker"));
    }
    scope.parser(target).parse(text.text).map_err(|error| scope.explain(text, error))
}

/// Whether `text` is the instruction's, apart from blanks and letter case.
#[inline]
pub fn prints_as(printer: Printer, instruction: &Instruction, text: &str) -> bool {
    let mut buffer = [0; Printer::MAX_LENGTH];
    let Ok(length) = printer.print(instruction, &mut buffer) else { return false };
    let printed = buffer[..length].strip_suffix(b" ;").unwrap_or(&buffer[..length]);
    let letters = |byte: &u8| (!byte.is_ascii_whitespace()).then(|| byte.to_ascii_lowercase());
    printed == text.as_bytes()
        || printed.iter().filter_map(letters).eq(text.as_bytes().iter().filter_map(letters))
}

/// Without a note such as `(*"BRANCH_TARGETS .L_x_1"*)`.
pub fn without_note(text: Span<'_>) -> Span<'_> {
    let note = text.text.find("(*").filter(|_| text.text.ends_with("*)"));
    note.map_or(text, |start| text.split_at(start).0.trim_end())
}

/// Whether `text` has an operand such as `32@lo(name)`.
pub fn shows_relocation(text: &str) -> bool {
    let behind = text.split('@').skip(1).filter_map(|rest| rest.get(..3));
    behind
        .into_iter()
        .any(|it| ["lo(", "hi(", "fn("].iter().any(|kind| it.eq_ignore_ascii_case(kind)))
}
