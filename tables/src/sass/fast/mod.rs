//! The fast build's tables.
//!
//! An architecture's [`Index`] leads from a word, a row or a list of arguments to a [`Plan`], whose layout reads
//! and writes the operands.

#![allow(missing_docs, reason = "the arrays are those of the records")]
#![allow(dead_code, reason = "a build without this vendor has no layouts")]

mod build;
mod layout;

use core::hint::cold_path;

use super::{FILES, Isa, Word, common};
use crate::fast::{Miss, Operands, Text};
use crate::{SASS_BASE, tag};
pub use build::{Schedule, Signature};
use layout::{Layout, MISFIT, layouts};

type List<T> = &'static [T];

/// One architecture.
pub struct Index {
    /// Its compact tables.
    pub isa: &'static Isa,
    /// The index of each row's plan.
    plans: &'static [u16],
    /// For each value of the variant and the opcode field, its first row.
    by_code: &'static [u16; CODES],
    /// Where the candidates of each [`bucket`] start.
    buckets: &'static [u16; BUCKETS + 1],
    candidates: &'static [Candidate],
}

#[inline]
fn run<T>(items: &'static [T], [start, end]: [u16; 2]) -> &'static [T] {
    items.get(usize::from(start)..usize::from(end)).unwrap_or_else(|| {
        cold_path();
        &[]
    })
}

/// The mask with this index.
#[inline]
fn mask(index: u16) -> u128 {
    MASKS.get(usize::from(index)).copied().unwrap_or(0)
}

impl Index {
    #[inline]
    pub fn plan(&self, row: u16) -> Option<&'static Plan> {
        PLANS.get(usize::from(*self.plans.get(usize::from(row))?))
    }

    /// The row and the plan of `word`.
    #[inline(always)]
    pub fn by_word(&self, word: u128) -> Option<(u16, &'static Plan)> {
        let parts = &Word::from(word);
        let mut row = *self.by_code.get(
            (parts.variant() << common::OPCODE.width() | common::OPCODE.get(parts)) as usize,
        )?;
        loop {
            let plan = self.plan(row)?;
            let differences = word ^ plan.fixed_value;
            if differences & plan.fixed_mask == 0 && !plan.forbids(word) {
                return Some((row, plan));
            } else if differences as u32 & common::OPCODE.maximum() != 0 {
                return None;
            }
            row = row.checked_add(1)?;
        }
    }

    /// The candidates that have this signature, in the order in which the compact build tries them, unless
    /// they are another opcode's.
    #[inline(always)]
    fn by_opcode(
        &self,
        opcode: u16,
        Signature(signature): Signature,
    ) -> impl Iterator<Item = (&'static Candidate, &'static Plan)> {
        let bucket = bucket(opcode, signature);
        let all = run(self.candidates, [self.buckets[bucket], self.buckets[bucket + 1]]);
        let own = all.iter().filter(move |it| { it.signature } == signature);
        own.map_while(move |it| {
            Some((it, PLANS.get(usize::from(it.plan)).filter(|plan| plan.opcode == opcode)?))
        })
    }
}

impl Pattern {
    #[inline]
    fn matches(self, word: u128) -> bool {
        word & mask(self.mask) == mask(self.value)
    }
}

/// The step of this key in a state.
#[inline(always)]
fn step(state: u16, key: u32) -> Result<&'static Step, Miss> {
    let step = STEPS.get(usize::from(state).wrapping_add(key as usize));
    step.filter(|step| u32::from(step.key) == key).ok_or(Miss::Refused)
}

impl Plan {
    /// A word with its blank bits, and with these modifiers set in the order of the text.
    #[inline(always)]
    fn with_modifiers(&self, settings: impl Iterator<Item = (u32, i32)>) -> Result<u128, Miss> {
        let (mut state, mut bits) = (self.state, self.blank);
        for (modifier, value) in settings {
            if value != 1 {
                cold_path();
                let is_unset =
                    value == 0 && u16::try_from(modifier).is_ok_and(|it| it >= SASS_BASE);
                is_unset.then_some(()).ok_or(Miss::Unsure)?;
                continue;
            }
            let step = step(state, modifier.wrapping_sub(u32::from(SASS_BASE) - 1))?;
            (step.state != UNSURE).then_some(()).ok_or(Miss::Unsure)?;
            (state, bits) = (step.state, bits ^ mask(step.flips));
        }
        Ok(bits ^ mask(step(state, END.into())?.flips))
    }

    /// Whether a word with its fixed bits is not of this form after all.
    #[inline(always)]
    pub fn forbids(&self, word: u128) -> bool {
        #[inline(never)]
        fn any(patterns: [u16; 2], word: u128) -> bool {
            run(&PATTERNS, patterns).iter().any(|pattern| pattern.matches(word))
        }
        self.forbidden != [0; 2] && any(self.forbidden, word)
    }

    /// Whether each wide register in `word` is aligned, but for those of intricate operands.
    #[inline(always)]
    fn aligns(&self, word: u128) -> bool {
        #[inline(never)]
        fn all(alignments: [u16; 2], word: u128) -> bool {
            let holds = |it: &Alignment| {
                word & mask(it.low_bits) == 0
                    || !it.when.matches(word)
                    || !word & mask(it.number) == 0
            };
            run(&ALIGNMENTS, alignments).iter().all(holds)
        }
        word & mask(self.low_bits) == 0 || all(self.alignments, word)
    }

    /// Its mnemonic and then the names in each modifier field, from the last half of a word.
    /// Each is `None` if only the compact build can print it.
    #[inline(always)]
    pub fn phrases(&self, half: u64) -> impl Iterator<Item = Option<&'static Text>> {
        run(&PHRASES, self.phrases).iter().map(move |&Phrase { first, shifts, masks }| {
            let [low, high] =
                [0, 1].map(|at| half.wrapping_shr(shifts[at].into()) as u8 & masks[at]);
            PHRASE_TEXTS
                .get(usize::from(first) + usize::from(low | high))
                .filter(|text| text[15] < 16)
        })
    }

    /// The function that reads the operands which are not intricate. A distance that is too far has the bit
    /// [`REFUSED`].
    #[inline(always)]
    pub fn reader(&self) -> Option<fn(u128) -> Operands> {
        LAYOUTS.get(usize::from(self.layout)).map(|layout| layout.read)
    }

    /// The same, if it leaves nothing to add or to check.
    #[inline(always)]
    pub fn whole_reader(&self) -> Option<fn(u128) -> Operands> {
        if self.is_straight && self.intricate == 0 { self.reader() } else { None }
    }

    /// The bits of `word` that its modifiers have, and those that it ignores and that differ from its blank ones.
    #[inline(always)]
    pub fn held(&self, word: u128) -> [[u64; 2]; 2] {
        [word & mask(self.modifier_mask), (word ^ self.blank) & mask(self.ignored)]
            .map(|it| Word::from(it).halves())
    }

    /// The inverse, without operands.
    #[inline(always)]
    pub fn holding(&self, modifiers: u128, ignored: u128) -> Option<u128> {
        let others = modifiers & !mask(self.modifier_mask) | ignored & !mask(self.ignored);
        (others == 0).then_some(self.blank ^ ignored | modifiers)
    }

    /// The bits of the operands, and the set of those that are intricate or do not fit them.
    #[inline(always)]
    pub fn write(&self, operands: &Operands) -> Result<(u128, u16), Miss> {
        let (layout, mut left) =
            (LAYOUTS.get(usize::from(self.layout)).ok_or(Miss::Unsure)?, self.intricate);
        let bits = (layout.write)(operands, &mut left);
        if left & MISFIT == 0 { Ok((bits, left)) } else { Err(Miss::Refused) }
    }
}

include!(concat!(env!("OUT_DIR"), "/sass_fast.rs"));
