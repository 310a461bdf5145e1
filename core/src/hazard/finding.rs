//! What a tracker finds.

use crate::Register;

/// An instruction that comes too soon behind another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Hazard {
    /// What is missing.
    pub kind: Kind,
    /// The place that the earlier instruction was given. `None` if it is not in this code: a caller's, or
    /// one that an unknown branch comes from.
    pub producer: Option<u32>,
    /// The registers that the two share, or for a stall the first of them, if it is about any.
    pub register: Option<Register>,
    /// How much: see each [`Kind`].
    pub amount: u8,
    /// The number of AMD's rule, or how far the high end of SASS's distance is from the low one.
    pub(crate) rule: u8,
}

/// What a [`Hazard`] lacks. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Kind {
    /// AMD: a wait for a counter. The amount is the highest count that will do.
    Wait = 1,
    /// AMD: as many wait states as the amount.
    WaitStates = 2,
    /// AMD: an instruction that keeps the two apart, as many times as the amount.
    Erratum = 3,
    /// SASS: a wait for the barrier whose number is the amount.
    Barrier = 4,
    /// SASS: any barrier on the earlier instruction, which can finish at any time.
    NoBarrier = 5,
    /// SASS: as many cycles of stall as the amount.
    Stall = 6,
    /// SASS: a `.reuse` keeps a value that has changed since.
    Reuse = 7,
}

impl Hazard {
    /// For a [`Kind::Stall`]: the cycles that are enough where the latency is known only to lie in a range.
    pub const fn safe_stall(&self) -> u8 {
        self.amount.saturating_add(self.rule)
    }

    /// Whether it lacks more than `other`, which is of the same kind.
    pub const fn is_worse_than(&self, other: &Self) -> bool {
        match self.kind {
            Kind::WaitStates | Kind::Erratum | Kind::Stall => self.amount > other.amount,
            _ => false,
        }
    }
}

impl Kind {
    /// A word for it, which never changes: `wait-states`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Wait => "wait",
            Self::WaitStates => "wait-states",
            Self::Erratum => "erratum",
            Self::Barrier => "barrier",
            Self::NoBarrier => "no-barrier",
            Self::Stall => "stall",
            Self::Reuse => "reuse",
        }
    }
}

/// What may be in flight where a [`Tracker`](super::Tracker) starts. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Start {
    /// Nothing.
    Kernel = 0,
    /// What the compilers let a caller leave: on AMD any load, and no wait state.
    Function = 1,
}
