//! Lines that are read for a call, and the arguments that are filled into them.

use std::cell::OnceCell;
use std::sync::Arc;

use super::arguments::{Parameter, Values};
use crate::source::limits::LINE_LENGTH;
use crate::source::statement::in_name;
use crate::source::text::{Line, Span};

/// The lines of a macro or a repetition.
pub struct Body {
    pub text: String,
    pub file: Arc<str>,
    /// The number of the line before its first.
    pub heading: usize,
}

/// What stands for each `\name` in one reading of a body.
#[derive(Clone, Copy)]
pub struct Bindings<'a> {
    pub parameters: &'a [Parameter],
    pub values: &'a Values,
    /// The index of the first parameter's value.
    pub first: usize,
    /// `\@`: how many macros were called before.
    pub calls: Option<usize>,
    /// `\+`: how often this body was read before.
    pub round: usize,
    /// Under `.altmacro` a name needs no backslash, and `&` ends it.
    pub is_alternate: bool,
}

/// A file or a body, as far as it has been read.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub rest: Span<'a>,
    pub original: Option<&'a str>,
    pub file: &'a Arc<str>,
    /// That of the last line taken.
    pub number: usize,
    pub bindings: Option<Bindings<'a>>,
    pub caller: Option<&'a Line<'a>>,
}

impl Body {
    pub fn reading<'a>(&'a self, bindings: Bindings<'a>, caller: &'a Line<'a>) -> Reading<'a> {
        Reading {
            rest: Span::new(&self.text),
            original: None,
            file: &self.file,
            number: self.heading,
            bindings: Some(bindings),
            caller: Some(caller),
        }
    }
}

impl<'a> Reading<'a> {
    /// The next line, as it is written.
    #[inline]
    pub fn next(&mut self) -> Option<Span<'a>> {
        self.number += 1;
        self.rest.take_line()
    }

    /// The line that was taken last, with the arguments in `buffer` if it has any.
    #[inline]
    pub fn fill<'l>(&self, written: Span<'l>, buffer: &'l mut String) -> Line<'l>
    where
        'a: 'l,
    {
        let text = match &self.bindings {
            Some(bindings)
                if bindings.is_alternate
                    || memchr::memchr(b'\\', written.text.as_bytes()).is_some() =>
            {
                bindings.fill(written.text, buffer);
                Span::new(buffer)
            }
            _ => written,
        };
        let &Self { original, file, number, caller, .. } = self;
        Line { text, original, file, number, caller, origin: OnceCell::new() }
    }
}

impl Bindings<'_> {
    /// It stops once the line is past the limit.
    fn fill(&self, mut rest: &str, filled: &mut String) {
        filled.clear();
        let next_word = |text: &str| match self.is_alternate {
            true => text.bytes().position(|byte| byte == b'\\' || in_name(byte)),
            false => text.bytes().position(|byte| byte == b'\\'),
        };
        while let Some(at) = next_word(rest) {
            filled.push_str(&rest[..at]);
            if filled.len() > LINE_LENGTH {
                return;
            }
            rest = &rest[at..];
            let mut digits = itoa::Buffer::new();
            let (value, length) = match (rest.as_bytes(), self.calls) {
                ([b'\\', b'@', ..], Some(calls)) => (digits.format(calls), 2),
                ([b'\\', b'+', ..], _) => (digits.format(self.round), 2),
                ([b'\\', b'(', b')', ..], _) => ("", 3),
                _ => self.word(rest),
            };
            filled.push_str(value);
            rest = &rest[length..];
        }
        filled.push_str(rest);
    }

    /// What stands for the word that `text` starts with, and for how many bytes.
    fn word<'t>(&'t self, text: &'t str) -> (&'t str, usize) {
        let start = usize::from(text.starts_with('\\'));
        let end = start + text[start..].bytes().take_while(|&byte| in_name(byte)).count();
        let index = self.parameters.iter().position(|it| it.name == text[start..end]);
        let has_joint = self.is_alternate && text[end..].starts_with('&');
        match index {
            Some(index) => (self.values.get(self.first + index), end + usize::from(has_joint)),
            None => (&text[..end], end),
        }
    }
}
