//! What matters of one instruction to those around it.

use gpuisa_tables::sass::timing::{Class, Distances, FILES, GUARD, Order, Timing, traits};
use gpuisa_tables::sass::traits::BOUNDED_SOURCES;
use gpuisa_tables::sass::{Row, Word};

use crate::sass::{Control, Guard, LENGTH, modifier, op};
use crate::types::inspect::RegisterUses;
use crate::{Instruction, Operand, OperandFlags, Register, RegisterFile};

const REGISTER_FILES: [RegisterFile; FILES.len()] =
    [RegisterFile::R, RegisterFile::UR, RegisterFile::P, RegisterFile::UP, RegisterFile::B];
pub(super) const R: u8 = 0;
pub(super) const UR: u8 = 1;
pub(super) const B: u8 = 4;
/// A bit for each barrier.
pub(super) const EVERY: u8 = (1 << BARRIERS) - 1;
pub(super) const BARRIERS: u8 = 6;
/// The sources that have a reuse bit.
pub(super) const CACHED_SOURCES: usize = 3;
/// The place among the sources of a result, a part of an address, or any register but an `R`.
pub(super) const NO_SOURCE: u8 = u8::MAX;

/// Consecutive registers. The file is an index in [`FILES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub file: u8,
    pub first: u8,
    pub count: u8,
}

impl Run {
    fn end(self) -> u16 {
        u16::from(self.first) + u16::from(self.count)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file
            && u16::from(self.first) < other.end()
            && u16::from(other.first) < self.end()
    }

    /// A bit for each of its first eight registers that `other` has too.
    #[inline]
    pub fn shared(self, other: Self) -> u8 {
        let below = |end: u16| !u8::MAX.unbounded_shl(end.saturating_sub(self.first.into()).into());
        let bits = below(self.end().min(other.end())) & !below(other.first.into());
        if self.file == other.file { bits } else { 0 }
    }

    /// What it has in common with `other`.
    pub fn register(self, other: Self) -> Option<Register> {
        let (file, first) =
            (REGISTER_FILES.get(usize::from(self.file))?, self.first.max(other.first));
        let count = self.end().min(other.end()).saturating_sub(first.into());
        Some(Register::new(*file, first.into(), count as u8))
    }

    /// Runs that overlap have a bit in common here, so most instructions need no closer look.
    #[inline]
    pub fn sketch(self) -> u64 {
        let groups = (self.first % 4).saturating_add(self.count).div_ceil(4);
        let place = (self.first / 4).wrapping_sub(self.file.wrapping_mul(13));
        (!u64::MAX.unbounded_shl(groups.into())).rotate_left(place.into())
    }

    pub fn is_predicate(self) -> bool {
        !matches!(self.file, R | UR | B)
    }

    /// Whether an instruction of variable latency reads it later than it issues.
    pub fn is_read_late(self) -> bool {
        matches!(self.file, R | UR)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Use {
    pub run: Run,
    pub reads: bool,
    pub writes: bool,
    pub is_guard: bool,
    /// Whether a checker counts it. The width of a texture's source is only an upper bound, and a convergence barrier
    /// has no distance that ptxas always keeps.
    pub is_sure: bool,
    /// Which of the [`CACHED_SOURCES`] it is, if it is less than that.
    pub source: u8,
}

/// A guard in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition(u8);

impl Condition {
    pub const ALWAYS: Self = Self(u8::MAX);

    fn new(guard: Guard) -> Self {
        let predicate = guard.predicate();
        let file = u8::from(predicate.file() == RegisterFile::UP);
        match predicate.first() as u8 & 7 {
            7 => Self::ALWAYS,
            number => Self(file << 4 | number << 1 | u8::from(guard.is_negated())),
        }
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
    #[inline]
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
    /// The sketches of what it reads, and of what it writes.
    pub(super) sketches: [u64; 2],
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
        let (timing, row) = crate::sass::schedule::timing(instruction)?;
        let opcode = instruction.opcode();
        let number = opcode.number().wrapping_sub(gpuisa_tables::SASS_BASE);
        let class_index = *timing.class_of.get(usize::from(number))?;
        let mut step = Self {
            control: instruction.control()?,
            sequel: match opcode {
                op::CALL => Sequel::Call,
                // A compiler knows what the callers of any other function wait for.
                op::RET if instruction.modifier(modifier::ABS) == Some(1) => Sequel::Return,
                _ => Sequel::Seen,
            },
            timing,
            class: timing.classes.get(usize::from(class_index))?,
            class_index,
            condition: instruction.guard().map_or(Condition::ALWAYS, Condition::new),
            uses: heapless::Vec::new(),
            sketches: [0; 2],
            reused: 0,
            awaited: 0,
            counted: None,
            rules: row.control()?,
        };
        let word = Word::from(u128::from_le_bytes(*code.first_chunk()?));
        step.add_uses(instruction, row, word);
        step.choose_size(instruction);
        if opcode == op::DEPBAR {
            step.add_waits(instruction, row, &word);
        }
        Some(step)
    }

    fn add_uses(&mut self, instruction: &Instruction, row: Row, word: Word) {
        let (operands, results) = (instruction.operands(), row.results());
        let is_bounded = row.traits() & BOUNDED_SOURCES != 0;
        let is_predicate =
            |it: &Operand| it.register().is_some_and(|it| it.file() == RegisterFile::P);
        let mut all = RegisterUses::default();
        crate::sass::inspect::registers_in(row, instruction, word, &mut all);
        for used in &all.0 {
            let register = used.register;
            let Some(file) = REGISTER_FILES.iter().position(|&it| it == register.file()) else {
                continue;
            };
            let run =
                Run { file: file as u8, first: register.first() as u8, count: register.count() };
            let (reads, writes) = (used.access.reads(), used.access.writes());
            let operand = used.operand().and_then(|index| Some((index, operands.get(index)?)));
            let is_plain =
                |(_, it): &(usize, &Operand)| !writes && run.file == R && it.register().is_some();
            let source = operand.filter(is_plain).map_or(NO_SOURCE, |(index, _)| {
                operands.iter().take(index).skip(results).filter(|it| !is_predicate(it)).count()
                    as u8
            });
            let is_reused = operand.is_some_and(|it| it.1.flags().contains(OperandFlags::REUSE));
            let is_sure = run.file != B && (writes || !is_bounded || run.count == 1);
            let is_guard = operand.is_none();
            self.uses.push(Use { run, reads, writes, is_guard, is_sure, source }).ok();
            self.reused |= u8::from(is_reused) << source.min(CACHED_SOURCES as u8);
            self.sketches[usize::from(writes)] |= run.sketch();
        }
    }

    fn choose_size(&mut self, instruction: &Instruction) {
        let mut sizes = self.uses.iter().filter(|it| it.run.is_read_late());
        let size = match self.has(traits::MATRIX) {
            true => sizes.find(|it| it.source == 0).map_or(u8::MAX, |it| it.run.count),
            false if instruction.opcode() == op::HFMA2 => {
                1 + u8::from(instruction.modifier(modifier::MMA) == Some(1))
            }
            false => sizes.map(|it| it.run.count).max().unwrap_or(0),
        };
        let index = self.class.wider[usize::from(size > 2)];
        if let Some(class) = self.timing.classes.get(usize::from(index)).filter(|_| size > 1) {
            (self.class, self.class_index) = (class, index);
        }
    }

    /// `DEPBAR.LE SB0, 0x2, {1,3}` ends with a set of barriers, which text may leave out.
    fn add_waits(&mut self, depbar: &Instruction, row: Row, word: &Word) {
        let bits = |index| Some(row.slot(index)?.names()?.field().get(word) as u8);
        self.awaited = bits(row.slot_count().wrapping_sub(1)).unwrap_or(0);
        if let Some(crate::Value::Immediate(count)) = depbar.operand(1).map(|it| it.value()) {
            self.counted = bits(0).map(|barrier| (barrier, count as u8));
        }
    }

    #[inline]
    pub(super) fn uses(&self, is_cautious: bool) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |used| used.is_sure | is_cautious)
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

    /// Takes the least control bits in place of the default ones, unless it must run alone.
    pub fn clear_control(&mut self) {
        if !self.has(traits::ALONE) && self.rules.stalls != 0 {
            self.control = Control::stalling(1);
            self.lengthen(self.class.stall.saturating_sub(1));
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

    #[inline]
    pub(super) fn column(&self, used: &Use) -> usize {
        usize::from(if used.is_guard { GUARD } else { self.class.column })
    }

    /// The index and the row of its distances to what comes later, if any is more than one cycle.
    #[inline]
    pub(super) fn distances(&self, order: Order, run: Run) -> Option<(u8, &'static Distances)> {
        let index = *self.class.distances.get(order as usize)?.get(usize::from(run.file))?;
        Some((index, self.timing.distances.get(usize::from(index)).filter(|_| index != 0)?))
    }

    /// The cycles from it until any instruction can write its sources.
    pub(super) fn reach(&self) -> u8 {
        let rows = self.uses.iter().filter_map(|used| self.distances(Order::Overwrite, used.run));
        rows.map(|(_, row)| row.reach[1]).max().unwrap_or(0)
    }

    /// The index of its class, and all classes, for the check that measures the distances.
    #[doc(hidden)]
    pub fn class(&self) -> (usize, &'static [Class]) {
        (self.class_index.into(), self.timing.classes)
    }
}
