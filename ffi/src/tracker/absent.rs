//! The tracker's verbs, in a build without it.

use gpuisa::{Assembler, Instruction};

use crate::status::{Failure, Result};
use crate::{gpuisa_hazard, gpuisa_target, gpuisa_tracker};

pub unsafe fn init(_: *mut gpuisa_tracker, _: gpuisa_target, _: u32) -> Result {
    Err(Failure::NoTracker)
}

pub unsafe fn step(
    _: *mut gpuisa_tracker,
    _: &Instruction,
    _: u32,
    _: (*mut gpuisa_hazard, usize),
    _: *mut usize,
) -> Result {
    Err(Failure::NoTracker)
}

pub unsafe fn lend<'a>(
    _: *mut gpuisa_tracker,
    _: Assembler<'a>,
) -> Result<(Assembler<'a>, &'a mut [u32; 6])> {
    Err(Failure::NoTracker)
}
