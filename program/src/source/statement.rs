//! Tells what a line holds, from its first word.

use std::borrow::Cow;

use crate::Diagnostic;
use crate::source::text::Span;

/// What a line holds.
pub enum Statement<'a> {
    /// `name:`, `"name":` or `1:`
    Label {
        /// Without quotes.
        name: Span<'a>,
        /// The rest of the line.
        rest: Span<'a>,
    },
    /// `name = value`
    Assignment {
        /// The symbol.
        name: Span<'a>,
        /// The rest of the line.
        value: Span<'a>,
    },
    /// `.name arguments`
    Directive {
        /// With its dot.
        name: Span<'a>,
        /// The rest of the line.
        arguments: Span<'a>,
    },
    /// Anything else.
    Instruction(Span<'a>),
}

impl<'a> Statement<'a> {
    /// `None` for a line with only blanks and comments.
    #[inline]
    pub fn read(line: Span<'a>) -> Option<Self> {
        let line = Some(line.trim_start()).filter(|line| !line.is_at_end())?;
        let (name, rest) = split_name(line);
        Some(match rest.text.as_bytes() {
            _ if name.text.is_empty() => Self::odd_label(line).unwrap_or(Self::Instruction(line)),
            [b':', ..] if !rest.text.starts_with("::") => {
                Self::Label { name, rest: rest.split_at(1).1 }
            }
            [b'=', ..] => Self::Assignment { name, value: rest.split_at(1).1 },
            _ if name.text.starts_with('.') => Self::Directive { name, arguments: rest },
            _ => Self::Instruction(line),
        })
    }

    fn odd_label(line: Span<'a>) -> Option<Self> {
        let (name, rest) = match line.strip_prefix("\"") {
            Some(quoted) => quoted.split_once('"')?,
            None => line.split_at(line.text.bytes().take_while(u8::is_ascii_digit).count()),
        };
        Some(Self::Label { name, rest: rest.strip_prefix(":").filter(|_| !name.text.is_empty())? })
    }
}

/// The name that `span` starts with, which may be empty, and what follows the blanks behind it.
#[inline]
pub fn split_name(span: Span<'_>) -> (Span<'_>, Span<'_>) {
    let (name, rest) = span.split_at(name_length(span.text));
    (name, rest.trim_start())
}

/// The name that fills `span`, without any quotes.
pub fn symbol_name(span: Span<'_>) -> Result<Span<'_>, Diagnostic> {
    match span.split_string() {
        Some((name, behind)) if behind.text.is_empty() && !name.text.is_empty() => Ok(name),
        _ if is_name(span.text) => Ok(span),
        _ => Err(Diagnostic::error(span, "expected a symbol's name")),
    }
}

#[inline]
pub fn lowered(word: &str) -> Cow<'_, str> {
    match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => word.to_ascii_lowercase().into(),
        false => word.into(),
    }
}

/// Whether `text` can name a label without quotes.
pub fn is_name(text: &str) -> bool {
    !matches!(text, "" | ".") && name_length(text) == text.len()
}

/// Whether a symbol of this name is only for its own text, as `.Lloop` and `1` are.
#[inline]
pub fn is_temporary(name: &str) -> bool {
    matches!(name.as_bytes(), [b'.', b'L', ..] | [b'0'..=b'9', ..])
}

/// Whether `text` is a numeric label's name.
pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline]
pub fn in_name(byte: u8) -> bool {
    // A table, because this runs over the mnemonic of every line.
    const IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
            byte += 1;
        }
        table
    };
    IN_NAME[usize::from(byte)]
}

#[inline]
fn name_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'0'..=b'9', ..] => 0,
        bytes => bytes.iter().position(|&byte| !in_name(byte)).unwrap_or(bytes.len()),
    }
}
