//! The one error type, which names a cause and a place without a heap.

mod detail;
#[cfg_attr(not(feature = "text"), path = "error/brief_message.rs")]
mod message;

use core::fmt;
use core::ops::Range;

use crate::writer::Writer;
use crate::{Label, Modifier};
pub(crate) use detail::Detail;
use message::Message;

/// The class of an [`Error`]. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum ErrorKind {
    /// The bytes end within an instruction.
    Truncated = 1,
    /// No instruction of the target starts with these bits.
    UnknownOpcode = 2,
    /// The opcode is known, but a field holds a value that has no meaning.
    IllegalField = 3,
    /// The caller's buffer is too short.
    BufferTooSmall = 4,
    /// There is no such target, or its family is not built in.
    UnknownTarget = 5,
    /// No target has this mnemonic.
    UnknownMnemonic = 6,
    /// The target lacks this instruction, or this encoding of it.
    NotOnTarget = 7,
    /// There are too few or too many operands.
    OperandCount = 8,
    /// An operand is of the wrong kind or width, or does not fit.
    BadOperand = 9,
    /// A modifier is unknown, missing, repeated, or does not fit.
    BadModifier = 10,
    /// Every field fits, but together they break a rule.
    BrokenRule = 11,
    /// The text is malformed.
    Syntax = 12,
    /// The text names a symbol that the caller does not know.
    UnknownSymbol = 13,
    /// A branch aims at a label that was never bound.
    UnboundLabel = 14,
    /// A label is bound twice, is not this assembler's, or stands where no branch target can.
    BadLabel = 15,
    /// A branch cannot reach its target.
    OutOfReach = 16,
    /// A patch would change the instruction's length or needs more bytes than it has, padding is no
    /// whole number of no-ops, or a value is too large for a descriptor's field.
    DoesNotFit = 17,
    /// No instruction starts at this offset, or the one that does cannot take this kind of patch.
    BadSite = 18,
}

/// Why something failed, and where. [`Display`](fmt::Display) gives a sentence for people.
///
/// Without the `text` feature the sentence names only the class, and the operand, modifier or label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    length: u8,
    /// One more than the operand's index, or 0.
    operand: u8,
    message: Message,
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

    /// Writes as much of the message as fits, without `core::fmt`, and returns its whole length.
    pub fn write_message(&self, buffer: &mut [u8]) -> usize {
        let mut out = Writer::new(buffer);
        // In text, the span already shows which operand it is.
        if let (Some(index), None) = (self.operand(), self.span()) {
            out.text("operand ").decimal(index as i64 + 1).text(": ");
        }
        self.message.write(self.kind, &mut out);
        out.length()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut buffer = [0; Self::MAX_MESSAGE_LENGTH];
        let length = self.write_message(&mut buffer);
        f.pad(crate::writer::as_text(&buffer, length))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl core::error::Error for Error {}
