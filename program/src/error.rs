//! Why a file cannot be read, or an edit cannot be made.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use gpuisa::text::Warning;

/// What this crate's functions give.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file breaks the rules of its format.
    Damaged,
    /// The file is sound, but holds no code that gpuisa reads.
    Unsupported,
    /// Neither the input nor the caller states the target.
    NoTarget,
    /// The file has no such function or place.
    NotFound,
    /// The input is past a stated limit.
    TooLarge,
    /// Assembly text has errors, which are its [`diagnostics`](Error::diagnostics).
    BadText,
    /// The edit would make the file wrong.
    Refused,
    /// The edit would add a [hazard](crate::rewrite::OnHazards).
    Hazard,
}

/// Its message names the cause and the place. Names from a file are escaped in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    diagnostics: Vec<Diagnostic>,
    position: Option<Box<Position>>,
}

/// Where an error is in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The name of the text, or of a file that it includes.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// What is at fault there.
    pub text: String,
}

/// A remark on some bytes of a [`Source`](crate::source::text::Source).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// If not, it is a warning.
    pub is_error: bool,
    /// Which of the parser's warnings it is, if any.
    pub kind: Option<Warning>,
    /// What is wrong.
    pub message: String,
    /// The bytes.
    pub place: Range<usize>,
    /// If those are a call of a macro or an `.include`: the line within it that is meant, and which of its bytes.
    pub within: Option<(Arc<Origin>, Range<usize>)>,
    /// A remark on another place, which belongs to this one.
    pub note: Option<Box<Self>>,
}

/// A line of a macro or an included file, or one that called for such a line.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The file that it is written in.
    pub file: Arc<str>,
    /// Its number there, from 1.
    pub number: usize,
    /// With the arguments filled in.
    pub text: String,
    /// The line that it was read for.
    pub caller: Option<Arc<Origin>>,
}

impl Diagnostic {
    /// Past so many, warnings are only counted.
    #[doc(hidden)]
    pub const MOST_WARNINGS: usize = 100;

    /// An error in these bytes.
    pub fn at(place: Range<usize>, message: impl Display) -> Self {
        let message = message.to_string();
        Self { is_error: true, kind: None, message, place, within: None, note: None }
    }

    /// The same, as a warning.
    pub fn into_warning(self) -> Self {
        Self { is_error: false, ..self }
    }
}

impl Origin {
    /// This line, and each call that led to it.
    pub fn calls(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |line| line.caller.as_deref())
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let prefix = if kind == ErrorKind::Damaged { "it is damaged: " } else { "" };
        Self {
            kind,
            message: format!("{prefix}{message}"),
            diagnostics: Vec::new(),
            position: None,
        }
    }

    pub(crate) fn in_text(position: Position, message: &str) -> Self {
        let message = format!("{}:{}: {message}", position.file, position.line);
        Self { position: Some(position.into()), ..Self::new(ErrorKind::BadText, message) }
    }

    pub(crate) fn with_diagnostics(self, diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, ..self }
    }

    /// The same, with `context: ` before its message.
    pub(crate) fn within(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Its cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For [`ErrorKind::BadText`], each error and warning with its place in the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// For [`ErrorKind::BadText`], that of the first error, which is the one in its message.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_deref()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::new(ErrorKind::Damaged, error)
    }
}

/// `error!(Refused, "…{place}")`
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*))
    };
}

/// Returns such an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        if !$condition {
            return Err($crate::error::error!($($error)*).into());
        }
    };
}

pub(crate) use {ensure, error};
