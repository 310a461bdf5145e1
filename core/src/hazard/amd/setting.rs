//! The modes of a wave, and what else decides which rules hold.

use gpuisa_tables::amd::hazard::{Effects, Test};

use crate::amd::patch::CLAUSE_LENGTH;
use crate::{Target, WaveSize};

/// The tests that a setting answers.
const OWN_TESTS: [Test; 6] =
    [Test::Mending, Test::Followed, Test::Wave64, Test::Replays, Test::Expert, Test::Parameters];

/// The effects that change it.
pub const SWITCHES: Effects = Effects::STARTS_CLAUSE
    .union(Effects::PICKS_BANKS)
    .union(Effects::STARTS_INDEXING)
    .union(Effects::ENDS_INDEXING)
    .union(Effects::STARTS_EXPERT)
    .union(Effects::ENDS_EXPERT)
    .union(Effects::LOADS_PARAMETERS);

/// The bit of an answer, as in a term.
#[inline(always)]
pub const fn answer(test: Test, holds: bool) -> u64 {
    1 << (test as u32 + if holds { 0 } else { u32::BITS })
}

#[derive(Clone, Copy)]
pub struct Setting {
    /// One for each of its own tests.
    pub answers: u64,
    pub is_indexing: bool,
    /// The high bits of the VGPRs of three sources and the result.
    pub banks: u8,
    /// How many more instructions the open `s_clause` has.
    pub clause: u8,
    /// How many VGPRs the wave is known to have.
    pub vgprs: u16,
}

impl Setting {
    /// With no mode on, and no test that holds.
    pub fn plain() -> Self {
        let answers = OWN_TESTS.iter().fold(0, |all, &test| all | answer(test, false));
        Self { answers, is_indexing: false, banks: 0, clause: 0, vgprs: 256 }
    }

    /// For a checker, which takes any code to load parameters.
    pub fn new(target: Target) -> Self {
        let mut setting = Self::plain();
        setting.set(Test::Wave64, target.wave_size() == WaveSize::Wave64);
        setting.set(Test::Replays, target.may_replay());
        setting.set(Test::Parameters, true);
        setting
    }

    #[inline]
    pub fn holds(&self, test: Test) -> bool {
        self.answers & answer(test, true) != 0
    }

    #[inline]
    pub fn set(&mut self, test: Test, holds: bool) {
        self.answers = self.answers & !answer(test, !holds) | answer(test, holds);
    }

    #[inline]
    pub fn is_mending(&self) -> bool {
        self.holds(Test::Mending)
    }

    /// Whether a mode may send an operand to other registers.
    #[inline]
    pub fn redirects(&self) -> bool {
        self.is_indexing || self.banks != 0
    }

    /// Takes it past an instruction that has these `effects` on it.
    pub fn switch(&mut self, effects: Effects, first_word: u32) {
        let switched =
            |is_on: bool, on, off| is_on && !effects.contains(off) || effects.contains(on);
        self.is_indexing =
            switched(self.is_indexing, Effects::STARTS_INDEXING, Effects::ENDS_INDEXING);
        let is_expert = self.holds(Test::Expert);
        self.set(Test::Expert, switched(is_expert, Effects::STARTS_EXPERT, Effects::ENDS_EXPERT));
        if effects.contains(Effects::LOADS_PARAMETERS) {
            self.set(Test::Parameters, true);
        } else if effects.contains(Effects::PICKS_BANKS) {
            self.banks = first_word as u8;
        } else if effects.contains(Effects::STARTS_CLAUSE) {
            self.clause = (first_word & CLAUSE_LENGTH) as u8 + 1;
        }
    }

    /// Turns on the modes that are on in `other`, and tells whether any was off.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = (self.is_indexing, self.holds(Test::Expert));
        self.is_indexing |= other.is_indexing;
        for test in [Test::Expert, Test::Parameters] {
            self.set(test, self.holds(test) || other.holds(test));
        }
        before != (self.is_indexing, self.holds(Test::Expert))
    }
}
