//! A tracker in the caller's storage, and what it finds.

use crate::gpuisa_register;

#[cfg_attr(not(feature = "hazard"), path = "tracker/absent.rs")]
pub(crate) mod verbs;

/// Nothing is in flight.
pub const GPUISA_START_KERNEL: u32 = 0;
/// As the compilers let a caller leave it: any load may be in flight, and no wait state is owed.
pub const GPUISA_START_FUNCTION: u32 = 1;

/// AMD: a wait for a counter is missing. The amount is the highest count that will do.
pub const GPUISA_HAZARD_WAIT: u8 = 1;
/// AMD: as many wait states as the amount.
pub const GPUISA_HAZARD_WAIT_STATES: u8 = 2;
/// AMD: an instruction that keeps the two apart, as many times as the amount.
pub const GPUISA_HAZARD_ERRATUM: u8 = 3;
/// SASS: a wait for the barrier whose number is the amount.
pub const GPUISA_HAZARD_BARRIER: u8 = 4;
/// SASS: any barrier on the earlier instruction, which can finish at any time.
pub const GPUISA_HAZARD_NO_BARRIER: u8 = 5;
/// SASS: as many cycles of stall as the amount.
pub const GPUISA_HAZARD_STALL: u8 = 6;
/// SASS: a .reuse keeps a value that has changed since.
pub const GPUISA_HAZARD_REUSE: u8 = 7;

/// What is in flight at one place in the code. It may be copied.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_tracker {
    /// The library's own.
    pub reserved: [u64; 768],
}

/// An instruction that comes too soon behind another.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct gpuisa_hazard {
    /// What is missing: one of `GPUISA_HAZARD_*`. Later releases may add more.
    pub kind: u8,
    /// How much.
    pub amount: u8,
    /// Zero.
    pub reserved: [u8; 6],
    /// The place that the earlier instruction was given, or `GPUISA_NONE`.
    pub producer: u32,
    /// The registers that the two share. Their count is 0 if there are none.
    pub shared: gpuisa_register,
}
