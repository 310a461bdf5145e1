//! `.if` and its kin, and which of their arms is read.

use super::statements::Statements;
use crate::Diagnostic;
use crate::source::statement::symbol_name;
use crate::source::text::Span;

/// A directive that opens, continues or closes a conditional.
#[derive(Clone, Copy)]
pub enum Conditional {
    If(Test),
    ElseIf,
    Else,
    EndIf,
}

/// What is asked of the arguments. Each flag is the answer that takes the arm.
#[derive(Clone, Copy)]
pub enum Test {
    Number(fn(i64) -> bool),
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
}

/// Those that are open in one file or body, with a `T` that tells where each starts.
pub struct Conditions<T>(Vec<Open<T>>);

struct Open<T> {
    start: T,
    arm: Arm,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Taken,
    Sought,
    /// None of the others can be taken any more.
    Past,
}

const NOT_ZERO: Test = Test::Number(|it| it != 0);

impl Conditional {
    /// `name` is in lower case, and has its dot.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::If(match name {
            ".elseif" => return Some(Self::ElseIf),
            ".else" => return Some(Self::Else),
            ".endif" => return Some(Self::EndIf),
            ".if" | ".ifne" => NOT_ZERO,
            ".ifeq" => Test::Number(|it| it == 0),
            ".ifge" => Test::Number(|it| it >= 0),
            ".ifgt" => Test::Number(|it| it > 0),
            ".ifle" => Test::Number(|it| it <= 0),
            ".iflt" => Test::Number(|it| it < 0),
            ".ifdef" => Test::Defined(true),
            ".ifndef" | ".ifnotdef" => Test::Defined(false),
            ".ifb" => Test::Blank(true),
            ".ifnb" => Test::Blank(false),
            ".ifc" => Test::SameText(true),
            ".ifnc" => Test::SameText(false),
            ".ifeqs" => Test::SameString(true),
            ".ifnes" => Test::SameString(false),
            _ => return None,
        }))
    }
}

impl Test {
    fn passes(self, arguments: Span, symbols: &impl Statements) -> Result<bool, Diagnostic> {
        let text = arguments.without_comment();
        let two = |what| Diagnostic::error(text, format_args!("expected two {what} and a comma"));
        Ok(match self {
            Self::Number(passes) => passes(symbols.number(text)?),
            Self::Defined(wanted) => symbols.is_defined(symbol_name(text)?.text) == wanted,
            Self::Blank(wanted) => text.text.is_empty() == wanted,
            Self::SameText(wanted) => {
                let after_string = text.split_string().map_or(text, |(_, behind)| behind);
                let (_, second) = after_string.split_once(',').ok_or_else(|| two("texts"))?;
                let first = text.split_at(second.start - text.start - 1).0;
                (first.trim().text == second.trim().text) == wanted
            }
            Self::SameString(wanted) => match Vec::from_iter(text.arguments())[..] {
                [a, b] if a.text.starts_with('"') && b.text.starts_with('"') => {
                    (a.text == b.text) == wanted
                }
                _ => return Err(two("strings")),
            },
        })
    }
}

impl<T> Conditions<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    #[inline]
    pub fn are_skipping(&self) -> bool {
        self.0.last().is_some_and(|open| open.arm != Arm::Taken)
    }

    pub fn unclosed(self) -> Option<T> {
        self.0.into_iter().last().map(|open| open.start)
    }

    /// After a test that fails with an error, no arm is taken.
    pub fn step(
        &mut self,
        conditional: Conditional,
        (name, arguments): (Span, Span),
        start: T,
        symbols: &impl Statements,
    ) -> Result<(), Diagnostic> {
        if let Conditional::If(_) = conditional {
            let arm = if self.are_skipping() { Arm::Past } else { Arm::Sought };
            self.0.push(Open { start, arm, has_else: false });
        }
        let open = self.0.last_mut().ok_or_else(|| Diagnostic::error(name, "this has no `.if`"))?;
        let test = match conditional {
            Conditional::EndIf => {
                self.0.pop();
                return nothing_behind(arguments);
            }
            _ if open.has_else => return Err(Diagnostic::error(name, "this follows an `.else`")),
            Conditional::If(test) => Some(test),
            Conditional::ElseIf => Some(NOT_ZERO),
            Conditional::Else => None,
        };
        open.has_else = test.is_none();
        if std::mem::replace(&mut open.arm, Arm::Past) == Arm::Sought {
            let passes = test.map_or(Ok(true), |test| test.passes(arguments, symbols))?;
            open.arm = if passes { Arm::Taken } else { Arm::Sought };
        }
        if open.has_else { nothing_behind(arguments) } else { Ok(()) }
    }
}

/// `.else if x` would be read as `.else`.
pub fn nothing_behind(arguments: Span) -> Result<(), Diagnostic> {
    match arguments.is_at_end() {
        true => Ok(()),
        false => Err(Diagnostic::error(arguments.without_comment(), "expected the line to end")),
    }
}
