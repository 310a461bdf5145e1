//! What a line has said so far.

use core::ops::Range;

use gpuisa_tables::amd::Isa;
use heapless::Vec;

use crate::types::instruction::MAX_OPERANDS;
use crate::{Argument, Error, Modifier, Opcode, Target};

const MAX_MODIFIERS: usize = 12;

pub(super) struct Line<'a> {
    pub isa: &'a Isa,
    pub target: Target,
    pub arguments: Vec<Argument, MAX_OPERANDS>,
    pub modifiers: Vec<(Modifier, i32), MAX_MODIFIERS>,
    /// The second operation of VOPD, and the index of its first argument.
    pub second: Option<(Opcode, u8)>,
    /// It has a buffer format in the old spelling, which stands before the last operand.
    pub has_early_format: bool,
    pub is_after_comma: bool,
    /// To find where the fault of an error lies, the line is read again. Keeping each span would cost stack.
    pub culprit: Option<Culprit>,
    pub culprit_span: Range<usize>,
}

/// A part of a line that an error can name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Culprit {
    Argument(u8),
    Modifier(Modifier),
}

impl Culprit {
    pub fn of(error: &Error) -> Option<Self> {
        let argument = error.operand().map(|index| Self::Argument(index as u8));
        argument.or(error.modifier().map(Self::Modifier))
    }
}

impl Line<'_> {
    pub fn note(&mut self, part: Culprit, span: &Range<usize>) {
        if self.culprit == Some(part) {
            self.culprit_span = span.clone();
        }
    }
}
