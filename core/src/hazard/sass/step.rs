//! What matters of one instruction to those around it.

use gpuisa_tables::sass::timing::{BY_CHIP, Class, Column, GUARD, Latency, Timing, traits};
use gpuisa_tables::sass::{Roles, Row, traits as opcode_traits};

use super::run::{File, Run, Sketch};
use crate::inspect::Access;
use crate::sass::coded::Coded;
use crate::sass::{Control, Guard, LENGTH, modifier, op};
use crate::types::operand::tag;
use crate::{Instruction, Opcode, Operand, OperandFlags, RegisterFile, Target};

/// A bit for each barrier.
pub(super) const EVERY: u8 = (1 << BARRIERS) - 1;
pub(super) const BARRIERS: u8 = 6;
/// The sources that have a reuse bit.
pub(super) const CACHED_SOURCES: usize = 3;
/// The place among the sources of a result, a part of an address, or any register but an `R`.
pub(super) const NO_SOURCE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Use {
    pub run: Run,
    pub reads: bool,
    pub writes: bool,
    pub is_guard: bool,
    /// Which of the [`CACHED_SOURCES`] it is, if it is less than that.
    pub source: u8,
}

/// A guard in one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Condition(u8);

impl Condition {
    pub const ALWAYS: Self = Self(u8::MAX);

    #[inline]
    fn new(guard: Guard) -> Self {
        let predicate = guard.predicate();
        let file = u8::from(predicate.file() == RegisterFile::UP);
        Self(file << 4 | (predicate.first() as u8 & 7) << 1 | u8::from(guard.is_negated()))
    }

    /// Whether one is the negation of the other.
    #[inline]
    pub fn excludes(self, other: Self) -> bool {
        self.0 ^ other.0 == 1
    }

    /// Whether a thread can be taken to run both. For stalls, ptxas knows more of two predicates than their names tell.
    #[inline]
    pub fn may_meet(self, other: Self) -> bool {
        self == other || self == Self::ALWAYS || other == Self::ALWAYS
    }

    /// One that holds where either does.
    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::ALWAYS }
    }
}

/// What decides how long an instruction can stall.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    rules: &'static gpuisa_tables::sass::Control,
    is_reusing: bool,
}

impl Limits {
    /// `control` with a stall that is longer by as many of `cycles` as it can be, and the rest of those.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn lengthened(self, control: Control, cycles: u8) -> (Control, u8) {
        let (stall, yields) = (control.stall(), control.yields());
        // Yielding would void `.reuse`, and the stall 0 is not the shortest.
        let may_yield = yields || !self.is_reusing;
        let longest = |stalls: u16| stalls.checked_ilog2().unwrap_or(0) as u8;
        let most =
            longest(if may_yield { self.rules.stalls_with_yield } else { self.rules.stalls });
        let more = if stall == 0 { 0 } else { cycles.min(most.saturating_sub(stall)) };
        let stall = stall.saturating_add(more);
        let yields = yields || stall > longest(self.rules.stalls);
        (control.with_stall(stall).with_yield(yields), cycles.saturating_sub(more))
    }
}

/// The code that runs behind an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sequel {
    /// The state will see it.
    Seen,
    /// A function that the state will not see, and then the next instruction.
    Call,
    /// A caller, which expects every result to be there.
    Return,
    /// Any code.
    Unknown,
}

/// An instruction as a [`State`](super::State) sees it. Code that is gone through often can keep these.
#[derive(Clone)]
pub struct Step {
    /// Its control bits, which a mender changes here.
    pub control: Control,
    /// What runs behind it. Its opcode tells only part of that, and a flow graph knows better.
    pub sequel: Sequel,
    pub(super) timing: &'static Timing,
    pub(super) class: &'static Class,
    pub(super) class_index: u8,
    pub(super) condition: Condition,
    pub(super) uses: heapless::Vec<Use, 14>,
    /// The sketches of what it only reads, and of what it writes.
    sketches: [Sketch; 2],
    /// Whether the width of a source is only an upper bound, as in a texture instruction. Only a checker asks.
    is_bounded: bool,
    /// A bit for each of the [`CACHED_SOURCES`] that has `.reuse`, and the next for any other operand.
    pub(super) reused: u8,
    /// `DEPBAR`: the barriers that it waits for, and one of which it lets so many uses stay in flight.
    pub(super) awaited: u8,
    pub(super) counted: Option<(u8, u8)>,
    pub(super) rules: &'static gpuisa_tables::sass::Control,
}

impl Step {
    /// `None` if it is not SASS.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let mut bytes = [0; LENGTH];
        instruction.encode(&mut bytes).ok()?;
        Self::of_encoded(instruction, &bytes)
    }

    /// The same for a caller that has the `code` that starts with it.
    pub fn of_encoded(instruction: &Instruction, code: &[u8]) -> Option<Self> {
        let coded = &Coded::new(instruction, code)?;
        let mut step = Self::outline(instruction.target(), coded.row, instruction.control()?)?;
        step.is_bounded = coded.row.traits() & opcode_traits::BOUNDED_SOURCES != 0;
        step.fill(coded, instruction.operands().iter().copied());
        Some(step)
    }

    /// What its form tells. The caller then [fills](Self::fill) it in.
    #[inline(always)]
    pub(crate) fn outline(target: Target, row: Row, control: Control) -> Option<Self> {
        let timing = (*BY_CHIP.get(usize::from(target.chip_number()))?)?;
        let number = row.opcode().wrapping_sub(gpuisa_tables::SASS_BASE);
        let class_index = *timing.class_of.get(usize::from(number))?;
        Some(Self {
            control,
            sequel: Sequel::Seen,
            timing,
            class: timing.classes.get(usize::from(class_index))?,
            class_index,
            condition: Condition::ALWAYS,
            uses: heapless::Vec::new(),
            sketches: Default::default(),
            is_bounded: false,
            reused: 0,
            awaited: 0,
            counted: None,
            rules: row.control()?,
        })
    }

    /// Adds what its word tells, where it stands: it is too large to move.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) fn fill(&mut self, coded: &Coded, operands: impl Iterator<Item = Operand>) {
        let (roles, mut sources, mut operands) = (coded.row.roles(), 0, operands.enumerate());
        for operand in operands.by_ref().take(roles.results()) {
            self.add_operand((coded, roles), operand, Access::Write, 0);
        }
        for operand @ (_, own) in operands {
            self.add_operand((coded, roles), operand, Access::Read, sources);
            sources += u8::from(own.tag() != tag::register(RegisterFile::P.0));
        }
        if let Some(guard) = coded.guard() {
            self.condition = Condition::new(guard);
            self.add(Run::new(guard.predicate()), Access::Read, (Operand::OFF, NO_SOURCE));
            self.uses.last_mut().into_iter().for_each(|it| it.is_guard = true);
        }
        match Opcode(coded.row.opcode()) {
            op::CALL => self.sequel = Sequel::Call,
            // A compiler knows what the callers of any other function wait for.
            op::RET if coded.has(modifier::ABS) => self.sequel = Sequel::Return,
            op::DEPBAR => self.add_waits(coded),
            op::HFMA2 => return self.set_size(1 + u8::from(coded.has(modifier::MMA))),
            _ => {}
        }
        if (self.has(traits::MATRIX) || !roles.are_all_plain())
            && self.class.wider != [self.class_index; 2]
        {
            self.choose_size();
        }
    }

    /// Adds an operand that has so many `sources` before it, and this `access` unless an effect says otherwise.
    #[cfg_attr(feature = "fast", inline(always))]
    fn add_operand(
        &mut self,
        (coded, roles): (&Coded, Roles),
        (index, operand): (usize, Operand),
        access: Access,
        sources: u8,
    ) {
        if roles.is_plain(index) {
            if let Some(run) = Run::single(operand) {
                self.add(run, access, (operand, sources));
            }
        } else if let Some(first) =
            operand.register().filter(|_| cfg!(feature = "fast") && !roles.has_effects())
        {
            if let Some(all) = coded.wide(index, first) {
                self.add(Run::new(all), access, (operand, sources));
            }
        } else {
            self.add_intricate(coded, (roles, index), (operand, sources));
        }
    }

    #[inline(never)]
    fn add_intricate(&mut self, coded: &Coded, (roles, index): (Roles, usize), own: (Operand, u8)) {
        coded.each_intricate(roles, (index, own.0), &mut |register, access| {
            self.add(Run::new(register), access, own)
        });
    }

    /// Adds registers of an operand that has so many sources before it.
    #[cfg_attr(feature = "fast", inline(always))]
    fn add(&mut self, run: Run, access: Access, (operand, sources): (Operand, u8)) {
        let (reads, writes) = (access.reads(), access.writes());
        let is_cached = !writes & (operand.tag() == tag::register(RegisterFile::R.0));
        let source = if is_cached { sources } else { NO_SOURCE };
        self.uses.push(Use { run, reads, writes, is_guard: false, source }).ok();
        self.sketches[usize::from(writes)].add(run);
        if operand.flags().contains(OperandFlags::REUSE) {
            self.reused |= 1 << source.min(CACHED_SOURCES as u8);
        }
    }

    fn choose_size(&mut self) {
        let mut sizes = self.uses.iter().filter(|it| it.run.is_read_late());
        self.set_size(match self.has(traits::MATRIX) {
            true => sizes.find(|it| it.source == 0).map_or(u8::MAX, |it| it.run.count()),
            false => sizes.map(|it| it.run.count()).max().unwrap_or(0),
        });
    }

    fn set_size(&mut self, size: u8) {
        let index = self.class.wider[usize::from(size > 2)];
        if let Some(class) = self.timing.classes.get(usize::from(index)).filter(|_| size > 1) {
            (self.class, self.class_index) = (class, index);
        }
    }

    /// `DEPBAR.LE SB0, 0x2, {1,3}` ends with a set of barriers, which text may leave out.
    fn add_waits(&mut self, coded @ Coded { row, word }: &Coded) {
        let bits = |index| Some(row.slot(index)?.names()?.field().get(word) as u8);
        self.awaited = bits(row.slot_count().wrapping_sub(1)).unwrap_or(0);
        self.counted = bits(0).zip(coded.integer(1).map(|count| count as u8));
    }

    /// A checker leaves out a source whose width is not known, and a convergence barrier, which has no distance that
    /// ptxas always keeps.
    #[inline]
    pub(super) fn uses(&self, is_cautious: bool) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |Use { run, writes, .. }| {
            is_cautious || (run.file != File::B) & (*writes | !self.is_bounded | (run.count() == 1))
        })
    }

    /// The sketches of the registers on which it would clash with a source, and with a result.
    #[inline]
    pub(super) fn clashing(&self) -> [Sketch; 2] {
        let [read, written] = self.sketches;
        [written, read.or(written)]
    }

    /// Whether a mender lets all that is in flight finish before it.
    #[inline]
    pub(super) fn drains(&self) -> bool {
        self.is_alone() || self.sequel != Sequel::Seen
    }

    /// Whether it relies on the default control bits, with which all before it is done, and it is before the next.
    #[inline]
    pub(super) fn is_alone(&self) -> bool {
        self.has(traits::ALONE) && (self.control.wait_mask() == EVERY || !self.rules.wait)
    }

    /// Whether it must run alone, or cannot stall.
    #[inline]
    pub(crate) fn keeps_default_control(&self) -> bool {
        self.has(traits::ALONE) || self.rules.stalls == 0
    }

    /// Takes the least control bits in place of the default ones, if it can.
    #[inline]
    pub fn clear_control(&mut self) {
        if !self.keeps_default_control() {
            self.control = Control::stalling(1);
            if let more @ 1.. = self.class.stall.saturating_sub(1) {
                self.lengthen(more);
            }
        }
    }

    /// Makes it wait for the barriers in `mask` too, if it can wait at all. Tells whether any is new.
    #[inline]
    pub fn wait_for(&mut self, mask: u8) -> bool {
        let old = self.control.wait_mask();
        self.control = self.control.with_wait_mask(if self.rules.wait { old | mask } else { old });
        self.control.wait_mask() != old
    }

    /// Makes its stall longer by as many of `cycles` as it can, and gives the rest.
    #[inline]
    pub fn lengthen(&mut self, cycles: u8) -> u8 {
        let left;
        (self.control, left) = self.limits().lengthened(self.control, cycles);
        left
    }

    #[inline]
    pub(super) fn limits(&self) -> Limits {
        Limits { rules: self.rules, is_reusing: self.reused != 0 }
    }

    #[inline]
    pub(super) fn has(&self, traits: u8) -> bool {
        self.class.traits & traits != 0
    }

    /// The distances from earlier instructions to its operands, and to its guard.
    #[inline]
    pub(super) fn columns(&self) -> [&'static Column; 2] {
        let guard = self.timing.distances[usize::from(GUARD)];
        [self.timing.distances.get(usize::from(self.class.column)).unwrap_or(&guard), guard]
    }

    /// That of a source or a result.
    #[inline]
    pub(super) fn latency(&self, run: Run, is_result: bool) -> Latency {
        self.class.latencies[run.file as usize][usize::from(is_result)]
    }

    /// The cycles from it until any instruction can write its sources.
    pub(super) fn reach(&self) -> u8 {
        self.uses.iter().map(|used| self.latency(used.run, false).reach[1]).max().unwrap_or(0)
    }

    /// The index of its class, and all classes, for the check that measures the distances.
    #[doc(hidden)]
    pub fn class(&self) -> (usize, &'static [Class]) {
        (self.class_index.into(), self.timing.classes)
    }
}
