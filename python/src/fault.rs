//! Errors and warnings, with their places.

use std::ffi::CString;
use std::fmt::{Debug, Display};

use gpuisa::text::Warning;
use gpuisa_program::Diagnostic;
use gpuisa_program::model::spell;
use gpuisa_program::source::text::Source;
use pyo3::PyTypeInfo;
use pyo3::prelude::*;

pyo3::import_exception!(gpuisa._errors, Error);
pyo3::import_exception!(gpuisa._errors, CodeWarning);

pub type Result<T, E = Box<Fault>> = std::result::Result<T, E>;

/// A `gpuisa.Error` that is made without the interpreter.
#[derive(Default)]
pub struct Fault {
    message: String,
    kind: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    address: Option<u64>,
    operand: Option<usize>,
}

/// The name of a variant, as Python spells constants that are text: `unknown_opcode`.
pub fn snake_case(variant: impl Debug) -> String {
    spell::variant(variant, '_')
}

impl Fault {
    pub fn new(kind: impl Debug, message: impl Display) -> Box<Self> {
        Box::new(Self { message: message.to_string(), kind: snake_case(kind), ..Self::default() })
    }

    pub fn with_address(mut self: Box<Self>, address: u64) -> Box<Self> {
        self.address = Some(address);
        self
    }

    /// The same, for a message that does not name the `place` yet.
    pub fn at(mut self: Box<Self>, address: u64, place: impl Display) -> Box<Self> {
        self.message = format!("{place}: {}", self.message);
        self.with_address(address)
    }

    /// For the file of this name, if it has one.
    pub fn in_file(mut self: Box<Self>, name: Option<&str>) -> Box<Self> {
        if let Some(name) = name {
            self.file = Some(name.into());
            self.message = format!("{name}: {}", self.message);
        }
        self
    }

    /// For lines that the core has parsed.
    pub fn in_lines(error: gpuisa::Error, text: &str) -> Box<Self> {
        let mut fault = Box::<Self>::from(error);
        if let Some(span) = error.span() {
            let lines = text[..text.floor_char_boundary(span.start)].split('\n').zip(1..);
            let (before, line) = lines.last().unwrap_or(("", 1));
            let column = before.chars().count() + 1;
            let words = quoted(text.get(span).unwrap_or_default());
            fault.message = format!("line {line}, column {column}: {error}{words}");
            (fault.line, fault.column) = (Some(line), Some(column));
        }
        fault
    }
}

/// The words at fault, to end a message with, since a traceback draws no caret under them.
fn quoted(words: &str) -> String {
    const LONGEST: usize = 80;
    match words.len() {
        1..=LONGEST => format!(" (at `{}`)", words.escape_debug()),
        _ => String::new(),
    }
}

impl From<gpuisa::Error> for Box<Fault> {
    fn from(error: gpuisa::Error) -> Self {
        let mut fault = Fault::new(error.kind(), error);
        fault.operand = error.operand();
        fault
    }
}

impl From<gpuisa_program::Error> for Box<Fault> {
    fn from(error: gpuisa_program::Error) -> Self {
        let mut fault = Fault::new(error.kind(), &error);
        if let Some(at) = error.position() {
            fault.file = Some(at.file.clone());
            (fault.line, fault.column) = (Some(at.line), Some(at.column));
            fault.message += &quoted(&at.text);
        }
        fault
    }
}

impl From<Box<Fault>> for PyErr {
    fn from(fault: Box<Fault>) -> Self {
        let Fault { message, kind, file, line, column, address, operand } = *fault;
        Error::new_err((message, kind, file, line, column, address, operand))
    }
}

/// Each warning about `source`, behind its file and line.
pub fn remarks(source: &Source, diagnostics: &[Diagnostic]) -> Vec<String> {
    let told = Vec::from_iter(diagnostics.iter().filter(|it| is_worth_telling(it.kind)));
    limited(&told, |diagnostic| {
        let (file, line, _) = source.position(diagnostic);
        format!("{file}:{line}: {}", diagnostic.message)
    })
}

/// The messages of the first of `warnings`, and one that counts the others.
pub fn limited<T>(warnings: &[T], message: impl Fn(&T) -> String) -> Vec<String> {
    let hidden = warnings.len().saturating_sub(Diagnostic::MOST_WARNINGS);
    let count = (hidden != 0).then(|| format!("{hidden} more warnings are not shown"));
    warnings.iter().take(Diagnostic::MOST_WARNINGS).map(message).chain(count).collect()
}

/// A program that writes SASS without control bits means to.
fn is_worth_telling(kind: Option<Warning>) -> bool {
    kind != Some(Warning::DefaultControl)
}

/// Passes on what the core's parser has to say.
pub fn warn_of(py: Python, warning: Option<Warning>) -> PyResult<()> {
    warn(py, warning.filter(|_| is_worth_telling(warning)).map(Warning::message))
}

pub fn warn(py: Python, messages: impl IntoIterator<Item = impl AsRef<str>>) -> PyResult<()> {
    messages.into_iter().try_for_each(|message| {
        let message = CString::new(message.as_ref().replace('\0', "\\0"))?;
        PyErr::warn(py, &CodeWarning::type_object(py), &message, 1)
    })
}
