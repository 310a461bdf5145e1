//! What the macros need of the step behind them.

use crate::Diagnostic;
use crate::source::text::{Line, Span};

pub trait Statements {
    /// Takes `text`, which is the rest of `line`. Behind a label, it gives back what follows.
    fn take<'t>(&mut self, line: &Line, text: Span<'t>) -> Result<Option<Span<'t>>, Diagnostic>;

    fn report(&mut self, error: Diagnostic);

    /// Reports an error behind which nothing is read.
    fn give_up(&mut self, error: Diagnostic);

    /// Whether it wants no more lines.
    fn is_over(&self) -> bool;

    /// How many symbols, sections and unfinished statements it keeps in memory.
    fn kept(&self) -> usize;

    fn is_defined(&self, name: &str) -> bool;

    /// The value of the expression that `text` starts with, and the rest.
    fn leading_number<'t>(&self, text: Span<'t>) -> Result<(i64, Span<'t>), Diagnostic>;

    /// The value of the expression that fills `text`.
    fn number(&self, text: Span) -> Result<i64, Diagnostic>;
}
