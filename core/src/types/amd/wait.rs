//! The counters of `s_waitcnt`, in a type that serves every target.

use core::fmt;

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
        self.with(Counter::Vm as u32, count)
    }

    /// Also waits until at most `count` exports are left: `expcnt`.
    pub const fn exp(self, count: u8) -> Self {
        self.with(Counter::Exp as u32, count)
    }

    /// Also waits until at most `count` LDS, GDS, constant and message operations are left: `lgkmcnt`.
    pub const fn lgkm(self, count: u8) -> Self {
        self.with(Counter::Lgkm as u32, count)
    }

    /// Also waits until at most `count` vector memory stores are left.
    pub const fn store(self, count: u8) -> Self {
        self.with(Counter::Store as u32, count)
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

    pub(crate) const fn with(self, counter: u32, count: u8) -> Self {
        let shift = counter * SLOT_BITS;
        Self {
            packed: self.packed & !(SLOT_MASK << shift) | (count.saturating_add(1) as u32) << shift,
        }
    }

    pub(crate) const fn count(self, counter: u32) -> Option<u8> {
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
