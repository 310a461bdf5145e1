//! The ways to name a place that only a whole text has: `1b` for a numeric label, and `name@rel32@lo`
//! for a distance that llvm-mc leaves to the linker. Both are rewritten for the library's parser.

use std::ops::Range;

use gpuisa::text::{Parser, Symbol};
use gpuisa::{Instruction, Target};

use super::statement::{in_name, is_number};
use super::symbols::Scope;
use crate::diagnostic::Diagnostic;
use crate::input::text::Span;

/// Each kind of distance: its suffix, the shift and the size in bytes of its literal.
const DISTANCES: [(&str, u32, u64); 3] =
    [("@rel32@lo", 0, 4), ("@rel32@hi", 32, 4), ("@rel64", 0, 8)];

pub const NEEDS_LINKER: &str =
    "an address needs a linker here: write the distance between two labels";

/// The value of the expression that fills `span`.
pub fn evaluate(span: Span, scope: &Scope) -> Result<Symbol, Diagnostic> {
    let whole = |span: Span| {
        let evaluated = gpuisa::text::evaluate(span.text, scope);
        let (value, rest) = evaluated.map_err(|error| scope.explain(span, error))?;
        match span.split_at(span.text.len() - rest.len()).1 {
            rest if rest.is_at_end() => Ok(value),
            rest => {
                Err(Diagnostic::error(rest.without_comment(), "expected the value to end here"))
            }
        }
    };
    whole(span)
        .or_else(|fault| rewritten(span, &quote_numeric_labels(span.text).ok_or(fault)?, whole))
}

/// The same as a number.
pub fn number(span: Span, scope: &Scope) -> Result<i64, Diagnostic> {
    match evaluate(span, scope)? {
        Symbol::Constant(value) => Ok(value),
        Symbol::Address(address) => Ok(address as i64),
        _ => Err(Diagnostic::error(span, "expected a number or an address")),
    }
}

/// Calls `read` with `text`, which was made from `original`, and puts its complaint in the right place.
pub fn rewritten<T>(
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

/// The text of an instruction with its references in a form that the parser reads, if it has any.
#[cold]
pub fn resolve(target: Target, span: Span, scope: &Scope) -> Result<Option<String>, Diagnostic> {
    let at = span.text.bytes().position(|byte| byte == b'@').filter(|&at| at > 0);
    let Some(at) = at.filter(|&at| in_name(span.text.as_bytes()[at - 1])) else {
        return Ok(quote_numeric_labels(span.text));
    };
    let start = at - span.text[..at].bytes().rev().take_while(|&byte| in_name(byte)).count();
    let (name, suffix) = span.split_at(start).1.split_at(at - start);
    let distance = DISTANCES.iter().find_map(|it| Some((suffix.strip_keyword(it.0)?, it.1, it.2)));
    let Some((rest, shift, size)) = distance else {
        let reference = span.split_at(start).1.arguments().next().unwrap_or(name);
        return Err(Diagnostic::error(
            reference,
            "this needs a linker: only @rel32 and @rel64 are resolved",
        ));
    };
    let addend = rest.arguments().next().unwrap_or(rest);
    let value =
        rewritten(name, &format!("{}{}", name.text, addend.text), |sum| number(sum, scope))?;
    let (before, after) = (&span.text[..start], &span.text[addend.range().end - span.start..]);
    let with = |bits: u64| match size {
        4 => format!("{before}lit({}){after}", bits as u32),
        _ => format!("{before}lit64({bits}){after}"),
    };
    // The distance counts from the literal, which ends the instruction.
    let parsed = Parser::new(target).symbols(scope).parse(&with(0));
    let length = parsed.as_ref().map(|it| &it.instruction).map_or(0, Instruction::length) as u64;
    let literal = scope.address.wrapping_add(length).wrapping_sub(size);
    Ok(Some(with((value as u64).wrapping_sub(literal) >> shift)))
}

/// The parser reads any name in quotes.
fn quote_numeric_labels(text: &str) -> Option<String> {
    let mut quoted = String::new();
    for token in text.as_bytes().chunk_by(|&a, &b| in_name(a) == in_name(b)) {
        let token = str::from_utf8(token).ok()?;
        let is_label = token.strip_suffix(['b', 'B', 'f', 'F']).is_some_and(is_number);
        let quote = if is_label { "\"" } else { "" };
        quoted.extend([quote, token, quote]);
    }
    (quoted.len() != text.len()).then_some(quoted)
}
