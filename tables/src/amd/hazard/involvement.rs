//! What an instruction has to do with the rules, by its opcode and the tests that it passes.

use super::{Effects, Rule};

/// Opcodes that no rule tells apart.
pub struct Kind {
    /// Where its list starts in [`Hazards::term_lists`](super::Hazards::term_lists), and its length.
    pub(super) first: u16,
    pub(super) count: u8,
    /// The index of a term that sums up those for which no test need hold.
    pub(super) plain: u8,
}

/// A part of an instruction's involvement, if some [`TESTS`](super::TESTS) hold and others fail.
pub struct Term {
    pub(super) holding: u32,
    pub(super) failing: u32,
    pub(super) involvement: Involvement,
}

/// What an instruction has to do with the rules.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(8))]
pub struct Involvement {
    /// Which of [`Hazards::cases`](super::Hazards::cases) it meets.
    pub meets: u128,
    /// The rules of those.
    pub risks: u64,
    /// Those of them whose debts it can meet without sharing a register.
    pub risks_apart: u64,
    pub starts: u64,
    /// The rules whose debts it pays.
    pub ends: u64,
    /// The tests on which the rest depends.
    pub asks: u32,
    /// Which of [`Hazards::leads`](super::Hazards::leads) it meets.
    pub leads: u16,
    pub ticks: u16,
    /// Which of [`Hazards::waits`](super::Hazards::waits) it is.
    pub waits: u16,
    pub effects: Effects,
    /// The lowest bit picks one of four distances for its debts.
    pub paces: u32,
}

macro_rules! field_by_field {
    ($one:ident $operator:tt $other:ident) => {
        field_by_field!($one $operator $other:
            meets risks risks_apart starts ends asks leads ticks waits effects paces)
    };
    ($one:ident $operator:tt $other:ident: $($field:ident)*) => {
        Involvement { $($field: { $one.$field } $operator { $other.$field }),* }
    };
}

impl Involvement {
    /// The sum of those `terms` for which just these tests are `holding`.
    #[inline(always)]
    pub fn of<'a>(terms: impl IntoIterator<Item = &'a Term>, holding: u32) -> Self {
        let is_met = |term: &&Term| term.holding & !holding | term.failing & holding == 0;
        let met = terms.into_iter().filter(is_met).map(|term| &term.involvement);
        met.fold(Self::default(), |all, more| field_by_field!(all | more))
    }

    /// What the two have in common.
    #[inline(always)]
    pub fn and(&self, other: &Self) -> Self {
        field_by_field!(self & other)
    }

    /// Whether it makes the debts of `rule` older.
    #[inline]
    pub fn counts_for(&self, rule: &Rule) -> bool {
        self.ticks.wrapping_shr(rule.clock.into()) & 1 != 0
    }
}
