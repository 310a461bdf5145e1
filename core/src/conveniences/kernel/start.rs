//! The registers that hold something when a wave starts.

use super::field::*;
use super::limits::facts;
use super::{Descriptor, Field};
use crate::amd::{s, ttmp, v};
use crate::{Axis, Error, Register, Target};

const WORKGROUP_IDS: [Field; 3] =
    [SYSTEM_SGPR_WORKGROUP_ID_X, SYSTEM_SGPR_WORKGROUP_ID_Y, SYSTEM_SGPR_WORKGROUP_ID_Z];

/// Where an ID is. Some chips pack several into one register, so portable code takes
/// `register >> shift & mask()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Id {
    /// The register that has it.
    pub register: Register,
    /// Its lowest bit.
    pub shift: u8,
    /// How many bits it has.
    pub width: u8,
}

impl Id {
    /// As many ones as it has bits.
    pub const fn mask(self) -> u32 {
        !u32::MAX.unbounded_shl(self.width as u32)
    }
}

impl Descriptor {
    /// That of a plain kernel, which starts with the pointer to its arguments and with every ID. With a
    /// `stack`, in bytes for each work-item, it also starts with what the chip needs to reach that.
    ///
    /// ```
    /// use gpuisa::amd::{kernel::Descriptor, s, ttmp};
    /// use gpuisa::{Axis, Target};
    ///
    /// let [old, new] = [Target::GFX900, Target::GFX1201].map(|it| Descriptor::plain(it, 0).unwrap());
    /// assert_eq!(old.kernarg_ptr(), Some(s(0).span(2)));
    /// assert_eq!(old.workgroup_id(Axis::Z).map(|it| (it.register, it.shift)), Some((s(4), 0)));
    /// assert_eq!(new.workgroup_id(Axis::Z).map(|it| (it.register, it.shift)), Some((ttmp(7), 16)));
    /// ```
    pub fn plain(target: Target, stack: u32) -> Result<Self, Error> {
        let mut plain = Self::new(target)?;
        let for_stack = [
            USER_SGPR_PRIVATE_SEGMENT_BUFFER,
            SYSTEM_SGPR_PRIVATE_SEGMENT_WAVEFRONT_OFFSET,
            ENABLE_PRIVATE_SEGMENT,
        ];
        for field in for_stack {
            if stack != 0 && plain.get(field).is_some() {
                plain.put(field, 1)?;
            }
        }
        WORKGROUP_IDS.into_iter().try_for_each(|field| plain.put(field, 1))?;
        plain.put(USER_SGPR_KERNARG_SEGMENT_PTR, 1)?;
        plain.put(SYSTEM_VGPR_WORKITEM_ID, Axis::Z as u32)?;
        plain.put(PRIVATE_SEGMENT_FIXED_SIZE, stack)?;
        plain.put(USER_SGPR_COUNT, plain.asked_user_sgprs().max(plain.padded_user_sgprs()))?;
        plain.grant_initial_sgprs()?;
        plain.validate().map(|()| plain)
    }

    /// The registers that a field such as `USER_SGPR_DISPATCH_PTR` asks for, if it is set.
    pub fn user_sgprs(&self, field: Field) -> Option<Register> {
        let counts = self.fields().map(|(field, value)| (field, self.sgprs_for(field) * value));
        let mut first = 0;
        for (each, count) in counts.filter(|&(_, count)| count != 0) {
            if each == field {
                return Some(s(first as u16).span(count as u8));
            }
            first += count;
        }
        None
    }

    /// The pair that points to the kernel's arguments, if it asks for that.
    pub fn kernarg_ptr(&self) -> Option<Register> {
        self.user_sgprs(USER_SGPR_KERNARG_SEGMENT_PTR)
    }

    /// The register with the wave's offset in the scratch buffer, on a chip that does not add it by itself.
    pub fn scratch_offset(&self) -> Option<Register> {
        let is_there = self.value(SYSTEM_SGPR_PRIVATE_SEGMENT_WAVEFRONT_OFFSET) != 0;
        is_there.then(|| s(self.initial_sgprs().wrapping_sub(1) as u16))
    }

    /// The workgroup's place in the grid, if the kernel asks for it.
    pub fn workgroup_id(&self, axis: Axis) -> Option<Id> {
        let (facts, is_set) = (facts(self.target).ok()?, |&field: &Field| self.value(field) != 0);
        let earlier = WORKGROUP_IDS.into_iter().take(axis as usize).filter(is_set).count();
        let register = match axis.pick(facts.workgroup_id_ttmps) {
            0 => s(self.value(USER_SGPR_COUNT) as u16 + earlier as u16),
            number => ttmp(number.into()),
        };
        let [shift, width] =
            [facts.workgroup_id_shifts, facts.workgroup_id_widths].map(|all| axis.pick(all));
        is_set(&axis.pick(WORKGROUP_IDS)).then_some(Id { register, shift, width })
    }

    /// The work-item's place in its workgroup, if the kernel asks for it.
    pub fn workitem_id(&self, axis: Axis) -> Option<Id> {
        let facts = facts(self.target).ok()?;
        let [number, shift] =
            [facts.workitem_id_vgprs, facts.workitem_id_shifts].map(|all| axis.pick(all));
        let id = Id { register: v(number.into()), shift, width: facts.workitem_id_width };
        (self.value(SYSTEM_VGPR_WORKITEM_ID) >= axis as u32).then_some(id)
    }
}
