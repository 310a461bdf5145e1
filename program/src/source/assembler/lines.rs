//! Takes each line that the macros hand on, and answers what they ask.

use super::{Assembler, Halt, Skipping};
use crate::Diagnostic;
use crate::model::unit::System;
use crate::source::header::{Header, is_fatbin_property, is_for_preprocessor};
use crate::source::macros::Statements;
use crate::source::patterns::Patterns;
use crate::source::predefined::Predefined;
use crate::source::recent::RecentLines;
use crate::source::scope::{Scope, as_number};
use crate::source::statement::Statement;
use crate::source::symbols::{Here, Step};
use crate::source::text::{Line, Span};

/// From this step on, so many lines and patterns are remembered.
const LONG_TEXT: Step = 500;
const MANY_ENTRIES: usize = 4096;

impl Statements for Assembler<'_> {
    #[inline]
    fn take<'t>(&mut self, line: &Line, text: Span<'t>) -> Result<Option<Span<'t>>, Diagnostic> {
        self.step += 1;
        if self.step == LONG_TEXT {
            (self.recent, self.patterns) =
                (RecentLines::new(MANY_ENTRIES), Patterns::new(MANY_ENTRIES));
        }
        let was_in_block = self.block.is_some();
        let rest = self.statement(line, text)?;
        if self.setting.transcribes {
            let is_blank =
                || line.original.is_none_or(|it| it[line.text.range()].trim().is_empty());
            let text = rest.map_or(text, |rest| text.split_at(rest.start - text.start).0);
            if !text.is_at_end() || line.text.trim().text.is_empty() && is_blank() {
                let whole = if was_in_block { line.text } else { text };
                self.transcript.push((self.step, whole.without_comment().text.into()));
            }
        }
        Ok(rest)
    }

    fn report(&mut self, error: Diagnostic) {
        if self.halt.is_none() {
            self.fail(error);
        }
    }

    fn give_up(&mut self, error: Diagnostic) {
        self.fail(error);
        self.halt = Some(Halt::Limit);
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.halt.is_some()
            || self.error_count > self.setting.most_errors
                && (self.learned.first_wave_size.is_some() || !*self.has_descriptor)
    }

    fn kept(&self) -> usize {
        let statements = self.fixups.len() + self.block_lines + self.transcript.len();
        self.symbols.kept() + self.sections.kept() + statements
    }

    fn is_defined(&self, name: &str) -> bool {
        let (scope, is_hsa) = (self.next_scope(), matches!(self.system, System::Hsa(_)));
        let is_its_systems =
            |(_, for_hsa): (_, Option<bool>)| for_hsa.is_none_or(|it| it == is_hsa);
        scope.defines(name)
            || Predefined::named(name).is_some_and(is_its_systems)
                && scope.predefined(name).is_some()
    }

    fn leading_number<'t>(&self, text: Span<'t>) -> Result<(i64, Span<'t>), Diagnostic> {
        let (value, rest) = self.next_scope().leading_value(text)?;
        Ok((as_number(value, text)?, rest))
    }

    fn number(&self, text: Span) -> Result<i64, Diagnostic> {
        self.next_scope().number(text)
    }
}

impl Assembler<'_> {
    /// That of a line that the macros read, which comes behind the last statement.
    fn next_scope(&self) -> Scope<'_> {
        self.symbols.scope(Here { step: self.step + 1, ..self.here() })
    }

    #[inline]
    fn statement<'t>(
        &mut self,
        line: &Line,
        text: Span<'t>,
    ) -> Result<Option<Span<'t>>, Diagnostic> {
        if self.block.is_some() {
            return self.block_line(line, text).map(|()| None);
        } else if self.skipping != Skipping::Nothing && self.skips(text) {
            return Ok(None);
        }
        match text.text.as_bytes() {
            [] | [b';', ..] => return Ok(None),
            [b'a'..=b'z', ..] if self.repeats_recent(line, text) => return Ok(None),
            _ => {}
        }
        let statement = Statement::read(text);
        if let Some(Statement::Instruction(text)) = statement
            && self.plain_instruction(line, text)
        {
            return Ok(None);
        } else if let Some(header) = line.original.and_then(|_| Header::read(text)) {
            return self.header(line, header).map(|()| None);
        }
        match statement {
            None if is_for_preprocessor(text) => {
                let message = "this is for the C preprocessor: run that first, or write `.if`, `.set` and `.include`";
                return Err(Diagnostic::error(text.trim_end(), message));
            }
            None => {}
            Some(Statement::Instruction(text)) => self.instruction(line, text)?,
            Some(Statement::Directive { name, arguments }) => {
                self.directive(line, name, arguments)?
            }
            Some(Statement::Assignment { name, value }) => {
                self.assign(line, name, value.without_comment())?
            }
            Some(Statement::Label { name, rest }) => {
                return self.label(line, name, rest).map(|()| Some(rest));
            }
        }
        Ok(None)
    }

    fn skips(&mut self, line: Span) -> bool {
        let goes_on = match self.skipping {
            _ if line.text.is_empty() => true,
            Skipping::FatbinProperties => is_fatbin_property(line),
            _ => !matches!(Header::read(line), Some(Header::Section(_))),
        };
        if !goes_on {
            self.skipping = Skipping::Nothing;
        }
        goes_on
    }
}
