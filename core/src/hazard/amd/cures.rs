//! The instructions that go before one that comes too soon.

use gpuisa_tables::amd::hazard::{
    CountField, Cure, FOR_EVER, Hazards, MOST_COUNTERS, Rule, RuleTraits, Wait,
};
use gpuisa_tables::picked;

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
        for field in wait.fields.iter().filter(|it| !word & it.mask != 0 || it.mask == 0) {
            counts.lower(field.counter, field.get(word));
        }
        counts
    }

    #[inline]
    fn get(&self, counter: u8) -> Option<u8> {
        let is_given = self.given.wrapping_shr(counter.into()) & 1 != 0;
        self.values.get(usize::from(counter)).copied().filter(|_| is_given)
    }

    /// The age from which they pay a debt of `rule`.
    #[inline]
    pub fn youngest_paid(&self, rule: &Rule) -> u8 {
        let own = picked(&self.values, rule.counters & self.given);
        match own.fold(FOR_EVER, |least, &count| least.min(count)) {
            1.. if !rule.traits.contains(RuleTraits::IN_ORDER) => FOR_EVER,
            least => least,
        }
    }

    /// Waits for this count too.
    pub fn lower(&mut self, counter: u8, count: u8) {
        let count = self.get(counter).map_or(count, |earlier| earlier.min(count));
        self.values.get_mut(usize::from(counter)).into_iter().for_each(|value| *value = count);
        self.given |= 1u32.wrapping_shl(counter.into());
    }

    /// The instructions that wait for them, each with its word.
    #[inline]
    pub fn waits(
        mut self,
        hazards: &Hazards,
    ) -> impl Iterator<Item = (&'static Wait, u32)> + use<> {
        let serving = picked(hazards.counters, self.given).fold(0, |all, it| all | it.waits);
        let mut waits = picked(hazards.waits, serving);
        core::iter::from_fn(move || {
            (self.given != 0).then_some(())?;
            waits.find_map(|wait| Some((wait, self.serve(wait)?)))
        })
    }

    /// The word of `wait`, if it is the cure for some of them. Those are taken out.
    #[inline]
    fn serve(&mut self, wait: &Wait) -> Option<u32> {
        let served = self.given & wait.serves;
        (served != 0 && wait.needs & !served == 0).then_some(())?;
        let bits =
            |field: &CountField| self.get(field.counter).map_or(field.mask, |it| field.place(it));
        let (_, blank) = wait.blank?;
        let word = wait.fields.iter().map(bits).fold(blank, |all, bits| all | bits);
        self.given ^= served;
        Some(word)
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
        let target = consumer.target();
        self.counts.waits(hazards).try_for_each(|(_, word)| each(word))?;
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
