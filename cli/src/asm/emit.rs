//! The statements that make bytes: instructions and data.

use gpuisa::text::{Parser, Printer, Style, Symbol, Warning};
use gpuisa::{Instruction, Target};

use super::directive::evaluate;
use super::symbols::Scope;
use crate::diagnostic::Diagnostic;
use crate::input::hex::{self, Unit};
use crate::input::text::Span;

/// What some text is to become.
#[derive(Clone, Copy)]
pub enum Emit {
    Instruction(Target),
    /// Values of this many bytes each, between commas.
    Data {
        size: usize,
    },
}

impl Emit {
    /// Appends the bytes of `span` to `code`.
    #[inline]
    pub fn append(
        self,
        span: Span,
        scope: &Scope,
        code: &mut Vec<u8>,
    ) -> Result<Option<Warning>, Diagnostic> {
        match self {
            Self::Instruction(target) => instruction(target, span, scope, code),
            Self::Data { size } => data(size, span, scope, code).map(|()| None),
        }
    }
}

#[inline]
fn instruction(
    target: Target,
    span: Span,
    scope: &Scope,
    code: &mut Vec<u8>,
) -> Result<Option<Warning>, Diagnostic> {
    match &Parser::new(target).address(scope.address).symbols(scope).parse(span.text) {
        Ok(parsed) => {
            let mut bytes = [0; Instruction::MAX_LENGTH];
            let encoded = parsed.instruction.encode(&mut bytes);
            let length = encoded.map_err(|error| Diagnostic::within(span, error))?;
            code.extend_from_slice(&bytes[..length]);
            Ok(parsed.warning)
        }
        Err(error) => {
            code.extend(
                unedited_bytes(target, span).ok_or_else(|| Diagnostic::within(span, *error))?,
            );
            Ok(None)
        }
    }
}

/// The bytes in the comment of a listing's line, if its text is still what they print as. Vendor text
/// has no mark for an instruction that breaks a rule, as zero padding does, so only they can say
/// that it is meant.
#[cold]
fn unedited_bytes(target: Target, line: Span) -> Option<Vec<u8>> {
    let text = line.without_comment();
    let comment = line.split_at(text.text.len()).1.trim_start().strip_prefix("//")?;
    let mut bytes = Vec::new();
    hex::read_line(comment.split_once(':')?.1, Unit::Words, &mut bytes).ok()?;
    let listed = gpuisa::decode(target, &bytes).ok().filter(|it| it.length() == bytes.len())?;
    let prints_as_text = |true16| {
        let mut printed = [0; Printer::MAX_LENGTH];
        let length = Printer::new(Style::Vendor).true16(true16).print(&listed, &mut printed);
        length.is_ok_and(|length| printed[..length] == *text.text.as_bytes())
    };
    [true, false].into_iter().any(prints_as_text).then_some(bytes)
}

fn data(size: usize, span: Span, scope: &Scope, code: &mut Vec<u8>) -> Result<(), Diagnostic> {
    let bits = 8 * size;
    for text in span.without_comment().text.split(',') {
        let span = span.part(text.trim());
        let value = match evaluate(span, scope)? {
            Symbol::Constant(value) => value,
            Symbol::Address(address) => address as i64,
            _ => return Err(Diagnostic::error(span, "expected a number or an address")),
        };
        if !(-1 << (bits - 1)..1 << bits).contains(&i128::from(value)) {
            return Err(Diagnostic::error(span, format_args!("{value} does not fit {bits} bits")));
        }
        code.extend_from_slice(&value.to_le_bytes()[..size]);
    }
    Ok(())
}
