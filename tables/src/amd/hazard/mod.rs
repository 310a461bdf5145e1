//! AMD's hazard rules, from `spec/amd/hazards`.
//!
//! An instruction that *starts* a [`Rule`] leaves a debt. A later one that *meets* one of the rule's [`Case`]s must not
//! come until that debt is paid. A case that is no hazard is a *lead*: it ends debts, or leads to those of another rule.
//! A debt's age is read off its rule's *clock*, which each instruction that the rule counts *ticks*.
//!
//! Sets of rules, cases, leads, clocks, waits and tests are bits, by their index.

#![allow(missing_docs, reason = "the spec and its notation explain the plain names")]

mod involvement;
mod line;
mod wait;

use bitflags::bitflags;

pub use involvement::{Involvement, Kind, Term};
pub use line::{NOWHERE, Parts, Side, Span, region};
pub use wait::{CountField, Wait, WaitCounter};

/// The rules of one instruction set.
pub struct Hazards {
    pub rules: &'static [Rule],
    /// The cases whose [`Outcome`] is a hazard, and the others.
    pub cases: &'static [Case],
    pub leads: &'static [Case],
    /// The rules whose debts are on no registers.
    pub bare: u64,
    /// Those that count nothing, so that their debts never age.
    pub ageless: u64,
    pub counters: &'static [WaitCounter],
    /// By the numbers in [`KINDS`].
    pub kinds: &'static [Kind],
    /// Indices in `terms`.
    pub term_lists: &'static [u8],
    pub terms: &'static [Term],
    /// What any instruction can be involved in under some [`SETTINGS`]. No other term repeats these conditions.
    pub by_settings: &'static [Term],
    pub waits: &'static [Wait],
    /// The word of `s_nop 0`.
    pub pause: u32,
    /// The most wait states of one `s_nop`.
    pub longest_pause: u8,
}

impl Hazards {
    /// What an opcode is involved in if no test holds.
    #[inline]
    pub fn plain(&self, opcode: u16) -> Option<&'static Involvement> {
        Some(&self.terms.get(usize::from(self.kind(opcode)?.plain))?.involvement)
    }

    /// All that it may be involved in.
    #[inline]
    pub fn terms_of(&self, opcode: u16) -> impl Iterator<Item = &'static Term> {
        let list = self.kind(opcode).and_then(|Kind { first, count, .. }| {
            self.term_lists.get(usize::from(*first)..)?.get(..usize::from(*count))
        });
        list.unwrap_or_default().iter().map_while(|&term| self.terms.get(usize::from(term)))
    }

    #[inline]
    fn kind(&self, opcode: u16) -> Option<&'static Kind> {
        self.kinds.get(usize::from(*KINDS.get(usize::from(opcode))?))
    }
}

pub struct Rule {
    pub number: u8,
    /// Where its debts are.
    pub side: Side,
    /// Its first in [`Hazards::cases`], and how many it has there.
    pub cases: [u8; 2],
    pub clock: u8,
    /// The age from which no debt matters to a checker, and to a mender.
    pub lifetimes: [u32; 2],
    /// A bit for each counter that can be waited for.
    pub counters: u32,
    /// The highest value of the one that its cure waits for.
    pub most: u8,
    pub cure: Cure,
    pub traits: RuleTraits,
}

pub struct Case {
    pub rule: u8,
    pub side: Side,
    /// For each pace, the age from which a debt no longer matters.
    pub distance: [u8; 4],
    pub relation: Relation,
    /// Whether it can be met without sharing a register.
    pub may_be_apart: bool,
    pub outcome: Outcome,
}

/// The distance of a debt that does not pass with age.
pub const FOR_EVER: u8 = u8::MAX;

/// How a case's registers stand to the debt's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Overlapping,
    /// They overlap, but are not the very same at the same pace.
    NotChained,
    /// They overlap, and the opcodes differ.
    OtherOpcode,
    /// They need not overlap.
    Beside,
    /// They do not overlap, and the next debt notes them.
    Noting,
    /// They overlap, and so do some with those that were noted.
    WithNoted,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// With its index in [`NAMES`].
    Hazard(u8),
    /// A debt of this rule starts.
    Starts(u8),
    /// The debt is paid, if the case has all of its registers.
    Ends,
    /// Every debt of this rule is.
    EndsAll(u8),
}

/// What goes before the later instruction, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cure {
    /// A wait for this counter.
    Wait(u8),
    SMovNull,
    /// A `v_mov_b32` of its first source to itself.
    VMovInPlace,
    VNop,
    SNop,
    /// This goes behind it.
    SNopBehind,
    /// It would have to change.
    None,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct RuleTraits: u8 {
        /// A count as high as a debt's age pays it.
        const IN_ORDER = 1;
        /// A function starts with a debt on all of its registers.
        const ENTRY = 1 << 1;
        /// A call may leave that debt too.
        const OUTLASTS_CALLS = 1 << 2;
        /// Its debts cost less to assume at each label than to pay before each branch.
        const ASSUMED = 1 << 3;
        /// They are on aligned pairs, and concern the results of the instruction that starts them too.
        const PAIRS = 1 << 4;
        const NOTES_OPCODE = 1 << 5;
        /// Its debts last for a few wait states, and one that another covers does no harm.
        const BRIEF = 1 << 6;
    }

    #[derive(Clone, Copy, Default)]
    pub struct Effects: u16 {
        /// Its result is its addend.
        const SUMS_IN_PLACE = 1;
        /// Its first operand is its data, and not its address.
        const DATA_FIRST = 1 << 1;
        /// It is a load, a store or an atomic, which passes on old values without reading them.
        const REACHES_MEMORY = 1 << 2;
        const GETS_HWREG = 1 << 3;
        const SETS_HWREG = 1 << 4;
        const CALLS = 1 << 5;
        const STARTS_CLAUSE = 1 << 6;
        /// It sets the high bits of the numbers of VGPRs.
        const PICKS_BANKS = 1 << 7;
        const STARTS_INDEXING = 1 << 8;
        const ENDS_INDEXING = 1 << 9;
        const STARTS_EXPERT = 1 << 10;
        const ENDS_EXPERT = 1 << 11;
        const LOADS_PARAMETERS = 1 << 12;
        /// Its operand is one less than its wait states.
        const PAUSES = 1 << 13;
    }
}

include!(concat!(env!("OUT_DIR"), "/amd_hazards.rs"));
