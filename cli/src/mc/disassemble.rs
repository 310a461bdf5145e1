//! Bytes in, and instructions out. As in llvm-mc, the bytes run on across lines, and no instruction
//! leaves a group in square brackets.

use std::ops::Range;

use gpuisa::Target;
use gpuisa::text::{Symbol, evaluate};
use gpuisa_program::Diagnostic;
use gpuisa_program::source::text::{Source, Span};

use super::printing::Page;

/// Bytes, and where in the text each one starts.
#[derive(Default)]
struct Group {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

pub fn run(source: &Source, target: Target, page: &mut Page) -> Vec<Diagnostic> {
    let (mut diagnostics, mut group, mut is_bracketed) = (Vec::new(), Group::default(), false);
    for token in source.whole().lines().flat_map(tokens) {
        match token.text {
            "[" | "]" => {
                std::mem::take(&mut group).list(target, is_bracketed, page, &mut diagnostics);
                is_bracketed = token.text == "[";
            }
            _ => match byte(token.text) {
                Some(byte) => {
                    group.bytes.push(byte);
                    group.starts.push(token.start);
                }
                None => diagnostics.push(Diagnostic::error(token, "invalid input token")),
            },
        }
    }
    group.list(target, is_bracketed, page, &mut diagnostics);
    diagnostics
}

fn tokens(line: Span<'_>) -> impl Iterator<Item = Span<'_>> {
    let code = line.text.split('#').next().unwrap_or_default();
    let words = code.split([' ', '\t', ',']).flat_map(|word| word.split_inclusive(['[', ']']));
    let parts =
        words.flat_map(|it| <[&str; 2]>::from(it.split_at(it.trim_end_matches(['[', ']']).len())));
    parts.filter(|part| !part.is_empty()).map(move |part| line.part(part))
}

fn byte(text: &str) -> Option<u8> {
    match evaluate(text, &|_: &str| None).ok()? {
        (Symbol::Constant(value), "") => value.try_into().ok(),
        _ => None,
    }
}

impl Group {
    fn list(
        self,
        target: Target,
        is_bracketed: bool,
        page: &mut Page,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for (offset, decoded) in gpuisa::instructions(target, &self.bytes) {
            match decoded {
                // llvm-mc shows the bytes that it would write, and not those that it read.
                Ok(instruction) => page.instruction(&instruction.canonical(), None),
                Err(cause) => {
                    let place = Range { start: self.starts[offset], end: self.starts[offset] };
                    let message = format!("invalid instruction encoding: {cause}");
                    diagnostics.push(Diagnostic::at(place.clone(), message).into_warning());
                    if is_bracketed {
                        let message = "the group in brackets does not decode";
                        return diagnostics.push(Diagnostic::at(place, message));
                    }
                }
            }
        }
    }
}
