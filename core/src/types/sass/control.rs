//! What a SASS instruction has beside its operands: a guard, and control bits for the scheduler.

use super::PT;
use crate::{Error, ErrorKind, Register};

/// The predicate that decides whether a thread runs an instruction: `@P0` or `@!P0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guard {
    pub(crate) predicate: Register,
    pub(crate) negated: bool,
}

impl Guard {
    /// `@PT`, which text leaves out.
    pub const ALWAYS: Self = Self::when(PT);

    /// Runs where `predicate` holds.
    pub const fn when(predicate: Register) -> Self {
        Self { predicate, negated: false }
    }

    /// Runs where `predicate` does not hold.
    pub const fn unless(predicate: Register) -> Self {
        Self { predicate, negated: true }
    }

    /// The predicate that it tests.
    pub const fn predicate(self) -> Register {
        self.predicate
    }

    /// Whether it runs where the predicate does not hold.
    pub const fn is_negated(self) -> bool {
        self.negated
    }
}

/// How an instruction is scheduled. Exact text shows it as `[B0-----:R-:W2:Y:S01]`.
///
/// ```
/// use gpuisa::sass::{Control, op::NOP};
///
/// let control = Control::stalling(4).with_wait_mask(0b101);
/// let wait = gpuisa::Builder::new(gpuisa::Target::SM_90, NOP).control(control).build(())?;
/// assert_eq!(format!("{wait:#}"), "[B0-2---:R-:W-:-:S04] NOP ;");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Control {
    pub(crate) stall: u8,
    pub(crate) yields: bool,
    pub(crate) write_barrier: Option<u8>,
    pub(crate) read_barrier: Option<u8>,
    pub(crate) wait_mask: u8,
}

impl Control {
    /// Stalls for `cycles`, does not yield, and neither sets nor waits for a barrier.
    pub const fn stalling(cycles: u8) -> Self {
        Self { stall: cycles, yields: false, write_barrier: None, read_barrier: None, wait_mask: 0 }
    }

    /// The cycles until the warp's next instruction may issue, up to 15.
    pub const fn stall(self) -> u8 {
        self.stall
    }

    /// Whether the scheduler may turn to another warp. Without it, the stall must be from 1 to 11.
    pub const fn yields(self) -> bool {
        self.yields
    }

    /// The barrier that is held until the result is written.
    pub const fn write_barrier(self) -> Option<u8> {
        self.write_barrier
    }

    /// The barrier that is held until the sources are read.
    pub const fn read_barrier(self) -> Option<u8> {
        self.read_barrier
    }

    /// A bit for each of the six barriers that the instruction waits for.
    pub const fn wait_mask(self) -> u8 {
        self.wait_mask
    }

    /// The same with another [`stall`](Self::stall).
    pub const fn with_stall(self, stall: u8) -> Self {
        Self { stall, ..self }
    }

    /// The same with another value of [`yields`](Self::yields).
    pub const fn with_yield(self, yields: bool) -> Self {
        Self { yields, ..self }
    }

    /// The same with another [`write_barrier`](Self::write_barrier).
    pub const fn with_write_barrier(self, write_barrier: Option<u8>) -> Self {
        Self { write_barrier, ..self }
    }

    /// The same with another [`read_barrier`](Self::read_barrier).
    pub const fn with_read_barrier(self, read_barrier: Option<u8>) -> Self {
        Self { read_barrier, ..self }
    }

    /// The same with another [`wait_mask`](Self::wait_mask).
    pub const fn with_wait_mask(self, wait_mask: u8) -> Self {
        Self { wait_mask, ..self }
    }
}

pub(crate) const NOT_SASS: Error =
    Error::new(ErrorKind::BadModifier, "only SASS instructions have a guard and control bits");
