//! The one error type, which names a cause and a place without a heap.

use core::fmt;
use core::ops::Range;

use crate::writer::Writer;
use crate::{Modifier, Opcode, Register, Target, amd};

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
    /// A patch would change the instruction's length, or needs more bytes than it has.
    DoesNotFit = 17,
    /// No instruction starts at this offset, or the one that does cannot take this kind of patch.
    BadSite = 18,
}

/// Why something failed, and where. [`Display`](fmt::Display) gives a sentence for people.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    length: u8,
    operand: Option<u8>,
    span: Option<(u32, u32)>,
    /// The message, with `{}` for each detail in turn.
    template: &'static str,
    details: [Detail; 3],
}

/// A value to put into a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    None,
    Number(i64),
    Hex(u64),
    /// Behind a second reference, to keep errors small.
    Text(&'static &'static str),
    Target(Target),
    /// Spelled as on this target.
    Opcode(Target, Opcode),
    Modifier(Modifier),
    Register(Register),
}

macro_rules! details {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Detail {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
details! {
    u8 => Number,
    i32 => Number,
    u32 => Number,
    i64 => Number,
    &'static &'static str => Text,
    Target => Target,
    Modifier => Modifier,
    Register => Register,
}

impl Error {
    /// No message is longer than this many bytes.
    pub const MAX_MESSAGE_LENGTH: usize = 256;

    #[inline]
    pub(crate) const fn new(kind: ErrorKind, template: &'static str) -> Self {
        Self { kind, length: 0, operand: None, span: None, template, details: [Detail::None; 3] }
    }

    /// Fills the template's next `{}`.
    #[inline]
    pub(crate) fn with(mut self, detail: impl Into<Detail>) -> Self {
        if let Some(free) = self.details.iter_mut().find(|detail| matches!(detail, Detail::None)) {
            *free = detail.into();
        }
        self
    }

    #[inline]
    pub(crate) const fn with_length(self, length: usize) -> Self {
        Self { length: length as u8, ..self }
    }

    #[inline]
    pub(crate) const fn at_operand(self, index: usize) -> Self {
        Self { operand: Some(index as u8), ..self }
    }

    #[cfg(feature = "text")]
    #[inline]
    pub(crate) const fn at(self, span: Range<usize>) -> Self {
        Self { span: Some((span.start as u32, span.end as u32)), ..self }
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
        self.operand.map(usize::from)
    }

    /// The modifier at fault.
    pub fn modifier(&self) -> Option<Modifier> {
        self.details.iter().find_map(|detail| match detail {
            Detail::Modifier(modifier) => Some(*modifier),
            _ => None,
        })
    }

    /// The bytes of the parsed text that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.map(|(start, end)| start as usize..end as usize)
    }

    /// Writes as much of the message as fits, without `core::fmt`, and returns its whole length.
    pub fn write_message(&self, buffer: &mut [u8]) -> usize {
        let mut out = Writer::new(buffer);
        // In text, the span already shows which operand it is.
        if let (Some(index), None) = (self.operand, self.span) {
            out.text("operand ").decimal(i64::from(index) + 1).text(": ");
        }
        let mut details = self.details.iter();
        for byte in self.template.bytes() {
            match byte {
                b'{' => details.next().unwrap_or(&Detail::None).write(&mut out),
                b'}' => {}
                _ => drop(out.byte(byte)),
            }
        }
        out.length()
    }
}

impl Detail {
    fn write(self, out: &mut Writer) {
        match self {
            Self::None => out,
            Self::Number(number) => out.decimal(number),
            Self::Hex(bits) => out.hex(bits),
            Self::Text(text) => out.text(text),
            Self::Target(target) => out.text(target.name()),
            Self::Opcode(target, opcode) => match target.mnemonic(opcode).or_else(|| opcode.name())
            {
                Some(name) => out.text(name),
                None => out.text("opcode ").decimal(opcode.0.into()),
            },
            // Text never spells these two by their names.
            Self::Modifier(amd::modifier::OMOD) => out.text("mul or div"),
            Self::Modifier(amd::modifier::DPP_CTRL) => out.text("row_shl, quad_perm or the like"),
            Self::Modifier(modifier) => out.text(modifier.name().unwrap_or("an unknown modifier")),
            Self::Register(register) => amd::write_register(out, register),
        };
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
