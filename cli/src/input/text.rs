//! Text, and pieces of it that remember where they came from.

use std::borrow::Cow;
use std::ops::Range;

use super::File;

/// A file, as text.
pub struct Source<'a> {
    pub name: String,
    text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// Reads UTF-8, or whatever a byte-order mark names.
    pub fn new(file: &'a File) -> Self {
        Self { name: file.name.clone(), text: encoding_rs::UTF_8.decode(&file.bytes).0 }
    }

    pub fn whole(&self) -> Span<'_> {
        Span { text: &self.text, start: 0 }
    }
}

/// A piece of a [`Source`]. Its methods mirror those of `str`.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a str,
    /// In bytes from the start of the source.
    pub start: usize,
}

impl<'a> Span<'a> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The span of `part`, which is a slice of this span's text.
    pub fn part(self, part: &'a str) -> Self {
        Self { text: part, start: self.start + (part.as_ptr().addr() - self.text.as_ptr().addr()) }
    }

    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (front, back) = self.text.split_at(at);
        (self.part(front), self.part(back))
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text.split_once(separator).map(|(front, back)| (self.part(front), self.part(back)))
    }

    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    #[inline]
    pub fn trim_start(self) -> Self {
        let rest = self.text.trim_ascii_start();
        let is_plain = rest.as_bytes().first().is_none_or(u8::is_ascii_graphic);
        self.part(if is_plain { rest } else { rest.trim_start() })
    }

    /// Whether it is empty or a comment.
    pub fn is_at_end(self) -> bool {
        matches!(self.text.as_bytes(), [] | [b';' | b'#', ..] | [b'/', b'/', ..])
    }

    /// What comes before any comment, without the blanks at its end.
    pub fn without_comment(self) -> Self {
        let mut starts = self.text.match_indices([';', '#', '/']).map(|(at, _)| self.split_at(at));
        let code = starts.find(|(_, rest)| rest.is_at_end()).map_or(self, |(code, _)| code);
        self.part(code.text.trim_end())
    }

    /// Its lines, which end in LF, CRLF or, as llvm-mc has it, a lone CR.
    pub fn lines(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let bytes = Some(self.text.as_bytes()).filter(|bytes| !bytes.is_empty())?;
            let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
            let (line, rest) = self.split_at(end);
            let ending = if rest.text.starts_with("\r\n") { 2 } else { rest.text.len().min(1) };
            self = rest.split_at(ending).1;
            Some(line)
        })
    }
}
