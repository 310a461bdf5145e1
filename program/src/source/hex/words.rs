//! The numbers of a text, as they are written.

use crate::source::text::Span;

/// What each number in the text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// One or more bytes, in memory order.
    Bytes,
    /// A word of 32 or 64 bits, which memory holds with its low byte first.
    Words,
}

impl Unit {
    /// The advice to try the other one.
    pub fn other(self) -> &'static str {
        match self {
            Self::Bytes => "if the numbers are words, give --words",
            Self::Words => "if the numbers are bytes in memory order, give --hex",
        }
    }
}

pub fn numbers(text: Span<'_>) -> impl Iterator<Item = Span<'_>> + Clone {
    let separates = |letter: char| letter.is_ascii_whitespace() || ",:[]{}".contains(letter);
    text.text.split(separates).filter(|it| !it.is_empty()).map(move |it| text.part(it))
}

pub fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn without_0x(number: &str) -> Option<&str> {
    number.strip_prefix("0x").or(number.strip_prefix("0X"))
}
