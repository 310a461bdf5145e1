//! Errors and warnings on standard error, with a caret where they concern a place in text.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::failure::Failure;
use crate::input::text::{Source, Span};

/// A remark on some bytes of a [`Source`].
#[derive(Debug)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub place: Range<usize>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Display) -> Self {
        Self { is_error: true, message: message.to_string(), place: span.range() }
    }

    pub fn warning(span: Span, message: impl Display) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    /// From the library's complaint about the text of `span`.
    pub fn within(span: Span, error: gpuisa::Error) -> Self {
        let part = error.span().unwrap_or(0..span.text.len());
        Self { place: span.start + part.start..span.start + part.end, ..Self::error(span, error) }
    }
}

/// Shows an error that has no place in text.
pub fn error(message: impl Display) {
    show(Group::with_title(Level::ERROR.primary_title(message.to_string())), "");
}

/// Shows a warning that has no place in text.
pub fn warning(message: impl Display) {
    show(Group::with_title(Level::WARNING.primary_title(message.to_string())), "");
}

/// Shows `diagnostics` in the order of the text, and fails if any is an error.
pub fn report(source: &Source, mut diagnostics: Vec<Diagnostic>) -> Result<(), Failure> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.start);
    let mut pending = diagnostics.iter().peekable();
    let mut lines = source.whole().lines().zip(1..);
    while let Some((line, number)) = pending.peek().and_then(|_| lines.next()) {
        let column = |at: usize| line.text.floor_char_boundary(at.saturating_sub(line.start));
        while let Some(next) = pending.next_if(|next| next.place.start <= line.range().end) {
            let level = if next.is_error { Level::ERROR } else { Level::WARNING };
            let caret =
                AnnotationKind::Primary.span(column(next.place.start)..column(next.place.end));
            let snippet = Snippet::source(line.text).path(&source.name).line_start(number);
            show(level.primary_title(&next.message).element(snippet.annotation(caret)), "\n");
        }
    }
    match diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
        true => Err(Failure::Reported),
        false => Ok(()),
    }
}

fn show(group: Group, gap: &str) {
    let text = Renderer::styled().render(&[group]);
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}{gap}");
}
