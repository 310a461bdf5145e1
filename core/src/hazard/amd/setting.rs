//! The modes of a wave, and what else decides which rules hold.

use gpuisa_tables::amd::hazard::Effects;

/// How many the operand of `s_clause` tells apart.
pub const CLAUSE_LENGTHS: u8 = 64;

#[derive(Clone, Copy)]
pub struct Setting {
    pub is_mending: bool,
    pub is_followed: bool,
    pub is_indexing: bool,
    pub is_expert: bool,
    pub may_load_parameters: bool,
    /// The high bits of the VGPRs of three sources and the result.
    pub banks: u8,
    /// How many more instructions the open `s_clause` has.
    pub clause: u8,
    /// How many VGPRs the wave is known to have.
    pub vgprs: u16,
}

impl Setting {
    pub const fn new(is_mending: bool) -> Self {
        let (is_followed, is_indexing, is_expert, may_load_parameters) =
            (false, false, false, !is_mending);
        Self {
            is_mending,
            is_followed,
            is_indexing,
            is_expert,
            may_load_parameters,
            banks: 0,
            clause: 0,
            vgprs: 256,
        }
    }

    /// Takes it past an instruction, whose `first_word` is only asked for where it matters.
    pub fn pass(&mut self, effects: Effects, first_word: impl FnOnce() -> u32) {
        self.clause = self.clause.saturating_sub(1);
        let switched =
            |is_on: bool, on, off| is_on && !effects.contains(off) || effects.contains(on);
        self.is_indexing =
            switched(self.is_indexing, Effects::STARTS_INDEXING, Effects::ENDS_INDEXING);
        self.is_expert = switched(self.is_expert, Effects::STARTS_EXPERT, Effects::ENDS_EXPERT);
        self.may_load_parameters |= effects.contains(Effects::LOADS_PARAMETERS);
        if effects.contains(Effects::PICKS_BANKS) {
            self.banks = first_word() as u8;
        } else if effects.contains(Effects::STARTS_CLAUSE) {
            self.clause = first_word() as u8 % CLAUSE_LENGTHS + 1;
        }
    }

    /// Turns on the modes that are on in `other`, and tells whether any was off.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = (self.is_indexing, self.is_expert);
        self.is_indexing |= other.is_indexing;
        self.is_expert |= other.is_expert;
        self.may_load_parameters |= other.may_load_parameters;
        before != (self.is_indexing, self.is_expert)
    }
}
