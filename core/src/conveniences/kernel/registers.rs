//! The registers that a run of code uses.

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
