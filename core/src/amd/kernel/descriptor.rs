//! The 64 bytes that tell the command processor how to start a kernel.

use gpuisa_tables::amd::{DESCRIPTOR_FIELD_NAMES, DescriptorField};
use gpuisa_tables::feature;

use super::field::{
    ACCUM_OFFSET_BLOCKS, SGPR_BLOCKS, USER_SGPR_COUNT, VGPR_BLOCKS, WAVEFRONT_SIZE32,
};
use super::{Registers, facts};
use crate::amd::width::for_wave;
use crate::numbers::numbered;
use crate::{Error, ErrorKind, Target, WaveSize};

const WORDS: usize = 16;
const SGPR_BLOCK: u32 = 8;
/// Where AGPRs share the file of the VGPRs, they start at a multiple of this.
const ACCUM_BLOCK: u32 = 4;
const VCC_SGPRS: u32 = 2;
const XNACK_SGPRS: u32 = 4;
/// All that a chip with the erratum can be granted, and no fewer.
const FIXED_SGPRS: u32 = 96;

numbered! {
    /// A field of a [`Descriptor`]. See [`field`](super::field).
    Field(u16)
}

impl Field {
    /// The name of its directive in llvm-mc, without `.amdhsa_`.
    pub fn name(self) -> Option<&'static str> {
        DESCRIPTOR_FIELD_NAMES.get(usize::from(self.0)).copied()
    }
}

/// A kernel descriptor. It keeps the bits that no field names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    target: Target,
    words: [u32; WORDS],
}

impl Descriptor {
    /// Its size in bytes, which is also its alignment.
    pub const LENGTH: usize = 4 * WORDS;

    /// With llvm-mc's defaults, for the target's wave size and no registers.
    pub fn new(target: Target) -> Result<Self, Error> {
        let mut descriptor = Self { target, words: [0; WORDS] };
        for &place in facts(target)?.fields.iter().flatten() {
            descriptor.write(place, place.default.into());
        }
        if let Some(place) = descriptor.place(WAVEFRONT_SIZE32) {
            descriptor.write(place, (target.wave_size() == WaveSize::Wave32).into());
        }
        descriptor.grant(Registers::default()).map(|()| descriptor)
    }

    /// Reads the one that `bytes` start with. The wave size of `target` plays no part.
    pub fn from_bytes(target: Target, bytes: &[u8]) -> Result<Self, Error> {
        facts(target)?;
        let words =
            bytes.as_chunks().0.first_chunk().ok_or_else(|| Error::truncated(Self::LENGTH))?;
        Ok(Self { target, words: words.map(u32::from_le_bytes) })
    }

    /// Its bytes.
    pub fn to_bytes(&self) -> [u8; Self::LENGTH] {
        let mut bytes = [0; Self::LENGTH];
        let (places, _) = bytes.as_chunks_mut();
        places.iter_mut().zip(self.words).for_each(|(place, word)| *place = word.to_le_bytes());
        bytes
    }

    /// The target to decode the kernel for: the chip, in the wave size that the descriptor gives.
    pub fn target(&self) -> Target {
        let size =
            if self.get(WAVEFRONT_SIZE32) == Some(1) { WaveSize::Wave32 } else { WaveSize::Wave64 };
        self.target.with_wave_size(size).unwrap_or(self.target)
    }

    /// How far the kernel's first instruction is from the descriptor, in bytes.
    pub fn entry_offset(&self) -> i64 {
        let [_, _, _, _, low, high, ..] = self.words;
        (u64::from(high) << 32 | u64::from(low)) as i64
    }

    /// Sets that. The instruction must be at a multiple of 256 bytes.
    pub fn set_entry_offset(&mut self, offset: i64) {
        let [_, _, _, _, low, high, ..] = &mut self.words;
        (*low, *high) = (offset as u32, (offset >> 32) as u32);
    }

    /// The value of a field, if the target has it.
    pub fn get(&self, field: Field) -> Option<u32> {
        self.place(field).map(|place| self.read(place))
    }

    /// Each field that the target has, with its value.
    pub fn fields(&self) -> impl Iterator<Item = (Field, u32)> {
        let all = (0..DESCRIPTOR_FIELD_NAMES.len() as u16).map(Field);
        all.filter_map(|field| Some((field, self.get(field)?)))
    }

    /// Sets a field, and raises `USER_SGPR_COUNT` to what the fields then ask for. On failure it changes
    /// nothing.
    pub fn set(&mut self, field: Field, value: u32) -> Result<(), Error> {
        let mut changed = *self;
        changed.put(field, value)?;
        let places = facts(self.target)?.fields.iter().flatten();
        let asked = places.fold(0, |sum: u32, &place| {
            sum.wrapping_add(u32::from(place.sgprs).wrapping_mul(changed.read(place)))
        });
        changed.put(USER_SGPR_COUNT, asked.max(changed.get(USER_SGPR_COUNT).unwrap_or(0)))?;
        *self = changed;
        Ok(())
    }

    /// Gives the kernel these registers, and those that the hardware keeps behind them. The size of a
    /// block depends on the wave size, so set that first. On failure it changes nothing.
    pub fn grant(&mut self, used: Registers) -> Result<(), Error> {
        let (mut changed, facts) = (*self, facts(self.target)?);
        let blocks =
            |count: u32, block: u32| count.saturating_sub(1).checked_div(block).unwrap_or(0);
        let (vgprs, agprs) = (u32::from(used.vgprs), u32::from(used.agprs));
        let mut vectors = vgprs.max(agprs);
        if self.place(ACCUM_OFFSET_BLOCKS).is_some() {
            changed.put(ACCUM_OFFSET_BLOCKS, blocks(vgprs, ACCUM_BLOCK))?;
            vectors = (blocks(vgprs, ACCUM_BLOCK) + 1) * ACCUM_BLOCK + agprs;
        }
        changed.put(
            VGPR_BLOCKS,
            blocks(vectors, for_wave(&facts.vgpr_block, self.target().conditions()).into()),
        )?;
        if self.place(SGPR_BLOCKS).is_some() {
            let [for_scratch, always] = facts.hidden_sgprs.map(u32::from);
            let needs = [
                (used.vcc, VCC_SGPRS),
                (self.target.may_replay(), XNACK_SGPRS),
                (used.flat_scratch, for_scratch),
            ];
            let hidden = needs
                .iter()
                .filter(|(is_used, _)| *is_used)
                .fold(always, |most, &(_, count)| most.max(count));
            let scalars = u32::from(used.sgprs) + hidden;
            let is_fixed = self.target.has(feature::FIXED_SGPRS);
            if is_fixed && scalars > FIXED_SGPRS {
                return Err(Error::new(ErrorKind::DoesNotFit, "{} can grant only {} SGPRs")
                    .with(self.target)
                    .with(FIXED_SGPRS));
            }
            changed.put(
                SGPR_BLOCKS,
                blocks(if is_fixed { FIXED_SGPRS } else { scalars }, SGPR_BLOCK),
            )?;
        }
        *self = changed;
        Ok(())
    }

    /// How many vector registers it grants. Where AGPRs share their file, those count too.
    pub fn vgprs(&self) -> u32 {
        let block = facts(self.target)
            .map_or(0, |facts| for_wave(&facts.vgpr_block, self.target().conditions()));
        (self.get(VGPR_BLOCKS).unwrap_or(0) + 1) * u32::from(block)
    }

    /// How many scalar registers it grants, with the hidden ones. From gfx10 on a wave has them all.
    pub fn sgprs(&self) -> Option<u32> {
        self.get(SGPR_BLOCKS).map(|blocks| (blocks + 1) * SGPR_BLOCK)
    }

    fn place(&self, field: Field) -> Option<DescriptorField> {
        *facts(self.target).ok()?.fields.get(usize::from(field.0))?
    }

    fn put(&mut self, field: Field, value: u32) -> Result<(), Error> {
        let name = DESCRIPTOR_FIELD_NAMES.get(usize::from(field.0)).unwrap_or(&"such field");
        let lacking = || {
            Error::new(ErrorKind::NotOnTarget, "a descriptor for {} has no {}")
                .with(self.target)
                .with(name)
        };
        let place = self.place(field).ok_or_else(lacking)?;
        if value > maximum(place) {
            return Err(Error::new(
                ErrorKind::DoesNotFit,
                "{} would be {}, but goes only up to {}",
            )
            .with(name)
            .with(value)
            .with(maximum(place)));
        }
        self.write(place, value);
        Ok(())
    }

    fn read(&self, place: DescriptorField) -> u32 {
        self.words
            .get(usize::from(place.start / 32))
            .map_or(0, |word| word >> (place.start % 32) & maximum(place))
    }

    fn write(&mut self, place: DescriptorField, value: u32) {
        if let Some(word) = self.words.get_mut(usize::from(place.start / 32)) {
            *word = *word & !(maximum(place) << (place.start % 32)) | value << (place.start % 32);
        }
    }
}

fn maximum(place: DescriptorField) -> u32 {
    !u32::MAX.unbounded_shl(place.width.into())
}
