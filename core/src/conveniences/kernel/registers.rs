//! The registers that a run of code uses.

use gpuisa_tables::amd::{VCC_SGPRS, XNACK_SGPRS};

use super::limits::facts;
use crate::{Error, Instruction, RegisterFile, Target, instructions};

/// How many registers of each file some code needs: one more than the highest that it names. It
/// cannot know of those that the code reaches through `m0` or another mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Registers {
    /// Vector registers.
    pub vgprs: u16,
    /// Accumulator registers.
    pub agprs: u16,
    /// Scalar registers, without the following.
    pub sgprs: u16,
    /// Whether it uses `vcc`.
    pub vcc: bool,
    /// Whether it uses `flat_scratch`.
    pub flat_scratch: bool,
}

impl Registers {
    /// Those of all instructions in `code`, which must all decode.
    pub fn used_by(target: Target, code: &[u8]) -> Result<Self, Error> {
        let mut used = Self::default();
        for (_, decoded) in instructions(target, code) {
            used.add(&decoded?);
        }
        Ok(used)
    }

    /// How many SGPRs a kernel needs behind its own, for `vcc`, `flat_scratch` and, if an access
    /// [may be replayed](Target::may_replay), `xnack_mask`.
    pub fn hidden_sgprs(self, target: Target, may_replay: bool) -> u32 {
        let [for_scratch, always] =
            facts(target).map_or([0; 2], |facts| facts.hidden_sgprs.map(u32::from));
        let needs = [
            (self.vcc, VCC_SGPRS),
            // Where the mask takes SGPRs at all, they lie between the two others.
            (may_replay && XNACK_SGPRS < for_scratch, XNACK_SGPRS),
            (self.flat_scratch, for_scratch),
        ];
        needs.iter().filter(|(is_used, _)| *is_used).fold(always, |most, &(_, it)| most.max(it))
    }

    /// Counts in those that `instruction` reads or writes.
    pub fn add(&mut self, instruction: &Instruction) {
        for register in instruction.reads().chain(instruction.writes()) {
            let end = register.first.saturating_add(register.count.into());
            match register.file {
                RegisterFile::V => self.vgprs = self.vgprs.max(end),
                RegisterFile::A => self.agprs = self.agprs.max(end),
                RegisterFile::S => self.sgprs = self.sgprs.max(end),
                RegisterFile::VCC => self.vcc = true,
                RegisterFile::FLAT_SCRATCH => self.flat_scratch = true,
                _ => {}
            }
        }
    }
}
