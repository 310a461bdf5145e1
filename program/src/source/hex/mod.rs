//! Code that is written out in numbers, as bytes or as words: bare, in a dump or in an array.
//!
//! Each step blanks what it has read, so that errors keep their places, until only numbers are left.

mod array;
mod dump;
mod number;
mod words;

use gpuisa::Target;

use super::limits::ERRORS;
use super::text::{Span, blank_blocks, blanked};
use crate::Diagnostic;
use array::Syntax;
use number::Notation;
pub use words::Unit;
use words::{is_hex, numbers};

/// The bytes that the whole text gives, or its bad lines.
pub fn read(text: Span, unit: Unit) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut faults = Vec::new();
    let bytes = bytes_of(text.text, unit, &mut faults);
    if faults.is_empty() { Ok(bytes) } else { Err(faults) }
}

/// Whether `text` is written as listings show words. Tools show bytes in lower case, or apart.
pub fn is_like_words(text: &str) -> bool {
    text.bytes().any(|it| it.is_ascii_uppercase())
        && text.split_ascii_whitespace().all(|it| it.len() == 8 && is_hex(it))
}

/// The bytes that one line gives.
pub fn read_line(line: Span, unit: Unit) -> Result<Vec<u8>, Diagnostic> {
    let mut faults = Vec::new();
    let bytes = bytes_of(line.text, unit, &mut faults);
    faults.extend(bytes.is_empty().then(|| Diagnostic::error(line, "this line has no bytes")));
    faults.into_iter().next().map_or(Ok(bytes), Err)
}

fn bytes_of(text: &str, unit: Unit, faults: &mut Vec<Diagnostic>) -> Vec<u8> {
    let text = blanked(text, dump::headings(Span::new(text)));
    // These go before the comments, since they can look like one.
    let text = blanked(&text, dump::columns(Span::new(&text), unit, faults));
    let (text, unclosed) = blank_blocks(Span::new(&text));
    faults.extend(unclosed);
    let Syntax { parts, element_size, is_source } = Syntax::of(Span::new(&text), faults);
    let text = blanked(&text, parts);
    let text = blanked(&text, dump::addresses(Span::new(&text), unit, faults));
    if !faults.is_empty() {
        return Vec::new();
    }

    let notation = Notation::of(Span::new(&text), unit, element_size, is_source);
    let mut bytes = Vec::new();
    let bad_lines = Span::new(&text).lines().filter_map(|line| {
        let mut append = |it: Span| notation.append(it.text, &mut bytes);
        numbers(line).find_map(|it| append(it).err().map(|why| Diagnostic::error(it, why)))
    });
    faults.extend(bad_lines.take(ERRORS + 1));
    bytes
}

/// Eight digits can be four bytes or one word. Names the other flag, if `code` starts better so.
pub fn other_order(unit: Unit, target: Target, code: &[u8]) -> Option<&'static str> {
    const SAMPLE: usize = 4096;
    let code = &code[..code.len().min(SAMPLE)];
    let faults = |code: &[u8]| {
        let items = gpuisa::instructions(target, code);
        items.filter(|(_, it)| it.and_then(|it| it.validate()).is_err()).count()
    };
    let reversed =
        |size| Vec::from_iter(code.chunks(size).flat_map(|word| word.iter().rev().copied()));
    [4, 8]
        .into_iter()
        .any(|size| 2 * faults(&reversed(size)) < faults(code))
        .then_some(unit.other())
}
