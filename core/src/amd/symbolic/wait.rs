//! The counters of `s_waitcnt`, in a type that serves every target.

use core::fmt;

use gpuisa_tables::symbols::Symbols;

use crate::amd::{NULL, op};
use crate::operand::tag;
use crate::{Error, ErrorKind, Instruction, Target, build};

#[cfg(feature = "text")]
pub(crate) use super::text::counters::{parse_waits as parse, print_waits as print};

/// How many operations of each kind may still be in flight when `s_waitcnt` lets the wave go on.
///
/// A counter that is not given is not waited for. Building refuses a count that the target's
/// counter cannot hold.
///
/// From gfx10 on `vm` does not count stores, and no `s_waitcnt` waits for them. From gfx12 on it ignores
/// its counts. [`instructions`](Self::instructions) gives the right waits on every target.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct WaitCounts {
    /// For each counter, in the order of the spec: 0 for no wait, or else one more than the count.
    packed: u32,
}

/// One of the counters that a wave waits for. The numbers never change.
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
    /// `vscnt` or `storecnt`. Before gfx10, `vmcnt` counts stores.
    Store = 3,
}

const SLOT_BITS: u32 = 8;
const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;

impl WaitCounts {
    /// Waits for nothing.
    pub const NONE: Self = Self { packed: 0 };
    /// Waits until nothing is in flight.
    pub const ALL: Self = Self::NONE.vm(0).exp(0).lgkm(0).store(0);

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

    /// Also waits until at most `count` vector memory stores are left.
    pub const fn store(self, count: u8) -> Self {
        self.with(3, count)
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

    /// The instructions that wait for these counts on `target`. Up to gfx9 that is one `s_waitcnt`. Then
    /// stores have an instruction of their own, and from gfx12 on so has each kind of operation.
    pub fn instructions(self, target: Target) -> impl Iterator<Item = Result<Instruction, Error>> {
        let [vm, exp, lgkm, store] = [0, 1, 2, 3].map(|counter| self.count(counter));
        let own_store = store.filter(|_| counts_stores_apart(target));
        let joint = if own_store.is_some() { self.with_count(Counter::Store, None) } else { self };
        let has_joint = !is_split(target) && (joint != Self::NONE || own_store.is_none());
        let waits = [
            has_joint.then(|| build(target, op::S_WAITCNT, joint)),
            own_store
                .filter(|_| !is_split(target))
                .map(|count| build(target, op::S_WAITCNT_VSCNT, (NULL, u32::from(count)))),
        ];

        let asynchronous = (self == Self::ALL).then_some(0);
        let parts = [
            (op::S_WAIT_LOADCNT, vm),
            (op::S_WAIT_SAMPLECNT, vm),
            (op::S_WAIT_BVHCNT, vm),
            (op::S_WAIT_STORECNT, store),
            (op::S_WAIT_EXPCNT, exp),
            (op::S_WAIT_DSCNT, lgkm),
            (op::S_WAIT_KMCNT, lgkm),
            (op::S_WAIT_ASYNCCNT, asynchronous),
            (op::S_WAIT_TENSORCNT, asynchronous),
        ];
        let parts = parts.into_iter().filter(move |&(opcode, _)| target.supports(opcode));
        waits.into_iter().flatten().chain(parts.filter_map(move |(opcode, count)| {
            let wait = build(target, opcode, u32::from(count?));
            // These are narrower than the others of their kind, and never pass a count that they cannot hold.
            let is_narrow = matches!(opcode, op::S_WAIT_BVHCNT | op::S_WAIT_KMCNT);
            (wait.is_ok() || !is_narrow).then_some(wait)
        }))
    }

    const fn with(self, counter: u32, count: u8) -> Self {
        let shift = counter * SLOT_BITS;
        Self {
            packed: self.packed & !(SLOT_MASK << shift) | (count.saturating_add(1) as u32) << shift,
        }
    }

    pub(super) const fn count(self, counter: u32) -> Option<u8> {
        match self.packed >> (counter * SLOT_BITS) & SLOT_MASK {
            0 => None,
            slot => Some((slot - 1) as u8),
        }
    }

    pub(crate) const fn pack(self) -> u32 {
        self.packed
    }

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
            .field("store", &self.count_of(Counter::Store))
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for WaitCounts {
    fn format(&self, f: defmt::Formatter) {
        let [vm, exp, lgkm, store] = [0, 1, 2, 3].map(|counter| self.count(counter));
        defmt::write!(
            f,
            "WaitCounts {{ vm: {}, exp: {}, lgkm: {}, store: {} }}",
            vm,
            exp,
            lgkm,
            store
        );
    }
}

/// The counts in an immediate. A counter at its maximum is not waited for.
pub(crate) fn decode(symbols: &Symbols, bits: u32) -> WaitCounts {
    symbols.wait_counters.iter().zip(0..3).fold(WaitCounts::NONE, |counts, (field, counter)| {
        let count = field.get(bits);
        if count == field.maximum() { counts } else { counts.with(counter, count as u8) }
    })
}

/// The immediate, unless stores are counted, or a count reaches its counter's maximum, which stands for
/// no wait.
pub(crate) fn encode(symbols: &Symbols, counts: WaitCounts) -> Option<u32> {
    counts.count_of(Counter::Store).is_none().then_some(())?;
    symbols.wait_counters.iter().zip(0..3).try_fold(0, |bits, (field, counter)| {
        match counts.count(counter).map(u32::from) {
            None => Some(bits | field.mask()),
            Some(count) => (count < field.maximum()).then(|| bits | field.place(count)),
        }
    })
}

/// The same wait as `s_waitcnt` holds it: with stores among `vm`, and without a count that equals its
/// counter's maximum, and so waits for nothing.
pub(crate) fn as_held(
    symbols: &Symbols,
    target: Target,
    mut counts: WaitCounts,
) -> Result<WaitCounts, Error> {
    if let Some(stores) = counts.count_of(Counter::Store) {
        if counts_stores_apart(target) {
            return Err(Error::new(
                ErrorKind::NotOnTarget,
                "from gfx10 on, s_waitcnt does not wait for stores: use WaitCounts::instructions or gpuisa_emit_wait",
            ));
        }
        counts = counts.vm(counts.count_of(Counter::Vm).map_or(stores, |vm| vm.min(stores)));
    }
    Ok(symbols.wait_counters.iter().zip(0..3).fold(WaitCounts::NONE, |kept, (field, counter)| {
        let count = counts.count(counter).filter(|&count| u32::from(count) != field.maximum());
        count.map_or(kept, |count| kept.with(counter, count))
    }))
}

/// Refuses an `s_waitcnt` whose counts the chip would ignore.
pub(crate) fn check_heeded(instruction: &Instruction) -> Result<(), Error> {
    let ([first, ..], target) = (instruction.operands, instruction.target());
    if first.tag() == tag::WAIT && is_split(target) {
        return Err(Error::new(
            ErrorKind::NotOnTarget,
            "from gfx12 on, s_waitcnt ignores its counts: use WaitCounts::instructions or gpuisa_emit_wait",
        ));
    }
    Ok(())
}

fn is_split(target: Target) -> bool {
    target.supports(op::S_WAIT_LOADCNT)
}

fn counts_stores_apart(target: Target) -> bool {
    target.supports(op::S_WAITCNT_VSCNT) || is_split(target)
}
