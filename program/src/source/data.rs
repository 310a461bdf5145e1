//! The directives that make bytes: values, strings, fills and alignment.

use gimli::leb128::write::Leb128;
use gpuisa::Target;

use super::scope::Scope;
use crate::Diagnostic;
use crate::model::spell;
use crate::source::limits::{OUTPUT_SIZE, too_much_code};
use crate::source::text::Span;

/// Values between commas. Sizes are in bytes.
#[derive(Clone, Copy)]
pub enum Values {
    Integers { size: usize },
    Leb128 { is_signed: bool },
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
    /// `address, value`
    UpTo,
    /// `alignment, value, most bytes`. Without a value, code gets no-ops.
    Align { is_exponent: bool, size: usize },
}

/// What a [`Filler`] comes to.
pub struct Run {
    pub pattern: Vec<u8>,
    pub length: usize,
    pub alignment: usize,
}

impl Values {
    /// Appends one of them.
    pub fn append(self, value: Span, scope: &Scope, code: &mut Vec<u8>) -> Result<(), Diagnostic> {
        let no_float = |_| Diagnostic::error(value, "expected a decimal number");
        match self {
            Self::Integers { size } => code.extend(&integer(value, size, scope)?[..size]),
            Self::Leb128 { is_signed } => {
                let number = scope.number(value)?;
                code.extend(match is_signed {
                    true => Leb128::signed(number).bytes().to_vec(),
                    false => Leb128::unsigned(number as u64).bytes().to_vec(),
                });
            }
            Self::Floats { size: 4 } => {
                code.extend(value.text.parse::<f32>().map_err(no_float)?.to_le_bytes())
            }
            Self::Floats { .. } => {
                code.extend(value.text.parse::<f64>().map_err(no_float)?.to_le_bytes())
            }
            Self::Strings { ends_with_zero } => {
                code.extend(string(value)?.into_iter().chain(ends_with_zero.then_some(0)))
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
        is_in_code: bool,
        target: Option<Target>,
        scope: &Scope,
    ) -> Result<Run, Diagnostic> {
        let mut parts = arguments.arguments();
        let [first, second, third] =
            [(); 3].map(|()| parts.next().filter(|it| !it.text.is_empty()));
        if let Some(extra) =
            third.filter(|_| matches!(self, Self::Space | Self::UpTo)).or(parts.next())
        {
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
            Self::UpTo => {
                let Some(length) = scope.address_or_number(first)?.checked_sub(scope.address())
                else {
                    return fault(first, "expected an address further on in this section");
                };
                let length = length.try_into().unwrap_or(usize::MAX);
                Ok(Run { pattern: pattern(second, 1)?, length, alignment: 1 })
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
                let gap = Run::aligning(scope.address(), alignment).length;
                let length = if gap > third.map_or(Ok(gap), count)? { 0 } else { gap };
                let pattern = match (second, target) {
                    (None, Some(target)) if is_in_code => spell::padding(target),
                    (None, None) if is_in_code && length > 0 => {
                        return fault(
                            first,
                            "padding needs a target: give one, or state it with `.target`",
                        );
                    }
                    _ => pattern(second, size)?,
                };
                Ok(Run { pattern, length, alignment })
            }
        }
    }
}

impl Run {
    pub fn zeros(length: usize) -> Self {
        Self { pattern: vec![0], length, alignment: 1 }
    }

    /// The zeros from `address` up to a multiple of `alignment`.
    pub fn aligning(address: u64, alignment: usize) -> Self {
        Self { alignment, ..Self::zeros(address.wrapping_neg() as usize % alignment) }
    }

    /// Zeros come first where the pattern does not divide the length.
    pub fn append(&self, code: &mut Vec<u8>) {
        let end = code.len() + self.length;
        code.resize(code.len() + self.length % self.pattern.len(), 0);
        let start = code.len();
        code.extend(self.pattern.iter().take(end - start));
        while code.len() < end {
            code.extend_from_within(start..code.len().min(start + end - code.len()));
        }
    }
}

fn integer(span: Span, size: usize, scope: &Scope) -> Result<[u8; 8], Diagnostic> {
    fitted(scope.number(span)?, size, span)
}

/// It must fit `size` bytes, signed or unsigned.
pub fn fitted(value: i64, size: usize, span: Span) -> Result<[u8; 8], Diagnostic> {
    let bits = 8 * size;
    match (-1 << (bits - 1)..1 << bits).contains(&i128::from(value)) {
        true => Ok(value.to_le_bytes()),
        false => Err(Diagnostic::error(span, format_args!("{value} does not fit {bits} bits"))),
    }
}

pub fn string(quoted: Span) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let fault = || Diagnostic::error(quoted, "expected a string with C's escapes");
    append_string(quoted, &mut bytes).ok_or_else(fault).map(|()| bytes)
}

fn append_string(quoted: Span, code: &mut Vec<u8>) -> Option<()> {
    let mut rest = quoted.split_string().filter(|(_, behind)| behind.text.is_empty())?.0.text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let in_radix = |digits: &str, radix, most| {
            let count = digits.chars().take(most).take_while(|it| it.is_digit(radix)).count();
            Some((u8::from_str_radix(&digits[..count], radix).ok()?, count))
        };
        let (byte, length) = match escape.bytes().next()? {
            b'0'..=b'7' => in_radix(escape, 8, 3)?,
            b'x' | b'X' => {
                // All its digits belong to it, and the last two count.
                let end = 1 + escape[1..].bytes().take_while(u8::is_ascii_hexdigit).count();
                (in_radix(&escape[end.max(3) - 2..], 16, 2)?.0, end)
            }
            letter => (b"\x08\x0c\n\r\t\"\\"[b"bfnrt\"\\".iter().position(|&it| it == letter)?], 1),
        };
        code.extend(plain.bytes().chain([byte]));
        rest = &escape[length..];
    }
    code.extend(rest.bytes());
    Some(())
}
