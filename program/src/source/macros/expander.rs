//! Reads a file or a body line by line, and another for each call in it.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arguments::{Parameter, Values, behind_comma};
use super::body::{Bindings, Body, Reading};
use super::conditions::{Conditional, Conditions, nothing_behind};
use super::files::{File, Files};
use super::statements::Statements;
use crate::Diagnostic;
use crate::source::limits::{EXPANSION, LINE_LENGTH, NESTING, too_long_a_line, too_much_expansion};
use crate::source::statement::{lowered, split_name};
use crate::source::text::{Line, Span};

/// What counts towards [`EXPANSION`] for the work of a line, and for the memory of a symbol.
const LINE_COST: usize = 16;
const SYMBOL_COST: usize = 256;

const LINE_CAPACITY: usize = 128;

const MACRO: Brackets = Brackets { openers: &[".macro"], closers: &[".endm", ".endmacro"] };
const REPETITION: Brackets =
    Brackets { openers: &[".rept", ".rep", ".irp", ".irpc"], closers: &[".endr"] };

/// The directives around a body.
struct Brackets {
    openers: &'static [&'static str],
    closers: &'static [&'static str],
}

struct Macro {
    parameters: Vec<Parameter>,
    body: Body,
    calls: Cell<usize>,
}

struct Expander<'a, S> {
    statements: &'a mut S,
    files: &'a Files<'a>,
    macros: FxHashMap<Box<str>, Rc<Macro>>,
    is_alternate: bool,
    calls: usize,
    depth: usize,
    /// Of [`EXPANSION`].
    spent: usize,
    /// What the statements kept when that was last counted.
    kept: usize,
}

/// Why the rest of a line is not read.
enum Stop {
    Fault(Diagnostic),
    /// `.exitm`: nor is the rest of the body.
    Exit,
    /// Nor is anything else.
    End,
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault)
    }
}

/// Hands each statement that `file` comes to on to `statements`.
pub fn expand(file: &File, files: &Files, statements: &mut impl Statements) {
    let macros = FxHashMap::default();
    let mut expander = Expander {
        statements,
        files,
        macros,
        is_alternate: false,
        calls: 0,
        depth: 0,
        spent: 0,
        kept: 0,
    };
    if let (Ok(()), Some(fault)) = (expander.read(file.reading(None)), &file.fault) {
        statements.report(fault.clone());
    }
}

impl<S: Statements> Expander<'_, S> {
    fn read(&mut self, mut reading: Reading) -> Result<(), Stop> {
        let (mut conditions, mut buffer) =
            (Conditions::new(), String::with_capacity(LINE_CAPACITY));
        while let Some(written) = reading.next() {
            self.spent += if self.depth > 0 { LINE_COST } else { 0 };
            if conditions.are_skipping() && !written.trim_start().text.starts_with(['.', '\\']) {
                continue;
            }
            let line = reading.fill(written, &mut buffer);
            self.spent += line.text.text.len().saturating_sub(written.text.len());
            match self.line(&line, &mut reading, &mut conditions, (written, line.number)) {
                Err(Stop::Fault(fault)) => self.statements.report(line.locate(fault)),
                outcome => outcome?,
            }
            if self.statements.is_over() {
                return Err(Stop::End);
            }
        }
        if let Some((written, number)) = conditions.unclosed() {
            let line = Reading { number, ..reading }.fill(written, &mut buffer);
            let fault = Diagnostic::error(line.text.trim(), "this has no `.endif`");
            self.statements.report(line.locate(fault));
        }
        Ok(())
    }

    /// `start` finds the line again, if it opens a conditional that is never closed.
    #[inline]
    fn line<T>(
        &mut self,
        line: &Line,
        reading: &mut Reading,
        conditions: &mut Conditions<T>,
        start: T,
    ) -> Result<(), Stop> {
        if line.text.text.len() > LINE_LENGTH {
            return Err(self.give_up(line, line.text.split_at(0).0, too_long_a_line()));
        } else if self.spent > EXPANSION {
            return Err(self.give_up(line, line.text.trim(), too_much_expansion()));
        }
        let mut text = line.text.trim_start();
        loop {
            let is_directive = text.text.starts_with('.');
            if is_directive || !self.macros.is_empty() {
                let (name, arguments) = split_name(text);
                let word = if is_directive { lowered(name.text) } else { "".into() };
                if let Some(conditional) =
                    Conditional::named(&word).filter(|_| !arguments.text.starts_with(':'))
                {
                    return Ok(conditions.step(
                        conditional,
                        (name, arguments),
                        start,
                        self.statements,
                    )?);
                } else if conditions.are_skipping() {
                    return Ok(());
                } else if !arguments.text.starts_with([':', '=']) {
                    if let Some(called) = self.macros.get(name.text).cloned() {
                        return self.call(line, &called, name, arguments.without_comment());
                    } else if self.directive(line, reading, &word, (name, arguments))? {
                        return Ok(());
                    }
                }
            } else if conditions.are_skipping() {
                return Ok(());
            }
            let Some(rest) = self.statements.take(line, text)? else { return Ok(()) };
            text = rest.trim_start();
        }
    }

    /// Tells whether it is one of this step's.
    fn directive(
        &mut self,
        line: &Line,
        reading: &mut Reading,
        word: &str,
        (name, arguments): (Span, Span),
    ) -> Result<bool, Stop> {
        let stray = |what| Err(Diagnostic::error(name, format_args!("this has no {what}")).into());
        match word {
            ".macro" => {
                let body = self.body(reading, &MACRO, name)?;
                self.define(arguments.without_comment(), body)?;
            }
            ".rept" | ".rep" | ".irp" | ".irpc" => {
                let body = self.body(reading, &REPETITION, name)?;
                self.repeat(line, word, arguments.without_comment(), &body)?;
            }
            ".purgem" => {
                let name = arguments.without_comment();
                let unknown = || Diagnostic::error(name, "there is no such macro");
                self.macros.remove(name.text).ok_or_else(unknown)?;
            }
            ".include" => {
                let file = self.files.text(line, arguments.without_comment())?;
                self.enter(line, file.reading(Some(line)))?;
            }
            ".altmacro" | ".noaltmacro" => {
                self.is_alternate = word == ".altmacro";
                nothing_behind(arguments)?;
            }
            ".exitm" if reading.bindings.is_some() => return Err(Stop::Exit),
            ".end" => return Err(Stop::End),
            ".exitm" | ".endm" | ".endmacro" => return stray("`.macro`"),
            ".endr" => return stray("`.rept`, `.irp` or `.irpc`"),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the lines up to the directive that closes `opener`.
    fn body(
        &mut self,
        reading: &mut Reading,
        brackets: &Brackets,
        opener: Span,
    ) -> Result<Body, Stop> {
        let (file, heading) = (reading.file.clone(), reading.number);
        let (mut text, mut buffer, mut depth) = (String::new(), String::new(), 0);
        while let Some(written) = reading.next() {
            let line = reading.fill(written, &mut buffer);
            self.spent += line.text.text.len().saturating_sub(written.text.len());
            if self.spent > EXPANSION {
                return Err(self.give_up(&line, line.text.trim(), too_much_expansion()));
            }
            let first = Some(line.text.trim_start()).filter(|it| it.text.starts_with('.'));
            let (word, rest) = split_name(first.unwrap_or(Span::new("")));
            let is_among =
                |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(word.text));
            depth += i32::from(is_among(brackets.openers)) - i32::from(is_among(brackets.closers));
            if depth < 0 {
                nothing_behind(rest)
                    .unwrap_or_else(|fault| self.statements.report(line.locate(fault)));
                return Ok(Body { text, file, heading });
            }
            text.extend([line.text.text, "\n"]);
        }
        Err(Diagnostic::error(opener, format_args!("this has no `{}`", brackets.closers[0])).into())
    }

    fn define(&mut self, arguments: Span, body: Body) -> Result<(), Diagnostic> {
        let (name, rest) = split_name(arguments);
        if name.text.is_empty() {
            return Err(Diagnostic::error(arguments, "expected the macro's name"));
        } else if self.macros.contains_key(name.text) {
            return Err(Diagnostic::error(name, "this macro is already defined"));
        }
        let parameters = Parameter::list(behind_comma(rest))?;
        self.spent += if self.depth > 0 { SYMBOL_COST * (1 + parameters.len()) } else { 0 };
        self.macros.insert(name.text.into(), Macro { parameters, body, calls: 0.into() }.into());
        Ok(())
    }

    fn call(&mut self, line: &Line, called: &Macro, name: Span, text: Span) -> Result<(), Stop> {
        let (parameters, is_alternate) = (&called.parameters[..], self.is_alternate);
        let values =
            &Values::bind(name, parameters, text, is_alternate.then_some(self.statements))?;
        let (calls, round) = (Some(self.calls), called.calls.replace(called.calls.get() + 1));
        self.calls += 1;
        self.spent += values.len();
        let bindings = Bindings { parameters, values, first: 0, calls, round, is_alternate };
        exit_here(self.enter(line, called.body.reading(bindings, line)))
    }

    fn repeat(&mut self, line: &Line, word: &str, text: Span, body: &Body) -> Result<(), Stop> {
        let is_alternate = self.is_alternate && word.starts_with(".irp");
        let (parameters, values, count) = if word.starts_with(".irp") {
            let (name, rest) = split_name(text);
            let values = match (word, behind_comma(rest)) {
                (".irpc", letters) => Values::letters(letters.unquoted().text),
                (_, list) => Values::list(list, is_alternate.then_some(self.statements))?,
            };
            let count = values.len();
            (vec![Parameter::named(name)?], values, count)
        } else {
            let negative = |_| Diagnostic::error(text, "expected a number that is not negative");
            let count = self.statements.number(text)?.try_into().map_err(negative)?;
            (Vec::new(), Values::default(), count)
        };
        if count.saturating_mul(body.text.len() + LINE_COST) > EXPANSION {
            return Err(self.give_up(line, text, too_much_expansion()));
        }
        let calls = (!parameters.is_empty()).then_some(self.calls);
        exit_here((0..count).try_for_each(|round| {
            let (parameters, values) = (&parameters[..], &values);
            let bindings =
                Bindings { parameters, values, first: round, calls, round, is_alternate };
            self.enter(line, body.reading(bindings, line))
        }))
    }

    /// Reads what `line` calls for, within the limits.
    fn enter(&mut self, line: &Line, reading: Reading) -> Result<(), Stop> {
        if self.depth == 0 {
            self.kept = self.statements.kept();
        }
        self.spent += LINE_COST + reading.rest.text.len();
        if self.depth == NESTING {
            let message = format!("macros and includes nest deeper than the limit of {NESTING}");
            return Err(self.give_up(line, line.text.trim(), message));
        } else if self.spent > EXPANSION {
            return Err(self.give_up(line, line.text.trim(), too_much_expansion()));
        }
        self.depth += 1;
        let outcome = self.read(reading);
        self.depth -= 1;
        let before = std::mem::replace(&mut self.kept, self.statements.kept());
        self.spent += SYMBOL_COST * (self.kept - before);
        outcome
    }

    /// Each later line would pass the limit again.
    fn give_up(&mut self, line: &Line, place: Span, message: String) -> Stop {
        self.statements.give_up(line.locate(Diagnostic::error(place, message)));
        Stop::End
    }
}

fn exit_here(outcome: Result<(), Stop>) -> Result<(), Stop> {
    if let Err(Stop::Exit) = outcome { Ok(()) } else { outcome }
}
