//! The counters of `s_waitcnt`, in a type that serves every target.

use core::fmt;

use gpuisa_tables::symbols::Symbols;

use crate::amd::op;
use crate::{Error, Instruction, Target, build};

#[cfg(feature = "text")]
pub(crate) use super::text::counters::{parse_waits as parse, print_waits as print};

/// How many operations of each kind may still be in flight when `s_waitcnt` lets the wave go on.
///
/// A counter that is not given is not waited for. Building refuses a count that the target's
/// counter cannot hold.
///
/// From gfx10 on, `vm` does not count stores. They have `s_waitcnt_vscnt`, and then `s_wait_storecnt`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct WaitCounts {
    /// For each counter, in the order of the spec: 0 for no wait, or else one more than the count.
    packed: u32,
}

/// One of the counters of `s_waitcnt`. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Counter {
    /// `vmcnt`
    Vm = 0,
    /// `expcnt`
    Exp = 1,
    /// `lgkmcnt`
    Lgkm = 2,
}

const SLOT_BITS: u32 = 10;
const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;

impl WaitCounts {
    /// Waits for nothing.
    pub const NONE: Self = Self { packed: 0 };
    /// Waits until all three counters are zero.
    pub const ALL: Self = Self::NONE.vm(0).exp(0).lgkm(0);

    /// Also waits until at most `count` vector memory operations are left: `vmcnt`.
    pub const fn vm(self, count: u8) -> Self {
        self.with(0, count)
    }

    /// Also waits until at most `count` exports are left: `expcnt`.
    pub const fn exp(self, count: u8) -> Self {
        self.with(1, count)
    }

    /// Also waits until at most `count` LDS, GDS, constant and message operations are left: `lgkmcnt`.
    pub const fn lgkm(self, count: u8) -> Self {
        self.with(2, count)
    }

    /// The count of `counter`, if it is waited for.
    pub const fn count_of(self, counter: Counter) -> Option<u8> {
        self.count(counter as u32)
    }

    /// The same with another [`count_of`](Self::count_of) `counter`.
    pub const fn with_count(self, counter: Counter, count: Option<u8>) -> Self {
        match count {
            Some(count) => self.with(counter as u32, count),
            None => Self { packed: self.packed & !(SLOT_MASK << (counter as u32 * SLOT_BITS)) },
        }
    }

    /// The instructions that wait for these counts on `target`. Up to gfx11 that is one `s_waitcnt`. From
    /// gfx12 on, each kind of operation that a counter covered has an instruction of its own.
    pub fn instructions(self, target: Target) -> impl Iterator<Item = Result<Instruction, Error>> {
        let is_split = target.supports(op::S_WAIT_LOADCNT);
        let (vm, lgkm) = (self.count_of(Counter::Vm), self.count_of(Counter::Lgkm));
        let parts = [
            (op::S_WAIT_LOADCNT, vm),
            (op::S_WAIT_SAMPLECNT, vm),
            (op::S_WAIT_BVHCNT, vm),
            (op::S_WAIT_EXPCNT, self.count_of(Counter::Exp)),
            (op::S_WAIT_DSCNT, lgkm),
            (op::S_WAIT_KMCNT, lgkm),
        ];
        let parts = parts.into_iter().filter(move |&(opcode, _)| target.supports(opcode));
        let parts =
            parts.filter_map(move |(opcode, count)| Some(build(target, opcode, u32::from(count?))));
        (!is_split).then(|| build(target, op::S_WAITCNT, self)).into_iter().chain(parts)
    }

    #[inline]
    const fn with(self, counter: u32, count: u8) -> Self {
        let shift = counter * SLOT_BITS;
        Self { packed: self.packed & !(SLOT_MASK << shift) | (count as u32 + 1) << shift }
    }

    #[inline]
    pub(super) const fn count(self, counter: u32) -> Option<u8> {
        match self.packed >> (counter * SLOT_BITS) & SLOT_MASK {
            0 => None,
            slot => Some((slot - 1) as u8),
        }
    }

    #[inline]
    pub(crate) const fn pack(self) -> u32 {
        self.packed
    }

    #[inline]
    pub(crate) const fn unpack(packed: u32) -> Self {
        Self { packed }
    }
}

impl fmt::Debug for WaitCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("WaitCounts")
            .field("vm", &self.count_of(Counter::Vm))
            .field("exp", &self.count_of(Counter::Exp))
            .field("lgkm", &self.count_of(Counter::Lgkm))
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for WaitCounts {
    fn format(&self, f: defmt::Formatter) {
        let (vm, exp, lgkm) =
            (self.count_of(Counter::Vm), self.count_of(Counter::Exp), self.count_of(Counter::Lgkm));
        defmt::write!(f, "WaitCounts {{ vm: {}, exp: {}, lgkm: {} }}", vm, exp, lgkm);
    }
}

/// The counts in an immediate. A counter at its maximum is not waited for.
#[inline]
pub(crate) fn decode(symbols: &Symbols, bits: u32) -> WaitCounts {
    symbols.wait_counters.iter().zip(0..3).fold(WaitCounts::NONE, |counts, (field, counter)| {
        let count = field.get(bits);
        if count == field.maximum() { counts } else { counts.with(counter, count as u8) }
    })
}

/// The immediate, unless a count reaches its counter's maximum, which stands for no wait.
#[inline]
pub(crate) fn encode(symbols: &Symbols, counts: WaitCounts) -> Option<u32> {
    symbols.wait_counters.iter().zip(0..3).try_fold(0, |bits, (field, counter)| {
        match counts.count(counter).map(u32::from) {
            None => Some(bits | field.mask()),
            Some(count) => (count < field.maximum()).then(|| bits | field.place(count)),
        }
    })
}

/// Drops each count that equals its counter's maximum, and so waits for nothing.
pub(crate) fn clamp_maximum(symbols: &Symbols, counts: WaitCounts) -> WaitCounts {
    symbols.wait_counters.iter().zip(0..3).fold(WaitCounts::NONE, |kept, (field, counter)| {
        let count = counts.count(counter).filter(|&count| u32::from(count) != field.maximum());
        count.map_or(kept, |count| kept.with(counter, count))
    })
}
