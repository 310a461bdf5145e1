//! From a file's bytes to its text.

use std::borrow::Cow;

use super::pasted;
use super::span::{Span, blanked};
use crate::{Diagnostic, Error, Position, Result};

/// A file, as text.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// What messages call it.
    pub name: String,
    text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// Reads UTF-8, or whatever a byte-order mark names, without what pasting has added.
    pub fn new(name: &str, bytes: &'a [u8]) -> Self {
        let mut source = Self::of_separate_lines(name, bytes);
        let margins = pasted::margins(source.whole());
        if !margins.is_empty() {
            source.text = blanked(&source.text, margins).into();
        }
        source
    }

    /// For lines that each get an answer, and so keep their margins.
    #[doc(hidden)]
    pub fn of_separate_lines(name: &str, bytes: &'a [u8]) -> Self {
        let mut text = encoding_rs::UTF_8.decode(bytes).0;
        if memchr::memmem::find(text.as_bytes(), b"\x1b[").is_some() {
            text = anstream::adapter::strip_str(&text).to_string().into();
        }
        if !text.is_ascii() {
            text = pasted::with_plain_punctuation(&text).into();
        }
        Self { name: name.into(), text }
    }

    /// All of the text.
    #[doc(hidden)]
    pub fn whole(&self) -> Span<'_> {
        Span { text: &self.text, start: 0 }
    }

    /// Gives `diagnostics` back if they are all warnings, and otherwise the first error with its line.
    pub(crate) fn judge(&self, diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
        match self.first_error(&diagnostics) {
            Some(error) => Err(error.with_diagnostics(diagnostics)),
            None => Ok(diagnostics),
        }
    }

    pub(crate) fn first_error(&self, diagnostics: &[Diagnostic]) -> Option<Error> {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error);
        let first = errors.min_by_key(|error| error.place.start)?;
        let (file, line, column) = self.position(first);
        let text = match &first.within {
            Some((origin, bytes)) => origin.text.get(bytes.clone()),
            None => self.text.get(first.place.clone()),
        };
        let (file, text) = (file.into(), text.unwrap_or_default().into());
        Some(Error::in_text(Position { file, line, column, text }, &first.message))
    }

    /// The file, the line and the column at which `diagnostic` starts, counted from 1. In a macro's line, the
    /// column counts the arguments as they were filled in.
    pub fn position<'d>(&'d self, diagnostic: &'d Diagnostic) -> (&'d str, usize, usize) {
        let column = |line: &str, at| line[..line.floor_char_boundary(at)].chars().count() + 1;
        if let Some((origin, bytes)) = &diagnostic.within {
            return (&origin.file, origin.number, column(&origin.text, bytes.start));
        }
        let start = diagnostic.place.start;
        let last = self.whole().lines().zip(1..).take_while(|(line, _)| line.start <= start).last();
        last.map_or((&self.name, 1, 1), |(line, number)| {
            (&self.name, number, column(line.text, start - line.start))
        })
    }
}

/// Whether a file reads as text. Machine code has zeros and other control characters all over.
pub fn is_text(bytes: &[u8]) -> bool {
    const ESCAPE: char = '\x1b';
    const END_OF_FILE: char = '\x1a';
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1 << 16)]).0;
    let is_binary = |it: char| {
        it.is_ascii_control() && !it.is_whitespace() && !matches!(it, ESCAPE | END_OF_FILE)
    };
    !start.contains(is_binary)
        && start.matches(char::REPLACEMENT_CHARACTER).count() <= start.len() / 16
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(text: &'a str) -> Self {
        Self::new("<text>", text.as_bytes())
    }
}
