//! The modes of a wave, and what else decides which rules hold.

use gpuisa_tables::amd::hazard::{Effects, Hazards, Involvement, Term, Test};

use crate::amd::patch::CLAUSE_LENGTH;
use crate::{Target, WaveSize};

/// The effects that change it.
pub const SWITCHES: Effects = Effects::STARTS_CLAUSE
    .union(Effects::PICKS_BANKS)
    .union(Effects::STARTS_INDEXING)
    .union(Effects::ENDS_INDEXING)
    .union(Effects::STARTS_EXPERT)
    .union(Effects::ENDS_EXPERT)
    .union(Effects::LOADS_PARAMETERS);

/// The set that has `test` if it `holds`.
#[inline(always)]
pub const fn answer(test: Test, holds: bool) -> u32 {
    (holds as u32) << test as u32
}

#[derive(Clone, Copy)]
pub struct Setting {
    /// All that an instruction can be involved in here.
    pub allowed: Involvement,
    terms: &'static [Term],
    /// The spec's settings that hold.
    holding: u32,
    pub is_indexing: bool,
    /// The high bits of the VGPRs of three sources and the result.
    pub banks: u8,
    /// How many more instructions the open `s_clause` has.
    pub clause: u8,
    /// How many VGPRs the wave is known to have.
    pub vgprs: u16,
}

impl Setting {
    /// For a checker, which takes any code to load parameters. Around a call, a new tracker would be copied on the stack.
    #[inline(always)]
    pub fn new(target: Target, &Hazards { by_settings: terms, .. }: &Hazards) -> Self {
        let holding = answer(Test::Wave64, target.wave_size() == WaveSize::Wave64)
            | answer(Test::Replays, target.may_replay())
            | answer(Test::Parameters, true);
        let allowed = Involvement::of(terms, holding);
        Self { allowed, terms, holding, is_indexing: false, banks: 0, clause: 0, vgprs: 256 }
    }

    #[inline]
    pub fn holding(&self) -> u32 {
        self.holding
    }

    #[inline]
    pub fn holds(&self, test: Test) -> bool {
        self.holding & answer(test, true) != 0
    }

    #[inline]
    pub fn set(&mut self, test: Test, holds: bool) {
        if self.holds(test) != holds {
            self.holding ^= answer(test, true);
            self.allowed = Involvement::of(self.terms, self.holding);
        }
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
