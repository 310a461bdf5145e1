//! A line on its way to the assembler, and the calls that led to it.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::span::Span;
use crate::{Diagnostic, Origin};

pub struct Line<'a> {
    /// With its arguments filled in, and without block comments.
    pub text: Span<'a>,
    /// The whole file with its block comments, unless the line is from a macro's body.
    pub original: Option<&'a str>,
    pub file: &'a Arc<str>,
    pub number: usize,
    /// The macro call, repetition or `.include` that it is read for.
    pub caller: Option<&'a Line<'a>>,
    pub origin: OnceCell<Arc<Origin>>,
}

/// Some text of a line that has gone by.
pub struct Kept {
    text: Box<str>,
    start: usize,
    nesting: Option<Box<Nesting>>,
}

struct Nesting {
    origin: Arc<Origin>,
    line_start: usize,
    outermost: Range<usize>,
}

impl Line<'_> {
    /// The bytes of the source that stand for `part`: its own, or those of the outermost call.
    #[inline]
    pub fn place(&self, part: Span) -> Range<usize> {
        self.caller.map_or(part.range(), Line::outermost)
    }

    /// Gives a remark on some of its text the calls that led there.
    pub fn locate(&self, remark: Diagnostic) -> Diagnostic {
        locate(self.nesting().as_deref(), remark)
    }

    pub fn keep(&self, part: Span) -> Kept {
        Kept { text: part.text.into(), start: part.start, nesting: self.nesting() }
    }

    fn outermost(&self) -> Range<usize> {
        self.caller.map_or_else(|| self.text.trim().range(), Line::outermost)
    }

    fn nesting(&self) -> Option<Box<Nesting>> {
        let outermost = self.caller?.outermost();
        Some(Box::new(Nesting { origin: self.origin(), line_start: self.text.start, outermost }))
    }

    fn origin(&self) -> Arc<Origin> {
        let origin = || Origin {
            file: self.file.clone(),
            number: self.number,
            text: self.text.text.into(),
            caller: self.caller.map(Line::origin),
        };
        self.origin.get_or_init(|| origin().into()).clone()
    }
}

impl Kept {
    pub fn span(&self) -> Span<'_> {
        Span { text: &self.text, start: self.start }
    }

    /// As [`Line::place`].
    pub fn place(&self) -> Range<usize> {
        self.nesting.as_ref().map_or(self.span().range(), |it| it.outermost.clone())
    }

    /// As [`Line::locate`].
    pub fn locate(&self, remark: Diagnostic) -> Diagnostic {
        locate(self.nesting.as_deref(), remark)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.locate(Diagnostic::error(self.span(), message))
    }
}

fn locate(nesting: Option<&Nesting>, remark: Diagnostic) -> Diagnostic {
    let Some(Nesting { origin, line_start, outermost }) = nesting else { return remark };
    let column = |at: usize| origin.text.floor_char_boundary(at.saturating_sub(*line_start));
    let columns = column(remark.place.start)..column(remark.place.end);
    Diagnostic { place: outermost.clone(), within: Some((origin.clone(), columns)), ..remark }
}
