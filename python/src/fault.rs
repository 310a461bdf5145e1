//! Errors and warnings, with their places.

use std::ffi::CString;
use std::fmt::{Debug, Display};
use std::ops::Range;

use gpuisa::text::Warning;
use gpuisa_program::Diagnostic;
use gpuisa_program::model::spell;
use gpuisa_program::source::text::Source;
use pyo3::PyTypeInfo;
use pyo3::prelude::*;

pyo3::import_exception!(gpuisa._errors, Error);
pyo3::import_exception!(gpuisa._errors, CodeWarning);

/// More than these are only counted.
pub const WARNINGS: usize = 100;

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
            fault.message = format!("line {line}, column {column}: {error}{}", quoted(text, span));
            (fault.line, fault.column) = (Some(line), Some(column));
        }
        fault
    }

    /// For a text with macros. The message has the first error's line already.
    pub fn in_source(error: gpuisa_program::Error, source: &Source) -> Box<Self> {
        let mut fault = Self::new(error.kind(), &error);
        let errors = error.diagnostics().iter().filter(|it| it.is_error);
        if let Some(first) = errors.min_by_key(|it| it.place.start) {
            let (file, line, column) = source.position(first);
            (fault.file, fault.line, fault.column) = (Some(file.into()), Some(line), Some(column));
            fault.message += &match &first.within {
                Some((origin, bytes)) => quoted(&origin.text, bytes.clone()),
                None => quoted(source.whole().text, first.place.clone()),
            };
        }
        fault
    }
}

/// The words at fault, to end a message with, since a traceback draws no caret under them.
fn quoted(text: &str, bytes: Range<usize>) -> String {
    const LONGEST: usize = 80;
    let words = text.get(bytes).filter(|words| (1..=LONGEST).contains(&words.len()));
    words.map_or(String::new(), |words| format!(" (at `{}`)", words.escape_debug()))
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
        Fault::new(error.kind(), error)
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
    let remark = |diagnostic: &Diagnostic| {
        let (file, line, _) = source.position(diagnostic);
        format!("{file}:{line}: {}", diagnostic.message)
    };
    let mut all = diagnostics.iter().filter(|it| is_worth_telling(&it.message));
    let mut remarks = Vec::from_iter(all.by_ref().take(WARNINGS).map(remark));
    let hidden = all.count();
    remarks.extend((hidden != 0).then(|| format!("{hidden} more warnings are not shown")));
    remarks
}

/// A program that writes SASS without control bits means to.
fn is_worth_telling(message: &str) -> bool {
    message != Warning::DefaultControl.message()
}

pub fn warn(py: Python, messages: impl IntoIterator<Item = impl AsRef<str>>) -> PyResult<()> {
    messages.into_iter().filter(|it| is_worth_telling(it.as_ref())).try_for_each(|message| {
        let message = CString::new(message.as_ref().replace('\0', "\\0"))?;
        PyErr::warn(py, &CodeWarning::type_object(py), &message, 1)
    })
}
