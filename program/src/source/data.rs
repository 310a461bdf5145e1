//! The directives that make bytes: values, strings, fills and alignment.

use gpuisa::Target;

use super::reference::NEEDS_LINKER;
use super::scope::Scope;
use crate::Diagnostic;
use crate::model::spell;
use crate::source::limits::{OUTPUT_SIZE, too_much_code};
use crate::source::text::Span;

/// Values between commas. Sizes are in bytes.
#[derive(Clone, Copy)]
pub enum Values {
    Integers { size: usize },
    Floats { size: usize },
    Strings { ends_with_zero: bool },
}

/// One pattern, many times over.
#[derive(Clone, Copy)]
pub enum Filler {
    /// `count, value`
    Space,
    /// `count, size, value`
    Fill,
    /// `alignment, value, most bytes`. Without a value it is no-ops.
    Align { is_exponent: bool, size: usize },
}

/// What a [`Filler`] comes to.
pub struct Run {
    pub pattern: Vec<u8>,
    pub length: usize,
    pub alignment: usize,
}

impl Values {
    pub fn append(
        self,
        arguments: Span,
        scope: &Scope,
        code: &mut Vec<u8>,
    ) -> Result<(), Diagnostic> {
        for value in arguments.arguments() {
            let no_float = |_| Diagnostic::error(value, "expected a decimal number");
            match self {
                Self::Integers { size } => code.extend(&integer(value, size, scope)?[..size]),
                Self::Floats { size: 4 } => {
                    code.extend(value.text.parse::<f32>().map_err(no_float)?.to_le_bytes())
                }
                Self::Floats { .. } => {
                    code.extend(value.text.parse::<f64>().map_err(no_float)?.to_le_bytes())
                }
                Self::Strings { ends_with_zero } => {
                    let fault = || Diagnostic::error(value, "expected a string with C's escapes");
                    append_string(value, code).ok_or_else(fault)?;
                    code.extend(ends_with_zero.then_some(0));
                }
            }
        }
        Ok(())
    }
}

impl Filler {
    /// `target` is needed only for no-ops.
    pub fn run(
        self,
        arguments: Span,
        target: Option<Target>,
        scope: &Scope,
    ) -> Result<Run, Diagnostic> {
        let mut parts = arguments.arguments();
        let [first, second, third] =
            [(); 3].map(|()| parts.next().filter(|it| !it.text.is_empty()));
        if let Some(extra) = third.filter(|_| matches!(self, Self::Space)).or(parts.next()) {
            return Err(Diagnostic::error(extra, "this is one argument too many"));
        }
        let count = |span: Span| match usize::try_from(scope.number(span)?) {
            Ok(count) if count <= OUTPUT_SIZE => Ok(count),
            Ok(_) => Err(Diagnostic::error(span, too_much_code())),
            Err(_) => Err(Diagnostic::error(span, "expected a number that is not negative")),
        };
        let pattern = |value: Option<Span>, size: usize| {
            Ok(value.map_or(Ok([0; 8]), |value| integer(value, size, scope))?[..size].to_vec())
        };
        let (first, fault) =
            (first.unwrap_or(arguments), |span, why| Err(Diagnostic::error(span, why)));
        match self {
            Self::Space => {
                Ok(Run { pattern: pattern(second, 1)?, length: count(first)?, alignment: 1 })
            }
            Self::Fill => {
                let size = second.map_or(Ok(1), count)?;
                if !(1..=8).contains(&size) {
                    return fault(second.unwrap_or(first), "the size must be from 1 to 8");
                }
                // As in llvm-mc, only the low four bytes hold the value.
                let mut pattern = pattern(third, size.min(4))?;
                pattern.resize(size, 0);
                Ok(Run { pattern, length: count(first)?.saturating_mul(size), alignment: 1 })
            }
            Self::Align { is_exponent, size } => {
                let alignment = match count(first)? {
                    exponent if is_exponent && exponent > OUTPUT_SIZE.ilog2() as usize => {
                        return fault(first, &too_much_code());
                    }
                    exponent if is_exponent => 1 << exponent,
                    bytes if bytes.max(1).is_power_of_two() => bytes.max(1),
                    _ => return fault(first, "the alignment must be a power of 2"),
                };
                let gap = scope.address.wrapping_neg() as usize % alignment;
                let length = if gap > third.map_or(Ok(gap), count)? { 0 } else { gap };
                let pattern = match (second, target) {
                    (None, Some(target)) => spell::padding(target),
                    (None, None) if length > 0 => {
                        return fault(first, "padding needs a target: give --target");
                    }
                    _ => pattern(second, size)?,
                };
                Ok(Run { pattern, length, alignment })
            }
        }
    }
}

impl Run {
    /// Zeros come first where the pattern does not divide the length.
    pub fn append(&self, code: &mut Vec<u8>) {
        code.resize(code.len() + self.length % self.pattern.len(), 0);
        code.extend(self.pattern.repeat(self.length / self.pattern.len()));
    }
}

fn integer(span: Span, size: usize, scope: &Scope) -> Result<[u8; 8], Diagnostic> {
    let (value, bits) = (scope.number(span)?, 8 * size);
    if scope.is_absolute(value, |scope| scope.number(span).ok()) {
        return Err(Diagnostic::error(span, NEEDS_LINKER));
    }
    match (-1 << (bits - 1)..1 << bits).contains(&i128::from(value)) {
        true => Ok(value.to_le_bytes()),
        false => Err(Diagnostic::error(span, format_args!("{value} does not fit {bits} bits"))),
    }
}

fn append_string(quoted: Span, code: &mut Vec<u8>) -> Option<()> {
    let mut rest = quoted.text.strip_prefix('"')?.strip_suffix('"')?;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let in_radix = |digits: &str, radix, most| {
            let count = digits.chars().take(most).take_while(|it| it.is_digit(radix)).count();
            Some((u8::from_str_radix(&digits[..count], radix).ok()?, count))
        };
        let (byte, length) = match escape.bytes().next()? {
            b'0'..=b'7' => in_radix(escape, 8, 3)?,
            b'x' | b'X' => in_radix(&escape[1..], 16, 2).map(|(byte, count)| (byte, count + 1))?,
            letter => (b"\x08\x0c\n\r\t\"\\"[b"bfnrt\"\\".iter().position(|&it| it == letter)?], 1),
        };
        code.extend(plain.bytes().chain([byte]));
        rest = &escape[length..];
    }
    code.extend(rest.bytes());
    Some(())
}
