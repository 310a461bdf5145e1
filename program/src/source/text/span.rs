//! Pieces of text that remember where they came from.

use std::ops::Range;

use gpuisa::text::Warning;

use crate::Diagnostic;

/// A piece of a [`Source`](super::Source). Its methods mirror those of `str`.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// The piece itself.
    pub text: &'a str,
    /// In bytes from the start of the source.
    pub start: usize,
}

impl<'a> Span<'a> {
    /// For text that is not from a source.
    pub fn new(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    /// Its bytes in the source.
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The span of `part`, which is a slice of this span's text.
    pub fn part(self, part: &'a str) -> Self {
        Self { text: part, start: self.start + (part.as_ptr().addr() - self.text.as_ptr().addr()) }
    }

    /// What comes before the byte `at`, and the rest.
    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (front, back) = self.text.split_at(at);
        (self.part(front), self.part(back))
    }

    /// What comes before the first `separator`, and what behind it.
    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text.split_once(separator).map(|(front, back)| (self.part(front), self.part(back)))
    }

    /// Splits behind the ASCII characters at its start that are `in_front`.
    pub fn split_while(self, in_front: impl Fn(&u8) -> bool) -> (Self, Self) {
        self.split_at(self.text.bytes().take_while(in_front).count())
    }

    /// What follows `prefix`, if it starts with that.
    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    /// As [`strip_prefix`](Self::strip_prefix), in either letter case.
    #[inline]
    pub fn strip_keyword(self, keyword: &str) -> Option<Self> {
        let (front, rest) = self.text.split_at_checked(keyword.len())?;
        front.eq_ignore_ascii_case(keyword).then(|| self.part(rest))
    }

    /// Without the blanks at its start.
    #[inline]
    pub fn trim_start(self) -> Self {
        self.part(self.text.trim_ascii_start())
    }

    /// Listings pad their text with many spaces, which go eight at a time.
    #[inline]
    pub fn trim_end(self) -> Self {
        let padding = self.text.as_bytes().as_rchunks::<8>().1.iter().rev();
        let length = self.text.len() - 8 * padding.take_while(|&it| *it == [b' '; 8]).count();
        self.part(self.text[..length].trim_ascii_end())
    }

    /// Without the blanks at either end.
    pub fn trim(self) -> Self {
        self.trim_start().trim_end()
    }

    /// What is between its double quotes, or all of it.
    pub fn unquoted(self) -> Self {
        let inside = self.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        self.part(inside.unwrap_or(self.text))
    }

    /// Whether it is empty or a comment.
    pub fn is_at_end(self) -> bool {
        matches!(self.text.as_bytes(), [] | [b';' | b'#', ..] | [b'/', b'/', ..])
    }

    /// What comes before any comment, without the blanks at its end.
    pub fn without_comment(self) -> Self {
        self.split_comment().0
    }

    /// The same, and the comment.
    #[inline]
    pub fn split_comment(self) -> (Self, Self) {
        let (bytes, mut at) = (self.text.as_bytes(), 0);
        let mut is_quoted = false;
        while let Some(more) = memchr::memchr3(b';', b'/', b'#', &bytes[at..]) {
            is_quoted ^= has_odd_quotes(&bytes[at..at + more], b'"');
            let (code, comment) = self.split_at(at + more);
            if comment.is_at_end() && !is_quoted && !is_character(bytes, at + more) {
                return (code.trim_end(), comment);
            }
            at += more + 1;
        }
        (self.trim_end(), self.split_at(bytes.len()).1)
    }

    /// Its parts between the commas that no bracket or string encloses, without blanks around them.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        let (mut depth, mut is_quoted, mut is_escaped, mut end) = (0i32, false, false, 0);
        let separates = move |letter: char| {
            end += letter.len_utf8();
            match letter {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '"' | ',' | '(' | ')'
                    if !is_quoted && is_character(self.text.as_bytes(), end - 1) =>
                {
                    return false;
                }
                '"' => is_quoted = !is_quoted,
                '(' | '[' | '{' if !is_quoted => depth += 1,
                ')' | ']' | '}' if !is_quoted => depth -= 1,
                _ => {}
            }
            letter == ',' && depth == 0 && !is_quoted
        };
        self.text.split(separates).map(move |part| self.part(part).trim())
    }

    /// What stands between the double quotes that it starts with, and what follows them.
    pub fn split_string(self) -> Option<(Self, Self)> {
        let (inside, mut is_escaped) = (self.strip_prefix("\"")?, false);
        let length = inside.text.bytes().position(|byte| {
            let was_escaped = is_escaped;
            is_escaped = !is_escaped && byte == b'\\';
            byte == b'"' && !was_escaped
        })?;
        Some((inside.split_at(length).0, inside.split_at(length + 1).1))
    }

    /// Its lines, which end in LF, CRLF or, as llvm-mc has it, a lone CR.
    pub fn lines(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || self.take_line())
    }

    /// Takes the first of those off it.
    #[inline]
    pub(crate) fn take_line(&mut self) -> Option<Self> {
        let bytes = Some(self.text.as_bytes()).filter(|bytes| !bytes.is_empty())?;
        let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        let (line, rest) = self.split_at(end);
        let ending = if rest.text.starts_with("\r\n") { 2 } else { rest.text.len().min(1) };
        *self = rest.split_at(ending).1;
        Some(line)
    }
}

#[doc(hidden)]
impl Diagnostic {
    /// An error in the text of `span`.
    pub fn error(span: Span, message: impl std::fmt::Display) -> Self {
        Self::at(span.range(), message)
    }

    /// A warning about the text of `span`.
    pub fn warning(span: Span, message: impl std::fmt::Display) -> Self {
        Self::error(span, message).into_warning()
    }

    /// From the parser's warning about the text of `span`.
    pub fn of_warning(span: Span, warning: Warning) -> Self {
        Self { kind: Some(warning), ..Self::warning(span, warning.message()) }
    }

    /// From the core's complaint about the text of `span`.
    pub fn within(span: Span, error: gpuisa::Error) -> Self {
        let part = error.span().unwrap_or(0..span.text.len());
        Self { place: span.start + part.start..span.start + part.end, ..Self::error(span, error) }
    }
}

/// Whether `text` goes into a string or out of one. A quote behind a backslash does not count.
#[inline]
pub fn has_odd_quotes(text: &[u8], quote: u8) -> bool {
    let counts =
        |&at: &usize| text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    memchr::memchr_iter(quote, text).filter(counts).count() % 2 == 1
}

/// `text` with a space for each byte of `parts`, so that all else keeps its line and offset.
pub fn blanked(text: &str, parts: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = Vec::from(text);
    parts.into_iter().for_each(|part| bytes[part].fill(b' '));
    String::from_utf8(bytes).expect("a span holds whole characters")
}

/// Whether the byte at `at` stands between single quotes, as in `';'`, and not between two such.
fn is_character(text: &[u8], at: usize) -> bool {
    let opens = matches!(text[..at], [.., b' ' | b'\t' | b',' | b'(' | b'=', b'\''] | [b'\'']);
    let closes_one = matches!(text[..at], [.., b'\'', _, b'\'']);
    opens && !closes_one && text.get(at + 1) == Some(&b'\'')
}
