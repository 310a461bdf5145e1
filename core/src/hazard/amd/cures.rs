//! The instructions that go before one that comes too soon.

use gpuisa_tables::amd::hazard::{Cure, Hazards, MOST_COUNTERS, Wait};
use gpuisa_tables::members;

use crate::amd::{NULL, op};
use crate::{Error, Instruction, build};

/// The counts to wait for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// A bit for each counter that has one.
    pub given: u32,
    values: [u8; MOST_COUNTERS],
}

impl Counts {
    /// Those that `wait` has in its first word.
    pub fn in_word(wait: &Wait, word: u32) -> Self {
        let mut counts = Self::default();
        // A field of ones waits for nothing.
        for &(counter, mask) in
            wait.counts.iter().filter(|&&(_, mask)| mask == 0 || word & mask != mask)
        {
            let places = members(mask).zip(0..u8::BITS);
            counts.lower(
                counter,
                places.fold(0, |all, (from, to)| all | (word >> from & 1) << to) as u8,
            );
        }
        counts
    }

    #[inline]
    pub fn get(&self, counter: u8) -> Option<u8> {
        let is_given = self.given.wrapping_shr(counter.into()) & 1 != 0;
        self.values.get(usize::from(counter)).copied().filter(|_| is_given)
    }

    /// Waits for this count too.
    pub fn lower(&mut self, counter: u8, count: u8) {
        let count = self.get(counter).map_or(count, |earlier| earlier.min(count));
        self.values.get_mut(usize::from(counter)).into_iter().for_each(|value| *value = count);
        self.given |= 1u32.wrapping_shl(counter.into());
    }

    /// The operand of `wait`, if it is the one for some of them. Those are taken out.
    #[inline]
    fn serve(&mut self, wait: &Wait) -> Option<u32> {
        let served = self.given & wait.counters;
        (served != 0 && (served == wait.counters || !wait.is_joint)).then_some(())?;
        let field = |&(counter, mask): &(u8, u32)| {
            let Some(count) = self.get(counter) else { return mask };
            members(mask)
                .zip(0..u8::BITS)
                .fold(0, |all, (to, from)| all | u32::from(count >> from & 1) << to)
        };
        let operand = wait.counts.iter().map(field).fold(0, |all, field| all | field);
        self.given ^= served;
        Some(operand)
    }
}

/// All that one instruction needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cures {
    counts: Counts,
    has_scalar_move: bool,
    has_vector_move: bool,
    vector_no_ops: u8,
    wait_states: u8,
    /// Whether an `s_nop` must follow it.
    pub needs_no_op_behind: bool,
}

impl Cures {
    /// Tells whether there is such a cure.
    pub(super) fn add(&mut self, cure: Cure, amount: u8) -> bool {
        match cure {
            Cure::Wait(counter) => self.counts.lower(counter, amount),
            Cure::SMovNull => self.has_scalar_move = true,
            Cure::VMovInPlace => self.has_vector_move = true,
            Cure::VNop => self.vector_no_ops = self.vector_no_ops.saturating_add(amount),
            Cure::SNop => self.wait_states = self.wait_states.saturating_add(amount),
            Cure::SNopBehind => self.needs_no_op_behind = true,
            Cure::None => return false,
        }
        true
    }

    /// Whether it needs nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Gives `each` the words that go before `consumer`, in order.
    pub(super) fn each(
        &self,
        hazards: &Hazards,
        consumer: &Instruction,
        each: &mut dyn FnMut(u32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (target, mut counts) = (consumer.target(), self.counts);
        for wait in hazards.waits {
            if counts.given == 0 {
                break;
            } else if let Some(word) = wait.word
                && let Some(bits) = counts.serve(wait)
            {
                each(word | bits)?;
            }
        }
        if self.has_scalar_move {
            each(first_word(&build(target, op::S_MOV_B32, (NULL, 0))?))?;
        }
        if self.has_vector_move
            && let Some(source) = consumer.operand(1).and_then(|it| it.register())
        {
            each(first_word(&build(target, op::V_MOV_B32, (source.span(1), source.span(1)))?))?;
        }
        for _ in 0..self.vector_no_ops {
            each(first_word(&build(target, op::V_NOP, ())?))?;
        }
        let mut left = self.wait_states;
        while let Some(more) = left.min(hazards.longest_pause).checked_sub(1) {
            each(hazards.pause | u32::from(more))?;
            left -= more + 1;
        }
        Ok(())
    }
}

pub fn first_word(instruction: &Instruction) -> u32 {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    instruction.encode(&mut bytes).ok();
    bytes.first_chunk().copied().map_or(0, u32::from_le_bytes)
}
