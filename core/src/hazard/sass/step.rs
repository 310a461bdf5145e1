//! What matters of one instruction to those around it.

use gpuisa_tables::sass::timing::{BY_CHIP, Class, GUARD, Order, Timing, traits};
use gpuisa_tables::sass::{Row, Word, traits as opcode_traits};

use super::run::{B, Run};
use crate::inspect::Access;
use crate::sass::{Control, Guard, LENGTH, form, inspect, modifier, op};
use crate::types::operand::tag;
use crate::types::target::Isa;
use crate::{Instruction, OperandFlags, Register, RegisterFile};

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

    #[inline]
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
    /// The sketches of what it only reads, and of what it writes.
    pub(super) sketches: [u64; 2],
    pub(super) coarse_sketches: [u64; 2],
    /// Whether execution goes on behind it, and it holds no address of code.
    pub(crate) is_straight: bool,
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
        let (mut step, row) = Self::outline(instruction)?;
        step.fill(instruction, row, &u128::from_le_bytes(*code.first_chunk()?).into());
        Some(step)
    }

    /// What its opcode and its form tell, and that form. The caller then [fills](Self::fill) it in.
    #[inline(always)]
    pub(crate) fn outline(instruction: &Instruction) -> Option<(Self, Row)> {
        use opcode_traits::{BRANCH, CALL, END, READS_PC, TRAP};
        let target = instruction.target();
        let Isa::Sass(isa) = target.isa()? else { return None };
        let timing = (*BY_CHIP.get(usize::from(target.chip_number()))?)?;
        let row = form::row(isa, instruction)?;
        let opcode = instruction.opcode();
        let number = opcode.number().wrapping_sub(gpuisa_tables::SASS_BASE);
        let class_index = *timing.class_of.get(usize::from(number))?;
        let step = Self {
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
            coarse_sketches: [0; 2],
            is_straight: row.traits() & (BRANCH | CALL | END | READS_PC | TRAP) == 0
                && !row.has_target(),
            reused: 0,
            awaited: 0,
            counted: None,
            rules: row.control()?,
        };
        Some((step, row))
    }

    /// Adds what its operands tell, where it stands: it is too large to move.
    pub(crate) fn fill(&mut self, instruction: &Instruction, row: Row, word: &Word) {
        let is_bounded = row.traits() & opcode_traits::BOUNDED_SOURCES != 0;
        let (accesses, results, mut sources) = (inspect::accesses(row, word), row.results(), 0);
        for (index, (&operand, slot)) in instruction.operands().iter().zip(row.slots()).enumerate()
        {
            let (access, source) = (accesses(index), sources);
            sources +=
                u8::from((index >= results) & (operand.tag() != tag::register(RegisterFile::P.0)));
            let is_reused = operand.flags().contains(OperandFlags::REUSE);
            if let Some(first) = operand.register() {
                let Some(register) = inspect::whole(first, (slot, 0), word) else { continue };
                let is_plain = !access.writes() & (first.file == RegisterFile::R);
                let source = if is_plain { source } else { NO_SOURCE };
                self.add(register, access, source, is_bounded);
                self.reused |= u8::from(is_reused) << source.min(CACHED_SOURCES as u8);
            } else if operand.tag() >= tag::CONSTANT {
                inspect::each_within(
                    instruction,
                    (index, slot),
                    word,
                    access,
                    &mut |register, access| {
                        self.add(register, access, NO_SOURCE, is_bounded);
                        self.reused |= u8::from(is_reused) << CACHED_SOURCES;
                    },
                );
            }
        }
        if let Some(predicate) = inspect::guard(instruction) {
            self.add(predicate, Access::Read, NO_SOURCE, false);
            self.uses.last_mut().into_iter().for_each(|it| it.is_guard = true);
        }
        if self.class.wider != [self.class_index; 2] {
            self.choose_size(instruction);
        }
        if instruction.opcode() == op::DEPBAR {
            self.add_waits(instruction, row, word);
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn add(&mut self, register: Register, access: Access, source: u8, is_bounded: bool) {
        let (run, reads, writes) = (Run::new(register), access.reads(), access.writes());
        let is_sure = (run.file() != B) & (writes | !is_bounded | (register.count == 1));
        self.uses.push(Use { run, reads, writes, is_guard: false, is_sure, source }).ok();
        self.sketches[usize::from(writes)] |= run.sketch();
        self.coarse_sketches[usize::from(writes)] |= run.coarse_sketch();
    }

    fn choose_size(&mut self, instruction: &Instruction) {
        let mut sizes = self.uses.iter().filter(|it| it.run.is_read_late());
        let size = match self.has(traits::MATRIX) {
            true => sizes.find(|it| it.source == 0).map_or(u8::MAX, |it| it.run.count()),
            false if instruction.opcode() == op::HFMA2 => {
                1 + u8::from(instruction.modifier(modifier::MMA) == Some(1))
            }
            false => sizes.map(|it| it.run.count()).max().unwrap_or(0),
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

    #[inline]
    pub(super) fn column(&self, used: &Use) -> usize {
        usize::from(if used.is_guard { GUARD } else { self.class.column })
    }

    /// The index of its distances to what comes later, and the greatest of their low or of their high ends.
    #[inline]
    pub(super) fn distances(&self, order: Order, run: Run, is_high: bool) -> (u8, u8) {
        let by_file = self.class.distances.get(order as usize);
        let index = by_file.and_then(|it| it.get(usize::from(run.file()))).copied().unwrap_or(0);
        let row = self.timing.distances.get(usize::from(index));
        (index, row.map_or(0, |it| it.reach[usize::from(is_high)]))
    }

    /// The cycles from it until any instruction can write its sources.
    pub(super) fn reach(&self) -> u8 {
        let each = self.uses.iter().map(|used| self.distances(Order::Overwrite, used.run, true).1);
        each.max().unwrap_or(0)
    }

    /// The index of its class, and all classes, for the check that measures the distances.
    #[doc(hidden)]
    pub fn class(&self) -> (usize, &'static [Class]) {
        (self.class_index.into(), self.timing.classes)
    }
}
