//! AMD's hazard rules, from `spec/amd/hazards`.
//!
//! An instruction that *starts* a [`Rule`] leaves a debt. A later one that *meets* one of the rule's [`Case`]s must not
//! come until that debt is paid. A case that is no hazard is a *lead*: it ends debts, or leads to those of another rule.
//! A debt's age is read off its rule's *clock*, which each instruction that the rule counts *ticks*.
//!
//! Sets of rules, cases, leads, clocks, waits and tests are bits, by their index.

#![allow(missing_docs, reason = "the spec and its notation explain the plain names")]

use bitflags::bitflags;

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

/// Opcodes that no rule tells apart.
pub struct Kind {
    /// Where its list starts in [`Hazards::term_lists`], and its length.
    first: u16,
    count: u8,
    /// The index of a term that sums up those for which no test need hold.
    plain: u8,
}

/// A part of an instruction's involvement, if some [`TESTS`] hold and others fail.
pub struct Term {
    holding: u32,
    failing: u32,
    involvement: Involvement,
}

/// What an instruction has to do with the rules.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(8))]
pub struct Involvement {
    /// Which of [`Hazards::cases`] it meets.
    pub meets: u128,
    /// The rules of those.
    pub risks: u64,
    /// Those of them whose debts it can meet without sharing a register.
    pub risks_apart: u64,
    pub starts: u64,
    /// The rules whose debts it pays.
    pub ends: u64,
    /// The tests on which the rest depends.
    pub asks: u32,
    /// Which of [`Hazards::leads`] it meets.
    pub leads: u16,
    pub ticks: u16,
    /// Which of [`Hazards::waits`] it is.
    pub waits: u16,
    pub effects: Effects,
    /// The lowest bit picks one of four distances for its debts.
    pub paces: u32,
}

macro_rules! field_by_field {
    ($one:ident $operator:tt $other:ident) => {
        field_by_field!($one $operator $other:
            meets risks risks_apart starts ends asks leads ticks waits effects paces)
    };
    ($one:ident $operator:tt $other:ident: $($field:ident)*) => {
        Involvement { $($field: { $one.$field } $operator { $other.$field }),* }
    };
}

impl Involvement {
    /// The sum of those `terms` for which just these tests are `holding`.
    #[inline(always)]
    pub fn of<'a>(terms: impl IntoIterator<Item = &'a Term>, holding: u32) -> Self {
        let is_met = |term: &&Term| term.holding & !holding | term.failing & holding == 0;
        let met = terms.into_iter().filter(is_met).map(|term| &term.involvement);
        met.fold(Self::default(), |all, more| field_by_field!(all | more))
    }

    /// What the two have in common.
    #[inline(always)]
    pub fn and(&self, other: &Self) -> Self {
        field_by_field!(self & other)
    }

    /// Whether it makes the debts of `rule` older.
    #[inline]
    pub fn counts_for(&self, rule: &Rule) -> bool {
        self.ticks.wrapping_shr(rule.clock.into()) & 1 != 0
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

/// Some of an instruction's registers.
#[derive(Clone, Copy)]
pub struct Side {
    /// It has a bit in common with the [`Parts::marks`] of any registers on this side. It is 0 for none.
    pub marks: u64,
    pub within: Span,
}

impl Side {
    pub const fn new(parts: Parts, within: Span) -> Self {
        let (mut marks, mut own) = (0, region(within.start));
        while own <= region(within.end - 1) {
            (marks, own) = (marks | parts.marks(own), own + PARTS);
        }
        Self { marks, within }
    }

    /// Its part in the regions that `other` reaches.
    pub const fn beside(self, other: Self) -> Self {
        let marks = self.marks & Self::new(Parts::all(), other.within).marks;
        assert!(marks != 0, "a line's registers are never those of its rule");
        Self { marks, ..self }
    }
}

/// They cut the line into five regions, and no operand lies in two.
const REGIONS: [u16; 4] =
    [registers::SGPR.end, registers::SCALAR.end, registers::V.start, registers::A.start];
/// How many bits of marks each region has.
const PARTS: u8 = 12;
/// The marks from this bit on are of no region.
pub const NOWHERE: u8 = PARTS * (REGIONS.len() as u8 + 1);

/// The first bit of the marks of the region that `place` is in.
#[inline]
pub const fn region(place: u16) -> u8 {
    let [a, b, c, d] = REGIONS;
    PARTS * ((place >= a) as u8 + (place >= b) as u8 + (place >= c) as u8 + (place >= d) as u8)
}

impl Parts {
    /// Its bits, among those of a [`region`].
    #[inline]
    pub const fn marks(self, region: u8) -> u64 {
        (self.bits() as u64).wrapping_shl(region as u32)
    }
}

/// Places on the line that all registers have. The end is not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u16,
    pub end: u16,
}

impl Span {
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// What the two have in common.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// The least that covers both.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// For two that are not empty.
    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        (self.start < other.end) & (other.start < self.end)
    }

    /// Spans that overlap have a bit in common here, so most need no closer look.
    #[inline]
    pub const fn sketch(self) -> u64 {
        let length = self.end.wrapping_sub(self.start);
        (!u64::MAX.unbounded_shl(length as u32)).rotate_left(self.start as u32)
    }

    /// The same for fewer than 64 places.
    #[inline]
    pub const fn short_sketch(start: u16, count: u8) -> u64 {
        (!u64::MAX.wrapping_shl(count as u32)).rotate_left(start as u32)
    }

    #[inline]
    pub const fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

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

pub struct WaitCounter {
    /// The rules whose debts a wait for it may pay.
    pub rules: u64,
    /// Those of [`Hazards::waits`] that can be its cure.
    pub waits: u16,
}

/// An instruction that waits.
pub struct Wait {
    /// Its opcode, and its word where each count is 0. `None` if it does more than wait.
    pub blank: Option<(u16, u32)>,
    pub fields: &'static [CountField],
    /// The counters that it can be the cure for.
    pub serves: u32,
    /// It is a cure only where all of these are to be waited for.
    pub needs: u32,
}

/// The bits of a first word that hold a count, in at most two runs.
pub struct CountField {
    pub counter: u8,
    pub mask: u32,
    /// The first run.
    low: u32,
    /// How far each run's bits lie from their place in the count.
    shifts: [u8; 2],
}

impl CountField {
    #[allow(dead_code, reason = "there is none without an AMD family")]
    const fn new(counter: u8, mask: u32) -> Self {
        let high = mask & mask.wrapping_add(mask & mask.wrapping_neg());
        let low = mask ^ high;
        let shifts = [low.trailing_zeros() as u8, (high.trailing_zeros() - low.count_ones()) as u8];
        Self { counter, mask, low, shifts }
    }

    #[inline]
    pub fn get(&self, word: u32) -> u8 {
        let [low, high] = self.shifts.map(u32::from);
        ((word & self.low).wrapping_shr(low) | (word & self.mask & !self.low).wrapping_shr(high))
            as u8
    }

    #[inline]
    pub fn place(&self, count: u8) -> u32 {
        let [low, high] = self.shifts.map(|shift| u32::from(count).wrapping_shl(shift.into()));
        low & self.low | high & self.mask & !self.low
    }
}

bitflags! {
    /// What a register is to an instruction.
    #[derive(Clone, Copy)]
    pub struct Parts: u16 {
        const SRC0 = 1;
        const SRC1 = 1 << 1;
        const SRC2 = 1 << 2;
        const SOURCE = 1 << 3;
        const RESULT = 1 << 4;
        /// A result whose old value the vector ALU reads.
        const KEPT = 1 << 5;
        /// It is read without being named.
        const IMPLIED = 1 << 6;
        const IMPLIED_RESULT = 1 << 7;
        /// What is stored.
        const DATA = 1 << 8;
        const ADDEND = 1 << 9;
        /// Any other source.
        const FACTOR = 1 << 10;
        const READ = Self::SOURCE.bits() | Self::KEPT.bits() | Self::IMPLIED.bits();
        const WRITTEN = Self::RESULT.bits() | Self::IMPLIED_RESULT.bits();
        const ANY = Self::READ.bits() | Self::WRITTEN.bits();
    }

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
