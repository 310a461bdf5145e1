//! SASS's guard and control bits.

use gpuisa::sass::{Control, Guard};

use crate::gpuisa_register;
use crate::pointers::unused;
use crate::status::{Failure, Result};

/// In place of a barrier's number: none is set.
pub const GPUISA_NO_BARRIER: u8 = 0xff;

/// SASS: the predicate that decides whether a thread runs an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_guard {
    /// P0 to P6, or PT, which is P7.
    pub predicate: gpuisa_register,
    /// 1 to run where the predicate does not hold, or else 0.
    pub negated: u32,
}

/// SASS: how an instruction is scheduled. A barrier of 0 is barrier 0, so start from `GPUISA_CONTROL_INIT`
/// or `gpuisa_stalling`, and not from zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_control {
    /// The cycles until the warp's next instruction may issue, up to 15.
    pub stall: u8,
    /// 1 if the scheduler may turn to another warp, or else 0.
    pub yields: u8,
    /// The barrier that is held until the result is written, or `GPUISA_NO_BARRIER`.
    pub write_barrier: u8,
    /// The barrier that is held until the sources are read, or `GPUISA_NO_BARRIER`.
    pub read_barrier: u8,
    /// A bit for each of the six barriers that it waits for.
    pub wait_mask: u8,
    /// Zero.
    pub reserved: [u8; 3],
}

pub(crate) fn flag(value: u32) -> Result<bool> {
    (value <= 1).then_some(value == 1).ok_or(Failure::BadArgument("a flag is neither 0 nor 1"))
}

impl From<Guard> for gpuisa_guard {
    fn from(guard: Guard) -> Self {
        Self { predicate: guard.predicate().into(), negated: guard.is_negated().into() }
    }
}

impl gpuisa_guard {
    pub(crate) fn get(&self) -> Result<Guard> {
        let predicate =
            self.predicate.get().ok_or(Failure::BadArgument("the guard has an unknown file"))?;
        Ok(if flag(self.negated)? { Guard::unless(predicate) } else { Guard::when(predicate) })
    }
}

impl From<Control> for gpuisa_control {
    fn from(control: Control) -> Self {
        Self {
            stall: control.stall(),
            yields: control.yields().into(),
            write_barrier: control.write_barrier().unwrap_or(GPUISA_NO_BARRIER),
            read_barrier: control.read_barrier().unwrap_or(GPUISA_NO_BARRIER),
            wait_mask: control.wait_mask(),
            reserved: [0; 3],
        }
    }
}

impl gpuisa_control {
    pub(crate) fn get(&self) -> Result<Control> {
        unused(self.reserved)?;
        let barrier = |number| Some(number).filter(|&number| number != GPUISA_NO_BARRIER);
        Ok(Control::stalling(self.stall)
            .with_yield(flag(self.yields.into())?)
            .with_write_barrier(barrier(self.write_barrier))
            .with_read_barrier(barrier(self.read_barrier))
            .with_wait_mask(self.wait_mask))
    }
}
