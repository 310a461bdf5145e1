//! Building: choosing a form, and adding the guard and the control bits.

use core::hint::cold_path;

use super::{CLASS_BITS, Candidate, FILES, Index, NOWHERE, Plan, class};
use crate::fast::{Aim, Encoded, Miss, Operands};
use crate::sass::common;
use crate::tag;

/// The classes of some arguments, in turn.
#[derive(Clone, Copy)]
pub struct Signature(pub(super) u32);

impl Signature {
    pub const EMPTY: Self = Self(1);

    #[inline(always)]
    pub fn and(self, operand: u64) -> Self {
        static CLASSES: [u8; 256] = {
            let (mut classes, mut tag) = ([0; 256], 0);
            while tag < classes.len() {
                classes[tag] = class(tag as u8, FILES);
                tag += 1;
            }
            classes
        };
        Self(self.0 << CLASS_BITS | u32::from(CLASSES[usize::from(operand as u8)]))
    }
}

/// A guard and control bits as a caller gives them.
#[derive(Clone, Copy)]
pub struct Schedule {
    guard: u64,
    control: u64,
}

impl Schedule {
    /// The guard is a register's file, count and number, and a flag. The bytes of `control` are the stall, the
    /// yield flag, the write barrier, the read barrier, the wait mask and zeros.
    #[inline(always)]
    pub const fn new(kind: [u8; 2], number: u16, negated: u32, control: u64) -> Self {
        Self {
            guard: (negated as u64) << 32 | (number as u64) << 16 | u16::from_le_bytes(kind) as u64,
            control,
        }
    }

    /// Such bytes. A barrier that is none is all ones.
    #[inline(always)]
    pub fn control(stall: u8, yields: bool, barriers: [Option<u8>; 2], wait_mask: u8) -> u64 {
        let [write, read] = barriers.map(|it| it.map_or(u8::MAX, |number| number.min(u8::MAX - 1)));
        u64::from_le_bytes([stall, yields.into(), write, read, wait_mask, 0, 0, 0])
    }

    /// The bits of the guard, and the files with which a form can have it, as in a plan.
    #[inline(always)]
    fn guard(self) -> (u128, u8) {
        let ([.., p, up], last) = (FILES, common::GUARD.maximum());
        if self.guard == Self::new([p, 1], last as u16, 0, 0).guard {
            return (common::GUARD.place(last), 3);
        }
        let (number, negated) = ((self.guard >> 16) as u32 & last, (self.guard >> 32) as u32 & 1);
        let is_of =
            |file| u8::from(self.guard == Self::new([file, 1], number as u16, negated, 0).guard);
        let files = if (number, negated) == (last, 0) { 0 } else { is_of(p) | is_of(up) << 1 };
        (common::GUARD.place(number) | common::GUARD_NOT.place(negated), files)
    }
}

impl Plan {
    #[inline(always)]
    fn aim(&self, operands: &Operands) -> Aim {
        match operands.get(usize::from(self.aim)) {
            _ if self.aim == NOWHERE => Aim::Nowhere,
            Some(&distance) if distance as u8 == tag::BRANCH => {
                Aim::By((distance >> tag::PAYLOAD) as i32)
            }
            _ => Aim::Anywhere,
        }
    }

    /// `word` with a guard and control bits, if they are surely legal.
    #[inline(always)]
    fn schedule(&self, word: u128, schedule: Schedule) -> Option<u128> {
        let ((guard, guards), control) = (schedule.guard(), schedule.control);
        let largest = [
            common::STALL.maximum() as u8,
            1,
            u8::MAX,
            u8::MAX,
            common::WAIT_MASK.maximum() as u8,
            0,
            0,
            0,
        ];
        let [stall, yields, write, read, wait, ..] = control.to_le_bytes();
        // No barrier is all ones in its field too, and so one more than it is 0.
        let barriers = u32::from(write.wrapping_add(1) | read.wrapping_add(1));
        if self.guards & guards == 0
            || control & !u64::from_le_bytes(largest) != 0
            || barriers > common::WRITE_BARRIER.maximum()
        {
            return None;
        }
        let idle = common::WRITE_BARRIER.place(u32::MAX) | common::READ_BARRIER.place(u32::MAX);
        let control = common::STALL.place(stall.into())
            | common::NO_YIELD.place((yields ^ 1).into())
            | common::WRITE_BARRIER.place(write.into())
            | common::READ_BARRIER.place(read.into())
            | common::WAIT_MASK.place(wait.into());
        let (reuse, half) = (common::REUSE.get(&word.into()), 16 * u32::from(yields ^ 1));
        let is_allowed = ((control ^ idle) >> 96) as u32 & self.idle == 0
            && self.stalls >> (half + u32::from(stall)) & 1 == 1
            && (reuse == 0 || stall != 0 && self.reuses >> (half + reuse) & 1 == 1);
        is_allowed.then_some(word | control | guard)
    }
}

impl Index {
    /// The first form that takes all this. `write` gets each form whose layout does not do, with its modifiers
    /// written. `schedule` gets the row and the word that are chosen. It gives the row and the plan too, if the layout did.
    #[inline(always)]
    pub fn build(
        &self,
        opcode: u16,
        (operands, signature): (&Operands, Signature),
        settings: impl Iterator<Item = (u32, i32)> + Clone,
        write: impl Fn(&Candidate, &Plan, u128) -> Result<u128, Miss>,
        schedule: impl FnOnce(u16, u128) -> Option<Schedule>,
    ) -> Option<(Encoded, Option<(u16, &'static Plan)>)> {
        for (candidate, plan) in self.by_opcode(opcode, signature) {
            let mut form = Some((candidate.row, plan));
            let written = plan.with_modifiers(settings.clone()).and_then(|start| {
                if candidate.omitted == 0
                    && let (bits, 0) = plan.write(operands)?
                {
                    return Ok(start | bits);
                }
                cold_path();
                form = None;
                write(candidate, plan, start)
            });
            match written {
                Ok(word) if !plan.forbids(word) => {
                    let bits = plan.schedule(
                        word,
                        schedule(candidate.row, word).filter(|_| plan.aligns(word))?,
                    )?;
                    let (length, aim) = (size_of::<u128>() as u8, plan.aim(operands));
                    return Some((Encoded { bits, length, aim }, form));
                }
                Err(Miss::Unsure) => return None,
                _ => cold_path(),
            }
        }
        None
    }
}
