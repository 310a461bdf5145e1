//! What one instruction has left to wait for, by one rule.

use gpuisa_tables::amd::hazard::{FOR_EVER, Rule, Span};

use super::cures::Counts;

/// The place of an instruction that is not in the code.
pub const ELSEWHERE: u32 = u32::MAX;
/// The note of a debt that stands for several.
pub const ANY_NOTE: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub struct Debt {
    pub producer: u32,
    /// Empty if it is on no registers.
    pub span: Span,
    /// An opcode, or a second register.
    pub note: u16,
    /// How many instructions or wait states its rule has counted since.
    pub age: u8,
    pub pace: u8,
}

impl Debt {
    pub const fn new(span: Span, producer: u32) -> Self {
        Self { producer, span, note: 0, age: 0, pace: 0 }
    }

    /// The one of these distances that is for its pace.
    #[inline]
    pub fn at_pace(&self, distances: [u8; 4]) -> u8 {
        distances.get(usize::from(self.pace)).copied().unwrap_or(FOR_EVER)
    }

    /// Whether a wait for `counts` pays it.
    #[inline]
    pub fn is_awaited(&self, rule: &Rule, counts: &Counts) -> bool {
        rule.counters & counts.given != 0 && self.age >= counts.youngest_paid(rule)
    }

    /// Whether whatever pays it pays `other` too.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self.span.covers(other.span)
            && self.age <= other.age
            && (self.note == ANY_NOTE || (self.note, self.pace) == (other.note, other.pace))
    }

    /// One that covers both.
    pub fn or(self, other: Self) -> Self {
        let (age, pace) = (self.age.min(other.age), self.pace.max(other.pace));
        Self { span: self.span.or(other.span), age, pace, note: ANY_NOTE, ..self }
    }
}
