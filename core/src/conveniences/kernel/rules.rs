//! What must hold across a descriptor's fields for the chip to run the kernel.

use gpuisa_tables::amd::{ACCUM_BLOCK, BLOCKS_WITH_SHARED, FIXED_SGPRS};
use gpuisa_tables::feature;

use super::Descriptor;
use super::field::*;
use super::limits::{at_most, facts};
use crate::{Error, ErrorKind, WaveSize};

impl Descriptor {
    /// Checks that it asks for no more than the chip has, and that its fields agree with each other.
    pub fn validate(&self) -> Result<(), Error> {
        self.check_wave_size()?;
        self.check_memory()?;
        self.check_vectors()?;
        self.check_scalars()
    }

    fn check_wave_size(&self) -> Result<(), Error> {
        if self.target.has(feature::NO_WAVE64) && self.get(WAVEFRONT_SIZE32) == Some(0) {
            return Err(Error::new(ErrorKind::NotOnTarget, "{} has no wave64").with(self.target));
        }
        Ok(())
    }

    fn check_memory(&self) -> Result<(), Error> {
        let facts = facts(self.target)?;
        let lanes = self.target().wave_size().lanes();
        let (lds, scratch) = (GROUP_SEGMENT_FIXED_SIZE, PRIVATE_SEGMENT_FIXED_SIZE);
        at_most(&"group_segment_fixed_size", self.value(lds), facts.most_lds)?;
        at_most(&"private_segment_fixed_size", self.value(scratch), facts.most_scratch / lanes)?;
        match (self.value(USER_SGPR_KERNARG_PRELOAD_LENGTH), self.value(KERNARG_SIZE)) {
            // A size of 0 is not known.
            (0, _) | (_, 0) => Ok(()),
            (words, size) => {
                let end = 4 * (self.value(USER_SGPR_KERNARG_PRELOAD_OFFSET) + words);
                at_most(&"the end of the preloaded arguments", end, size)
            }
        }
    }

    fn check_vectors(&self) -> Result<(), Error> {
        let [mut most, most_agprs] = facts(self.target)?.most_vectors.map(u32::from);
        if let Some(blocks) = self.get(ACCUM_OFFSET_BLOCKS) {
            at_most(&"the first AGPR's place", (blocks + 1) * ACCUM_BLOCK, self.vgprs())?;
            most += most_agprs;
        }
        at_most(&"the number of VGPRs", self.vgprs(), most)?;
        let left = match self.target().wave_size() {
            WaveSize::Wave32 => 0,
            WaveSize::Wave64 => BLOCKS_WITH_SHARED.saturating_sub(self.value(VGPR_BLOCKS)),
        };
        let name = &"in this wave size and beside these VGPRs, shared_vgpr_count";
        at_most(name, self.value(SHARED_VGPR_COUNT), left / 2)
    }

    fn check_scalars(&self) -> Result<(), Error> {
        let (facts, user) = (facts(self.target)?, self.value(USER_SGPR_COUNT));
        let needs = |message, count: u32| {
            Err(Error::new(ErrorKind::DoesNotFit, message).with(self.target).with(count))
        };
        at_most(&"user_sgpr_count", user, facts.most_user_sgprs.into())?;
        at_most(&"the number of user SGPRs that are enabled", self.asked_user_sgprs(), user)?;
        if let (Some(granted), [_, most]) = (self.sgprs(), facts.most_sgprs) {
            at_most(&"the number of SGPRs with the hidden ones", granted, most.into())?;
            at_most(&"the number of SGPRs that a wave starts with", self.initial_sgprs(), granted)?;
            if self.target.has(feature::FIXED_SGPRS) && granted != FIXED_SGPRS {
                return needs("an erratum of {} needs exactly {} SGPRs", FIXED_SGPRS);
            }
        }
        if !self.is_padded() {
            let message = "in wave32, an erratum of {} needs a user_sgpr_count of at least {}";
            return needs(message, self.padded_user_sgprs());
        }
        Ok(())
    }
}
