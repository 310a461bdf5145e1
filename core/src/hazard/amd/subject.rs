//! An instruction, as the rules see it.

use gpuisa_tables::amd::Flow;
use gpuisa_tables::amd::hazard::{Effects, Hazards, Involvement, Parts, Span, registers};
use gpuisa_tables::picked;

use super::answers::HARDWARE_REGISTERS;
use super::cures::{Counts, first_word};
use super::setting::{SWITCHES, Setting};
use super::uses::{SOURCES, Uses};
use crate::{Instruction, Value};

/// Its uses are last for the reason that their list is.
#[derive(Default)]
#[repr(C)]
pub struct Subject {
    pub involvement: Involvement,
    pub opcode: u16,
    pub flow: Flow,
    /// It picks one of four distances for its debts.
    pub pace: u8,
    /// Its wait states beyond the one of any instruction.
    pub pause: u8,
    /// Its first word, if it switches a mode.
    pub first_word: u32,
    /// What it waits for.
    pub counts: Counts,
    pub uses: Uses,
}

impl Subject {
    /// Takes what it is involved in where these tests are `holding`.
    #[inline(never)]
    pub fn involve(&mut self, hazards: &Hazards, holding: u32, setting: &Setting) {
        self.involvement =
            Involvement::of(hazards.terms_of(self.opcode), holding).and(&setting.allowed);
        self.pace = pace(&self.involvement);
    }

    /// Takes what only its bits tell. A caller may have the first `word` at hand.
    #[inline(never)]
    pub fn read_word(&mut self, hazards: &Hazards, instruction: &Instruction, word: Option<u32>) {
        if self.has(Effects::PAUSES) {
            if let Some(Value::Immediate(more)) = instruction.operand(0).map(|it| it.value()) {
                self.pause = more as u8 & hazards.longest_pause.wrapping_sub(1);
            }
            return;
        }
        self.first_word = word.unwrap_or_else(|| first_word(instruction));
        if self.has(Effects::GETS_HWREG | Effects::SETS_HWREG) {
            let start = registers::HWREG.start + (self.first_word % HARDWARE_REGISTERS) as u16;
            let parts =
                if self.has(Effects::GETS_HWREG) { Parts::IMPLIED } else { Parts::IMPLIED_RESULT };
            self.uses.add(parts, Span { start, end: start + 1 });
        }
        // A register adds to the count.
        if let Some(wait) = picked(hazards.waits, self.involvement.waits).next()
            && (wait.blank.is_none() || !self.uses.may_have(SOURCES))
        {
            self.counts = Counts::in_word(wait, self.first_word);
        }
    }

    /// Whether a stream needs to keep nothing of it but its debts.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.flow == Flow::Next && !self.has(Effects::STARTS_CLAUSE)
    }

    #[inline]
    pub fn has(&self, effects: Effects) -> bool {
        self.involvement.effects.intersects(effects)
    }
}

/// Whether the rules need more of such an instruction than its registers.
#[inline(always)]
pub fn needs_word(involvement: &Involvement) -> bool {
    const IN_WORD: Effects =
        SWITCHES.union(Effects::PAUSES).union(Effects::GETS_HWREG).union(Effects::SETS_HWREG);
    involvement.effects.intersects(IN_WORD) || involvement.waits != 0
}

#[inline(always)]
pub fn pace(involvement: &Involvement) -> u8 {
    involvement.paces.trailing_zeros() as u8 % 4
}
