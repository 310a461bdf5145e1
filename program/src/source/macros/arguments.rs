//! A macro's parameters, and the arguments of a call, cut as llvm-mc cuts them.

use std::ops::Range;

use super::statements::Statements;
use crate::Diagnostic;
use crate::source::limits::PARAMETERS;
use crate::source::statement::{in_name, split_name};
use crate::source::text::Span;

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    default: String,
    is_required: bool,
    /// It takes the rest of the line.
    is_vararg: bool,
}

/// One text for each parameter, or for each round of an `.irp`.
#[derive(Default)]
pub struct Values {
    text: String,
    ranges: Vec<Option<Range<usize>>>,
}

impl Parameter {
    pub fn named(name: Span) -> Result<Self, Diagnostic> {
        match name.text {
            "" => Err(Diagnostic::error(name, "expected a parameter's name")),
            name => Ok(Self { name: name.into(), ..Self::default() }),
        }
    }

    /// From `a, b:req c=1, d:vararg`.
    pub fn list(mut text: Span) -> Result<Vec<Self>, Diagnostic> {
        let mut all = Vec::<Self>::new();
        while !text.text.is_empty() {
            let (name, mut rest) = split_name(text);
            let (mut parameter, fault) = (Self::named(name)?, |why| Diagnostic::error(name, why));
            if all.iter().any(|earlier| earlier.name == name.text) {
                return Err(fault("the macro has this parameter already".into()));
            } else if all.last().is_some_and(|last| last.is_vararg) {
                return Err(fault("no parameter can follow one with `:vararg`".into()));
            } else if all.len() == PARAMETERS {
                return Err(fault(format!("this is past the limit of {PARAMETERS} parameters")));
            }
            if let Some(behind) = rest.strip_prefix(":") {
                let qualifier;
                (qualifier, rest) = split_name(behind.trim_start());
                match &*qualifier.text.to_ascii_lowercase() {
                    "req" => parameter.is_required = true,
                    "vararg" => parameter.is_vararg = true,
                    _ => return Err(Diagnostic::error(qualifier, "expected req or vararg")),
                }
            }
            if let Some(behind) = rest.strip_prefix("=") {
                rest = plain(behind.trim_start(), &mut parameter.default)?;
            }
            all.push(parameter);
            text = behind_comma(rest);
        }
        Ok(all)
    }
}

impl Values {
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        self.ranges[index].clone().map_or("", |range| &self.text[range])
    }

    /// One for each character.
    pub fn letters(text: &str) -> Self {
        let ranges = text.char_indices().map(|(at, letter)| Some(at..at + letter.len_utf8()));
        Self { text: text.into(), ranges: ranges.collect() }
    }

    /// All that `text` has. `.altmacro` works `%x` out with `alternate`.
    pub fn list(mut text: Span, alternate: Option<&impl Statements>) -> Result<Self, Diagnostic> {
        let mut values = Self::default();
        while !text.text.is_empty() {
            let range = values.take(&mut text, alternate)?;
            values.ranges.push(range);
        }
        Ok(values)
    }

    /// Those of a call of the macro `name`, by position, by keyword or by default.
    pub fn bind(
        name: Span,
        parameters: &[Parameter],
        mut text: Span,
        alternate: Option<&impl Statements>,
    ) -> Result<Self, Diagnostic> {
        let ranges = vec![None; parameters.len()];
        let mut values = Self { text: String::with_capacity(text.text.len()), ranges };
        let mut position = Some(0);
        while !text.text.is_empty() {
            let index = match (keyword(text), position) {
                (Some((keyword, rest)), _) => {
                    (text, position) = (rest, None);
                    let unknown = || Diagnostic::error(keyword, "the macro has no such parameter");
                    parameters.iter().position(|it| it.name == keyword.text).ok_or_else(unknown)?
                }
                (None, Some(index)) if index < parameters.len() => {
                    position = Some(index + 1);
                    index
                }
                (None, Some(count)) => {
                    let message = format!("this is too many: `{}` takes {count}", name.text);
                    return Err(Diagnostic::error(text, message));
                }
                (None, None) => {
                    let message = "an argument without a keyword cannot follow one that has one";
                    return Err(Diagnostic::error(text, message));
                }
            };
            if parameters[index].is_vararg {
                values.ranges[index] = values.push(text.text);
                break;
            }
            let given = values.take(&mut text, alternate)?;
            values.ranges[index] = given.or(values.ranges[index].take());
        }
        for (index, parameter) in parameters.iter().enumerate() {
            if values.ranges[index].is_none() && parameter.is_required {
                let message = format_args!("this call lacks a value for `{}`", parameter.name);
                return Err(Diagnostic::error(name, message));
            } else if values.ranges[index].is_none() {
                values.ranges[index] = values.push(&parameter.default);
            }
        }
        Ok(values)
    }

    fn push(&mut self, value: &str) -> Option<Range<usize>> {
        self.text += value;
        (!value.is_empty()).then(|| self.text.len() - value.len()..self.text.len())
    }

    /// Takes one argument and its comma. `None` if nothing stands there.
    fn take(
        &mut self,
        text: &mut Span,
        alternate: Option<&impl Statements>,
    ) -> Result<Option<Range<usize>>, Diagnostic> {
        let start = self.text.len();
        let rest = match alternate {
            Some(symbols) if let Some(expression) = text.strip_prefix("%") => {
                let (number, rest) = symbols.leading_number(expression)?;
                self.text += itoa::Buffer::new().format(number);
                rest
            }
            Some(_) if let Some((value, rest)) = in_angle_brackets(*text) => {
                self.text += &value;
                rest
            }
            _ => plain(*text, &mut self.text)?,
        };
        let is_given = rest.start != text.start;
        *text = behind_comma(rest);
        Ok(is_given.then_some(start..self.text.len()))
    }
}

pub fn behind_comma(text: Span<'_>) -> Span<'_> {
    let text = text.trim_start();
    text.strip_prefix(",").map_or(text, Span::trim_start)
}

/// The name and the rest of `name = value`.
fn keyword(text: Span<'_>) -> Option<(Span<'_>, Span<'_>)> {
    let (name, rest) = split_name(text);
    let value = rest.strip_prefix("=").filter(|it| !it.text.starts_with('='))?;
    (!name.text.is_empty()).then(|| (name, value.trim_start()))
}

/// `<a, !>b>` is `a, >b`.
fn in_angle_brackets(text: Span<'_>) -> Option<(String, Span<'_>)> {
    let (mut letters, mut value) = (text.strip_prefix("<")?.text.chars(), String::new());
    loop {
        match letters.next()? {
            '>' => return Some((value, text.part(letters.as_str()))),
            '!' => value.push(letters.next()?),
            letter => value.push(letter),
        }
    }
}

/// Appends the argument that `text` starts with to `value`, and gives the rest. Outside parentheses a
/// comma ends it, and so does a blank that no operator stands beside. A string loses its quotes.
fn plain<'a>(text: Span<'a>, value: &mut String) -> Result<Span<'a>, Diagnostic> {
    let starts_with_operator = |text: Span| match text.text.as_bytes() {
        [b'.', next, ..] => !in_name(*next),
        [first, ..] => b"+-~/*.=|^&!<>".contains(first),
        [] => false,
    };
    let (mut rest, mut depth) = (text, 0usize);
    loop {
        let length = match rest.text.as_bytes() {
            [] if depth > 0 => return Err(Diagnostic::error(text, "a parenthesis is not closed")),
            [] => return Ok(rest),
            [first, ..] if in_name(*first) && *first != b'.' => {
                rest.text.bytes().take_while(|&byte| in_name(byte)).count()
            }
            [b',', ..] if depth == 0 => return Ok(rest),
            [first, ..] if depth == 0 && first.is_ascii_whitespace() => {
                rest = rest.trim_start();
                if !starts_with_operator(rest) {
                    return Ok(rest);
                }
                continue;
            }
            _ if depth == 0 && starts_with_operator(rest) => {
                value.push_str(&rest.text[..1]);
                rest = rest.split_at(1).1.trim_start();
                continue;
            }
            [b'"', ..] => {
                let unclosed = || Diagnostic::error(rest, "the quote is not closed");
                let (inside, behind) = rest.split_string().ok_or_else(unclosed)?;
                value.push_str(inside.text);
                rest = behind;
                continue;
            }
            [b'\'', b'\\', _, b'\'', ..] => 4,
            [b'\'', _, b'\'', ..] => 3,
            [first, ..] => {
                depth =
                    (depth + usize::from(*first == b'(')).saturating_sub((*first == b')').into());
                rest.text.ceil_char_boundary(1)
            }
        };
        value.push_str(&rest.text[..length]);
        rest = rest.split_at(length).1;
    }
}
