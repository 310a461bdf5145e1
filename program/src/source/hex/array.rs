//! What an array in C, Rust or Python has beside its numbers: a declaration, and comments.

use std::ops::Range;

use super::words::numbers;
use crate::Diagnostic;
use crate::source::text::Span;

/// The size of an element, by a word of its type. The first that a declaration has decides.
const TYPES: [(usize, &[&str]); 4] = [
    (1, &["char", "uint8_t", "int8_t", "u8", "i8", "byte", "bytes", "bytearray"]),
    (2, &["short", "uint16_t", "int16_t", "u16", "i16"]),
    (8, &["long", "uint64_t", "int64_t", "u64", "i64"]),
    (4, &["int", "unsigned", "uint32_t", "int32_t", "u32", "i32"]),
];
/// `pc = 0x1000` before a line's code is its address.
const ADDRESS_NAMES: [&str; 4] = ["pc", "addr", "address", "offset"];

#[derive(Default)]
pub struct Syntax {
    /// All that is not numbers and their separators.
    pub parts: Vec<Range<usize>>,
    pub element_size: Option<usize>,
    /// Whether this is a program's text, where a number without a prefix is decimal.
    pub is_source: bool,
}

impl Syntax {
    pub fn of(text: Span, faults: &mut Vec<Diagnostic>) -> Self {
        let mut syntax = Self::default();
        // Such as the length that `xxd -i` declares, which is no code if there is an array.
        let mut scalars = Vec::new();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let (whole, line) = (line, syntax.without_comment(line));
            let behind = whole.split_at(line.range().end - whole.start).1.strip_prefix(";");
            let is_array =
                |it: &Span| line.text.ends_with(['}', ']']) && it.text.contains(['{', '[']);
            let second = behind.map(|it| it.split_comment().0).filter(is_array);
            faults.extend(
                second.map(|it| Diagnostic::error(it, "give each array a line of its own")),
            );
            let outcome = match line.split_once('=').filter(|(_, it)| !it.text.starts_with('>')) {
                None => syntax.elements(line),
                Some((name, value)) => {
                    syntax.parts.push(name.start..value.start);
                    // The array may open on the next line.
                    let next = value.trim().text.is_empty().then(|| lines.next()).flatten();
                    let value = next.map_or(value, |next| syntax.without_comment(next));
                    syntax.assignment(name, value, &mut scalars)
                }
            };
            faults.extend(outcome.err());
        }
        if !syntax.is_source {
            faults.extend(scalars.into_iter().map(ambiguous));
        }
        syntax
    }

    /// A `;` starts a comment, but for the one in Rust's `[u8; 4]`.
    fn without_comment<'a>(&mut self, line: Span<'a>) -> Span<'a> {
        let mut comment = line.split_comment().1;
        while comment.text.starts_with(';')
            && let Some((length, rest)) = comment.split_once(']')
            && line.text[..comment.start - line.start].contains('[')
            && !length.text.contains('[')
        {
            comment = rest.split_comment().1;
        }
        self.parts.push(comment.range());
        line.split_at(comment.start - line.start).0
    }

    fn assignment<'a>(
        &mut self,
        name: Span,
        value: Span<'a>,
        scalars: &mut Vec<Span<'a>>,
    ) -> Result<(), Diagnostic> {
        let (value, is_name) =
            (value.trim(), |it: &&str| name.trim().text.eq_ignore_ascii_case(it));
        let opening = value.text.find(['{', '[']).map(|at| value.split_at(at));
        if let Some((opening, list)) = opening.filter(|_| !name.trim().text.starts_with('[')) {
            self.is_source = true;
            self.declare(name.text, opening.text);
            return self.elements(value).map(|()| self.parts.push(value.start..list.start));
        }
        match (numbers(value).next(), numbers(value).nth(1)) {
            (Some(address), Some(_)) if ADDRESS_NAMES.iter().any(is_name) => {
                self.parts.push(address.range());
            }
            (Some(scalar), None) if name.trim().text.contains(' ') && !name.text.contains('[') => {
                scalars.push(scalar);
                self.parts.push(scalar.range());
            }
            _ => return Err(ambiguous(value)),
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, opening: &str) {
        let text = format!("{name} {opening}");
        let words = Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let found = TYPES.iter().find(|(_, names)| names.iter().any(|it| words.contains(it)));
        // A `long` has 32 bits on Windows.
        let is_sure = words.iter().filter(|&&word| word == "long").count() != 1;
        self.element_size = self.element_size.or(found.filter(|_| is_sure).map(|it| it.0));
    }

    /// Takes what may stand before an array's first number and behind its last.
    fn elements(&mut self, list: Span) -> Result<(), Diagnostic> {
        let list = list.trim();
        if let Some((_, count)) = list.split_once(';') {
            return Err(Diagnostic::error(count.trim(), "write out each element of this array"));
        }
        let openings = ["&[", "vec![", "bytes([", "bytearray(["];
        let opening = openings.into_iter().find(|it| list.text.starts_with(it));
        self.is_source |= opening.is_some() || list.text.contains('{');
        self.parts.extend(opening.map(|it| list.start..list.start + it.len() - "[".len()));
        if list.text.ends_with("])") {
            self.parts.push(list.range().end - ")".len()..list.range().end);
        }
        Ok(())
    }
}

fn ambiguous(value: Span) -> Diagnostic {
    let message = "this may or may not be code: take off the name and the `=`, or the whole line";
    Diagnostic::error(value, message)
}
