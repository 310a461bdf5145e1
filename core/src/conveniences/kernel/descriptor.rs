//! The 64 bytes that tell the command processor how to start a kernel.

use gpuisa_tables::amd::{
    DESCRIPTOR_FIELD_NAMES, DESCRIPTOR_WORDS, DescriptorField, ENTRY_OFFSET_WORD,
};

use super::Registers;
use super::field::{USER_SGPR_COUNT, WAVEFRONT_SIZE32};
use super::limits::{at_most, facts};
use crate::types::numbers::{constants, numbered};
use crate::{Error, ErrorKind, Target, WaveSize};

const WORDS: usize = DESCRIPTOR_WORDS as usize;
const ENTRY: usize = ENTRY_OFFSET_WORD as usize;

numbered! {
    /// A field of a [`Descriptor`]. See [`field`](super::field).
    Field(u16)
}

constants! {
    /// The fields of a [`Descriptor`](crate::amd::kernel::Descriptor), named as in llvm-mc's `.amdhsa_` directives.
    /// Those that end in `_BLOCKS` are for [`grant`](crate::amd::kernel::Descriptor::grant) to set.
    field: Field from for_each_amd_descriptor_field
}

impl Field {
    /// The name of its directive in llvm-mc, without `.amdhsa_`.
    pub fn name(self) -> Option<&'static str> {
        DESCRIPTOR_FIELD_NAMES.get(usize::from(self.0)).copied()
    }
}

/// A kernel descriptor. It keeps the bits that no field names.
///
/// A change is refused if it would make the descriptor fail to [`validate`](Self::validate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub(super) target: Target,
    words: [u32; WORDS],
}

impl Descriptor {
    /// Its size in bytes, which is also its alignment.
    pub const LENGTH: usize = 4 * WORDS;

    /// With llvm-mc's defaults and what the chip needs, for the target's wave size and no registers.
    pub fn new(target: Target) -> Result<Self, Error> {
        let mut descriptor = Self { target, words: [0; WORDS] };
        for &place in facts(target)?.fields.iter().flatten() {
            descriptor.write(place, place.default.into());
        }
        if let Some(place) = descriptor.place(WAVEFRONT_SIZE32) {
            descriptor.write(place, (target.wave_size() == WaveSize::Wave32).into());
        }
        descriptor.put(USER_SGPR_COUNT, descriptor.padded_user_sgprs())?;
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
        (u64::from(self.words[ENTRY + 1]) << 32 | u64::from(self.words[ENTRY])) as i64
    }

    /// Sets that. The instruction must be at a multiple of 256 bytes.
    pub fn set_entry_offset(&mut self, offset: i64) {
        (self.words[ENTRY], self.words[ENTRY + 1]) = (offset as u32, (offset >> 32) as u32);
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

    /// Sets a field, and keeps the others true: `USER_SGPR_COUNT` rises to what the fields and the chip
    /// then ask for, and the registers that were granted stay so. On failure it changes nothing.
    ///
    /// The workgroup's IDs arrive behind the user SGPRs, so read that count once the fields are set.
    pub fn set(&mut self, field: Field, value: u32) -> Result<(), Error> {
        let (mut changed, was_padded) = (*self, self.is_padded());
        changed.put(field, value)?;
        if field == WAVEFRONT_SIZE32 {
            changed.grant_vectors(self.vgprs())?;
        }
        // Padding moves the IDs, so it overrules neither the caller's count nor that of finished code.
        let padded =
            if was_padded && field != USER_SGPR_COUNT { changed.padded_user_sgprs() } else { 0 };
        let count = changed.asked_user_sgprs().max(padded).max(changed.value(USER_SGPR_COUNT));
        changed.put(USER_SGPR_COUNT, count)?;
        if changed.initial_sgprs() > self.initial_sgprs() {
            changed.grant_initial_sgprs()?;
        }
        self.change_to(changed)
    }

    /// A rule that a descriptor from elsewhere breaks already does not bar other changes to it.
    pub(super) fn change_to(&mut self, changed: Self) -> Result<(), Error> {
        let outcome = changed.validate();
        if outcome != self.validate() {
            outcome?;
        }
        *self = changed;
        Ok(())
    }

    /// How many user SGPRs the fields ask for.
    pub fn asked_user_sgprs(&self) -> u32 {
        let places = facts(self.target).into_iter().flat_map(|facts| facts.fields).flatten();
        places.fold(0, |sum, &place| {
            sum.wrapping_add(u32::from(place.sgprs).wrapping_mul(self.read(place)))
        })
    }

    /// How many user SGPRs a field asks for, if it is 1.
    pub(super) fn sgprs_for(&self, field: Field) -> u32 {
        self.place(field).map_or(0, |place| place.sgprs.into())
    }

    /// The value of a field, or 0 if the target lacks it.
    pub(super) fn value(&self, field: Field) -> u32 {
        self.get(field).unwrap_or(0)
    }

    fn place(&self, field: Field) -> Option<DescriptorField> {
        *facts(self.target).ok()?.fields.get(usize::from(field.0))?
    }

    /// Writes one field and no other, as a directive does. Unlike [`set`](Self::set), it can leave the
    /// descriptor invalid.
    pub fn put(&mut self, field: Field, value: u32) -> Result<(), Error> {
        let name = DESCRIPTOR_FIELD_NAMES.get(usize::from(field.0)).unwrap_or(&"such field");
        let lacking = || {
            Error::new(ErrorKind::NotOnTarget, "a descriptor for {} has no {}")
                .with(self.target)
                .with(name)
        };
        let place = self.place(field).ok_or_else(lacking)?;
        at_most(name, value, maximum(place))?;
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
