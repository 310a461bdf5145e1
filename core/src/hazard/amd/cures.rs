//! The instructions that go before one that comes too soon.

use gpuisa_tables::amd::hazard::{Cure, Hazards, MOST_COUNTERS, Wait};

use crate::amd::{NULL, op};
use crate::{Error, Instruction, Opcode, build};

/// For each counter, the count to wait for.
pub type Counts = [Option<u8>; MOST_COUNTERS];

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
            Cure::Wait(counter) => {
                self.counts.get_mut(usize::from(counter)).into_iter().for_each(|count| {
                    *count = Some(count.map_or(amount, |earlier| earlier.min(amount)));
                })
            }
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

    /// Gives `each` what goes before `consumer`, in order.
    pub(super) fn each(
        &self,
        hazards: &Hazards,
        consumer: &Instruction,
        each: &mut dyn FnMut(&Instruction) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (target, mut counts) = (consumer.target(), self.counts);
        let waits = if counts == Counts::default() { &[] } else { hazards.waits };
        for wait in waits {
            if let Some((opcode, bits)) = wait.opcode.map(Opcode).zip(serve(wait, &mut counts)) {
                let built =
                    build(target, opcode, bits).or_else(|_| build(target, opcode, (NULL, bits)));
                each(&built.or_else(|_| build(target, opcode, ()))?)?;
            }
        }
        if self.has_scalar_move {
            each(&build(target, op::S_MOV_B32, (NULL, 0))?)?;
        }
        if let (true, Some(source)) =
            (self.has_vector_move, consumer.operand(1).and_then(|it| it.register()))
        {
            each(&build(target, op::V_MOV_B32, (source.span(1), source.span(1)))?)?;
        }
        for _ in 0..self.vector_no_ops {
            each(&build(target, op::V_NOP, ())?)?;
        }
        let mut left = self.wait_states;
        while let Some(more) = left.min(hazards.longest_pause).checked_sub(1) {
            each(&build(target, op::S_NOP, u32::from(more))?)?;
            left -= more + 1;
        }
        Ok(())
    }
}

/// The operand of `wait`, if it is the one for some of `counts`. Those are taken out.
fn serve(wait: &Wait, counts: &mut Counts) -> Option<u32> {
    let is_needed =
        |&(counter, _): &(u8, u32)| matches!(counts.get(usize::from(counter)), Some(Some(_)));
    let serves = if wait.is_joint {
        wait.counts.iter().all(is_needed)
    } else {
        wait.counts.iter().any(is_needed)
    };
    serves.then(|| {
        wait.counts.iter().fold(0, |all, &(counter, mask)| {
            let count = counts.get_mut(usize::from(counter)).and_then(Option::take);
            all | count.map_or(mask, |count| {
                bits(mask).enumerate().fold(0, |all, (from, to)| {
                    all | (u32::from(count).wrapping_shr(from as u32) & 1) << to
                })
            })
        })
    })
}

/// The count that `word` has in the bits of `mask`. `None` if that waits for nothing.
pub fn count_in(word: u32, mask: u32) -> Option<u8> {
    let count =
        || bits(mask).zip(0..u8::BITS).fold(0, |all, (from, to)| all | (word >> from & 1) << to);
    (mask == 0 || word & mask != mask).then(|| count() as u8)
}

/// The numbers of the bits that are set, from the lowest.
#[inline]
pub fn bits(mask: impl Into<u64>) -> impl Iterator<Item = u32> {
    let mut rest = mask.into();
    core::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() % 64)?;
        rest &= rest - 1;
        Some(lowest)
    })
}
