//! An error's sentence in a build without text: its class, and the modifier or label at fault.
//! Firmware has an error in nearly every frame, and whole sentences would take a sixth of its flash.

use core::ops::Range;

use super::{Detail, ErrorKind};
use crate::types::writer::Writer;
use crate::{Label, Modifier};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed)]
pub(crate) struct Message {
    subject: Subject,
    number: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    None,
    Modifier,
    Label,
}

impl Message {
    #[inline(always)]
    pub const fn new(_: &'static str) -> Self {
        Self { subject: Subject::None, number: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, detail: Detail) {
        *self = match (self.subject, detail) {
            (Subject::None, Detail::Modifier(modifier)) => {
                Self { subject: Subject::Modifier, number: modifier.0.into() }
            }
            (Subject::None, Detail::Label(label)) => {
                Self { subject: Subject::Label, number: label.number() }
            }
            _ => return,
        };
    }

    pub fn span(&self) -> Option<Range<usize>> {
        None
    }

    pub fn details(&self) -> impl Iterator<Item = Detail> {
        let detail = match self.subject {
            Subject::None => None,
            Subject::Modifier => Some(Modifier(self.number as u16).into()),
            Subject::Label => Some(Label::from_number(self.number).into()),
        };
        detail.into_iter()
    }

    pub fn write(&self, kind: ErrorKind, out: &mut Writer, write: impl Fn(Detail, &mut Writer)) {
        out.text(match kind {
            ErrorKind::Truncated => "truncated",
            ErrorKind::UnknownOpcode => "unknown opcode",
            ErrorKind::IllegalField => "illegal field",
            ErrorKind::BufferTooSmall => "a buffer is too small",
            ErrorKind::UnknownTarget => "the target is unknown, or not built in",
            ErrorKind::UnknownMnemonic => "unknown instruction",
            ErrorKind::NotOnTarget => "the target lacks this instruction",
            ErrorKind::OperandCount => "too few or too many operands",
            ErrorKind::BadOperand => "wrong kind or width, or out of range",
            ErrorKind::BadModifier => "bad modifier",
            ErrorKind::BrokenRule => "the fields break a rule",
            ErrorKind::Syntax => "malformed text",
            ErrorKind::UnknownSymbol => "unknown symbol",
            ErrorKind::UnboundLabel => "unbound label",
            ErrorKind::BadLabel => "bad label",
            ErrorKind::OutOfReach => "a branch cannot reach its target",
            ErrorKind::DoesNotFit => "the patch does not fit",
            ErrorKind::BadSite => "the patch cannot go here",
        });
        self.details().for_each(|detail| write(detail, out.text(": ")));
    }
}
