//! The one error type, which names a cause and a place without a heap.

mod detail;
mod kind;
#[cfg_attr(not(feature = "text"), path = "brief_message.rs")]
mod message;

use core::ops::Range;

use crate::{Label, Modifier};
pub(crate) use detail::Detail;
pub use kind::ErrorKind;
use message::Message;

/// Why something failed, and where. [`Display`](core::fmt::Display) gives a sentence for people.
///
/// Without the `text` feature the sentence names only the class, and the operand, modifier or label.
///
/// ```
/// use gpuisa::{ErrorKind, Target, text::Parser};
///
/// let line = "v_add_f32_e64 v0, s1, s2";
/// let error = Parser::new(Target::GFX900).parse(line).unwrap_err();
/// assert_eq!((error.kind(), &line[error.span().unwrap()]), (ErrorKind::BrokenRule, "s2"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    length: u8,
    /// One more than the operand's index, or 0.
    operand: u8,
    pub(crate) message: Message,
}

/// A message without details, for code whose frames have no room for a whole error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reason(#[cfg(feature = "text")] &'static str);

impl Reason {
    #[inline(always)]
    pub const fn new(_message: &'static str) -> Self {
        Self(
            #[cfg(feature = "text")]
            _message,
        )
    }

    #[inline(always)]
    pub const fn error(self, kind: ErrorKind) -> Error {
        Error::new(kind, cfg_select! { feature = "text" => self.0, _ => "" })
    }
}

// Inlined, the builders write an error where it goes, without a copy on the stack.
impl Error {
    /// No message is longer than this many bytes.
    pub const MAX_MESSAGE_LENGTH: usize = 256;

    /// `template` has `{}` for each detail in turn.
    #[inline(always)]
    pub(crate) const fn new(kind: ErrorKind, template: &'static str) -> Self {
        Self { kind, length: 0, operand: 0, message: Message::new(template) }
    }

    /// Fills the template's next `{}`.
    #[inline(always)]
    pub(crate) fn with(mut self, detail: impl Into<Detail>) -> Self {
        self.message.add(detail.into());
        self
    }

    #[inline(always)]
    pub(crate) const fn with_length(self, length: usize) -> Self {
        Self { length: length as u8, ..self }
    }

    #[inline(always)]
    pub(crate) const fn at_operand(self, index: usize) -> Self {
        Self { operand: (index as u8).wrapping_add(1), ..self }
    }

    #[cfg(feature = "text")]
    #[inline(always)]
    pub(crate) fn at(self, span: Range<usize>) -> Self {
        Self { message: self.message.at(span), ..self }
    }

    #[cold]
    pub(crate) fn truncated(length: usize) -> Self {
        Self::new(ErrorKind::Truncated, "truncated: needs {} bytes")
            .with(length as u32)
            .with_length(length)
    }

    /// Its class.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The size in bytes of the instruction at fault, where its format tells it.
    pub fn length(&self) -> Option<usize> {
        (self.length != 0).then_some(self.length.into())
    }

    /// The index of the operand at fault, from 0.
    pub fn operand(&self) -> Option<usize> {
        usize::from(self.operand).checked_sub(1)
    }

    /// The modifier at fault.
    pub fn modifier(&self) -> Option<Modifier> {
        self.message.details().find_map(|detail| match detail {
            Detail::Modifier(modifier) => Some(modifier),
            _ => None,
        })
    }

    /// The label at fault.
    pub fn label(&self) -> Option<Label> {
        self.message.details().find_map(|detail| match detail {
            Detail::Label(label) => Some(label),
            _ => None,
        })
    }

    /// The bytes of the parsed text that are at fault, or the first 65,534 of them.
    pub fn span(&self) -> Option<Range<usize>> {
        self.message.span()
    }
}
