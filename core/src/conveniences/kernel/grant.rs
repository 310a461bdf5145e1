//! The registers that a descriptor grants, in the blocks that the hardware allocates.

use gpuisa_tables::amd::{ACCUM_BLOCK, FIXED_SGPRS, PADDED_SGPRS, SGPR_BLOCK, USER_SGPR_ERRATUM};
use gpuisa_tables::feature;

use super::field::*;
use super::limits::{at_most, facts};
use super::{Descriptor, Registers};
use crate::amd::width::for_wave;
use crate::{Error, WaveSize};

impl Descriptor {
    /// Gives the kernel these registers, those that it starts with, and those that the hardware keeps
    /// behind them. On failure it changes nothing.
    pub fn grant(&mut self, used: Registers) -> Result<(), Error> {
        let (mut changed, facts) = (*self, facts(self.target)?);
        let [vgprs, agprs, sgprs] = [used.vgprs, used.agprs, used.sgprs].map(u32::from);
        let ([most_vgprs, most_agprs], [most_sgprs, _]) = (facts.most_vectors, facts.most_sgprs);
        at_most(&"the number of VGPRs", vgprs, most_vgprs.into())?;
        at_most(&"the number of AGPRs", agprs, most_agprs.into())?;
        at_most(&"the number of SGPRs", sgprs, most_sgprs.into())?;

        let mut vectors = vgprs.max(agprs);
        if self.get(ACCUM_OFFSET_BLOCKS).is_some() {
            changed.put(ACCUM_OFFSET_BLOCKS, blocks(vgprs, ACCUM_BLOCK))?;
            vectors = (blocks(vgprs, ACCUM_BLOCK) + 1) * ACCUM_BLOCK + agprs;
        }
        changed.grant_vectors(vectors)?;
        if self.sgprs().is_some() {
            changed.grant_scalars(sgprs + self.hidden_sgprs(used))?;
        }
        changed.grant_initial_sgprs()?;
        self.change_to(changed)
    }

    /// How many vector registers it grants. Where AGPRs share their file, those count too.
    pub fn vgprs(&self) -> u32 {
        (self.value(VGPR_BLOCKS) + 1) * self.vgpr_block()
    }

    /// How many scalar registers it grants, with the hidden ones. From gfx10 on a wave has them all.
    pub fn sgprs(&self) -> Option<u32> {
        self.get(SGPR_BLOCKS).map(|blocks| (blocks + 1) * SGPR_BLOCK)
    }

    pub(super) fn grant_vectors(&mut self, count: u32) -> Result<(), Error> {
        self.put(VGPR_BLOCKS, blocks(count, self.vgpr_block()))
    }

    /// The hardware writes these whether or not the code names them.
    pub(super) fn grant_initial_sgprs(&mut self) -> Result<(), Error> {
        let needed = self.initial_sgprs() + self.hidden_sgprs(Registers::default());
        self.sgprs().map_or(Ok(()), |granted| self.grant_scalars(granted.max(needed)))
    }

    /// How many SGPRs hold a value when a wave starts.
    pub(super) fn initial_sgprs(&self) -> u32 {
        let scratch_offset = self.value(SYSTEM_SGPR_PRIVATE_SEGMENT_WAVEFRONT_OFFSET);
        self.value(USER_SGPR_COUNT) + self.workgroup_sgprs() + scratch_offset
    }

    /// The fewest user SGPRs with which the chip does not hang.
    pub fn padded_user_sgprs(&self) -> u32 {
        let has_erratum = USER_SGPR_ERRATUM.contains(&self.target.chip_number())
            && self.target().wave_size() == WaveSize::Wave32;
        if has_erratum { PADDED_SGPRS.saturating_sub(self.workgroup_sgprs()) } else { 0 }
    }

    pub(super) fn is_padded(&self) -> bool {
        self.value(USER_SGPR_COUNT) >= self.padded_user_sgprs()
    }

    fn grant_scalars(&mut self, count: u32) -> Result<(), Error> {
        let (is_fixed, [_, most]) =
            (self.target.has(feature::FIXED_SGPRS), facts(self.target)?.most_sgprs);
        let most = if is_fixed { FIXED_SGPRS } else { most.into() };
        at_most(&"the number of SGPRs with the hidden ones", count, most)?;
        self.put(SGPR_BLOCKS, blocks(if is_fixed { FIXED_SGPRS } else { count }, SGPR_BLOCK))
    }

    fn workgroup_sgprs(&self) -> u32 {
        let ids =
            [SYSTEM_SGPR_WORKGROUP_ID_X, SYSTEM_SGPR_WORKGROUP_ID_Y, SYSTEM_SGPR_WORKGROUP_ID_Z];
        ids.into_iter().fold(self.value(SYSTEM_SGPR_WORKGROUP_INFO), |sum, id| sum + self.value(id))
    }

    /// How many SGPRs the hardware keeps behind those of `used`.
    pub fn hidden_sgprs(&self, used: Registers) -> u32 {
        used.hidden_sgprs(self.target, self.target.may_replay())
    }

    fn vgpr_block(&self) -> u32 {
        let conditions = self.target().conditions();
        facts(self.target).map_or(0, |facts| for_wave(&facts.vgpr_block, conditions).into())
    }
}

/// What a field holds for `count` registers: one less than their blocks.
fn blocks(count: u32, block: u32) -> u32 {
    count.saturating_sub(1).checked_div(block).unwrap_or(0)
}
