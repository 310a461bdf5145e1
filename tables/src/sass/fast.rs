//! The fast build's tables.
//!
//! An architecture's [`Index`] leads from a word, a row or a list of arguments to a [`Plan`]. The same
//! moves and cases read a plan's operands and write them.

#![allow(missing_docs, reason = "the arrays are those of the records")]

use super::{FILES, Isa};
use crate::{SASS_BASE, tag};

/// Operands as their bits. There is room for any index of four bits.
pub type Operands = [u64; 16];

/// One architecture.
pub struct Index {
    /// Its compact tables.
    pub isa: &'static Isa,
    /// The index of each row's plan.
    plans: &'static [u16],
    /// For each value of the variant and the opcode field, its first row.
    by_code: &'static [u16],
    /// For each opcode: its candidates, and whether text hides the width of an `RZ` in one of its forms.
    by_opcode: &'static [([u16; 2], bool)],
    candidates: &'static [Candidate],
}

#[inline]
fn run<T>(items: &'static [T], [start, end]: [u16; 2]) -> &'static [T] {
    items.get(usize::from(start)..usize::from(end)).unwrap_or(&[])
}

/// The mask with this index.
#[inline]
pub fn mask(index: u16) -> u128 {
    MASKS.get(usize::from(index)).copied().unwrap_or(0)
}

/// The signature of arguments with these tags.
#[inline]
pub fn signature(tags: impl Iterator<Item = u8>) -> u32 {
    static CLASSES: [u8; 256] = {
        let (mut classes, mut tag) = ([0; 256], 0);
        while tag < classes.len() {
            classes[tag] = class(tag as u8, FILES);
            tag += 1;
        }
        classes
    };
    tags.fold(1, |all, tag| all << CLASS_BITS | u32::from(CLASSES[usize::from(tag)]))
}

impl Index {
    #[inline]
    pub fn plan(&self, row: u16) -> Option<&'static Plan> {
        PLANS.get(usize::from(*self.plans.get(usize::from(row))?))
    }

    /// The row and the plan of `word`, whose variant and opcode are `code`.
    #[inline]
    pub fn by_word(&self, word: u128, code: u32) -> Option<(u16, &'static Plan)> {
        let mut row = *self.by_code.get(code as usize)?;
        loop {
            let plan = self.plan(row)?;
            if plan.fixed.matches(word) && !plan.forbids(word) {
                return Some((row, plan));
            } else if (word ^ mask(plan.fixed.value)) as u32 & super::common::OPCODE.maximum() != 0
            {
                return None;
            }
            row = row.checked_add(1)?;
        }
    }

    /// The candidates of an opcode that have this signature, in the order in which the compact build tries
    /// them, and whether text hides the width of an `RZ` in some form of the opcode.
    #[inline]
    pub fn by_opcode(
        &self,
        opcode: u16,
        signature: u32,
    ) -> (impl Iterator<Item = Candidate>, bool) {
        let found = self.by_opcode.get(usize::from(opcode.wrapping_sub(SASS_BASE)));
        let (span, hides_width) = found.copied().unwrap_or_default();
        let all = run(self.candidates, span);
        let first = all.partition_point(|it| it.signature < signature);
        let rest = all.get(first..).unwrap_or(&[]).iter().copied();
        (rest.take_while(move |it| it.signature == signature), hides_width)
    }
}

impl Pattern {
    #[inline]
    fn matches(self, word: u128) -> bool {
        word & mask(self.mask) == mask(self.value)
    }
}

impl State {
    /// The state with this index.
    #[inline]
    pub fn at(index: u16) -> Option<&'static Self> {
        STATES.get(usize::from(index))
    }

    /// What `modifier` does here, if it can come next.
    #[inline]
    pub fn step(&self, modifier: u16) -> Option<Step> {
        let steps = STEPS.get(self.steps[0] as usize..self.steps[1] as usize)?;
        steps.get(steps.binary_search_by_key(&modifier, |step| step.modifier).ok()?).copied()
    }
}

#[inline]
fn all_ones_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}

impl Plan {
    /// A word with its fixed bits, and those that NVIDIA's compiler sets though they are ignored.
    #[inline]
    pub fn blank(&self) -> u128 {
        mask(self.fixed.value) | mask(self.defaults)
    }

    /// Whether a word with its fixed bits is not of this form after all.
    #[inline]
    pub fn forbids(&self, word: u128) -> bool {
        run(&PATTERNS, self.forbidden).iter().any(|pattern| pattern.matches(word))
    }

    /// Whether each wide register in `word` is aligned, but for those of intricate operands.
    #[inline]
    pub fn aligns(&self, word: u128) -> bool {
        run(&ALIGNMENTS, self.alignments).iter().all(|it| {
            word & mask(it.low_bits) == 0 || !it.when.matches(word) || !word & mask(it.number) == 0
        })
    }

    /// Fills in the operands that are not intricate, which must be zero.
    #[inline]
    pub fn read(&self, word: u128, operands: &mut Operands) {
        let halves = [word as u64, (word >> 64) as u64];
        for &Move { base, mask, rotation, half, operand } in run(&MOVES, self.moves) {
            let bits = halves[usize::from(half & 1)].rotate_left(rotation.into());
            operands[usize::from(operand % 16)] |= base | bits & mask;
        }
        for case in run(&CASES, self.cases) {
            let holds = halves[usize::from(case.half & 1)] & case.word_mask == case.word_value;
            operands[usize::from(case.operand % 16)] ^= case.flips & all_ones_if(holds);
        }
    }

    /// Takes those operands apart into the bits of a word. Of one that fits, nothing is left.
    #[inline]
    pub fn write(&self, operands: &mut Operands) -> u128 {
        let mut halves = [0; 2];
        for case in run(&CASES, self.cases) {
            let operand = &mut operands[usize::from(case.operand % 16)];
            let holds = all_ones_if(*operand & case.operand_mask == case.operand_value);
            *operand ^= case.flips & holds;
            halves[usize::from(case.half & 1)] |= case.word_value & case.word_mask & holds;
        }
        for &Move { base, mask, rotation, half, operand } in run(&MOVES, self.moves) {
            let operand = &mut operands[usize::from(operand % 16)];
            halves[usize::from(half & 1)] |= (*operand & mask).rotate_right(rotation.into());
            *operand = *operand & !mask ^ base;
        }
        u128::from(halves[1]) << 64 | u128::from(halves[0])
    }
}

include!(concat!(env!("OUT_DIR"), "/sass_fast.rs"));
