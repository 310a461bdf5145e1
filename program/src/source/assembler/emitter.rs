//! A statement that makes code, in a form that can be assembled more than once.

use std::ops::Range;

use crate::Diagnostic;
use crate::source::data::Values;
use crate::source::instruction::{Context, Made};
use crate::source::scope::Scope;
use crate::source::text::Span;

/// What some text is to become.
#[derive(Clone, Copy)]
pub enum Emit {
    Instruction(Context),
    Values(Values),
}

/// A statement to assemble again once every symbol is known.
pub struct Fixup<'a> {
    pub emit: Emit,
    pub text: Span<'a>,
    pub chunk: usize,
    pub room: Range<usize>,
}

impl Emit {
    #[inline]
    pub fn append(
        &self,
        text: Span,
        scope: &Scope,
        code: &mut Vec<u8>,
    ) -> Result<Made, Diagnostic> {
        match self {
            Self::Instruction(context) => context.append(text, scope, code),
            Self::Values(values) => values.append(text, scope, code).map(|()| Made::PLAIN),
        }
    }
}
