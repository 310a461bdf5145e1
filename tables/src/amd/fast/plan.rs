//! What a plan tells of an instruction's bits and modifiers.

use super::{Built, ELSEWHERE, Entry, INTRICATE, LACKED, OFFSET, Plan, REQUIRED, USES};
use crate::fast::{Encoded, Miss};

#[inline]
fn joined([first, second, third]: [u32; 3]) -> u128 {
    u128::from(third) << 64 | u128::from(u64::from(second) << 32 | u64::from(first))
}

impl Plan {
    /// The bits of `entry` with all operands zero, and the default modifiers.
    #[inline]
    pub fn start(&self, entry: &Entry) -> u128 {
        joined(self.blank) | u128::from(entry.op_bits)
    }

    /// Whether an instruction has all the bits of `entry` that the plan does not read.
    #[inline]
    pub fn frames(&self, entry: &Entry, bits: u128) -> bool {
        (bits ^ self.start(entry)) & joined(self.frame_mask) == 0
    }

    /// Whether it also has the plan's own modifier values, and no other form may take it.
    #[inline(always)]
    pub(super) fn is_plain(&self, entry: &Entry, bits: u128) -> bool {
        (bits ^ self.start(entry)) & joined(self.plain_mask) == 0 && !self.yields(bits)
    }

    /// Whether another form may take an instruction.
    #[inline]
    pub fn yields(&self, bits: u128) -> bool {
        bits as u64 & self.yield_mask == self.yield_bits
    }

    /// Adds the bits of `entry` to those of the operands, unless something is left to check.
    #[inline(always)]
    pub fn complete(&self, entry: &Entry, built: Built) -> Option<Encoded> {
        let encoded = built.with(self.start(entry));
        (built.on_bus < self.doubtful_bus && !self.yields(encoded.bits)).then_some(encoded)
    }

    /// The modifier values of an instruction, if only its offset differs from the plan's own.
    #[inline(always)]
    pub fn read_values(&self, bits: u128) -> Option<u64> {
        let changed =
            (bits ^ joined(self.blank)) & joined(self.plain_mask) & !joined(self.frame_mask);
        if changed == 0 {
            return Some(self.values);
        }
        let offset = changed.rotate_left(self.offset_rotation.into());
        (offset & !u128::from(self.offset_mask) == 0).then_some(self.values | offset as u64)
    }

    /// The bits that hold what such values differ by.
    #[inline]
    pub fn write_values(&self, values: u64) -> Option<u128> {
        match values ^ self.values {
            0 => Some(0),
            offset if offset & !self.offset_mask != 0 => None,
            offset => Some(u128::from(offset).rotate_right(self.offset_rotation.into())),
        }
    }

    /// The same for these modifiers. Each that is neither a flag nor the offset is for `write_other`.
    #[inline(always)]
    pub fn write_settings(
        &self,
        settings: impl Iterator<Item = (u32, i32)>,
        mut write_other: impl FnMut(u32, i32) -> Result<(), Miss>,
    ) -> Result<u128, Miss> {
        let (mut bits, mut given, mut required) = (0, 0u128, 0);
        for (modifier, value) in settings {
            let uses = USES.get(usize::from(self.uses)).ok_or(Miss::Unsure)?;
            let (own, member) = (*uses.get(modifier as usize).ok_or(Miss::Unsure)?, 1 << modifier);
            (given & member == 0).then_some(()).ok_or(Miss::Unsure)?;
            (given, required) = (given | member, required + u8::from(own & REQUIRED != 0));
            let offset = || u64::from(value as u32).rotate_left(self.offset_mask.trailing_zeros());
            match own & !REQUIRED {
                LACKED => return Err(Miss::Refused),
                ELSEWHERE if value == 1 => return Err(Miss::Refused),
                OFFSET if let Some(offset) = self.write_values(self.values ^ offset()) => {
                    bits |= offset
                }
                bit if bit < INTRICATE && value == 1 => bits |= 1 << bit,
                _ => write_other(modifier, value)?,
            }
        }
        if required == self.required { Ok(bits) } else { Err(Miss::Refused) }
    }
}
