//! The tracker, which finds and mends what the hardware leaves to the code.

use crate::status::{Result, status};
use crate::*;

/// Starts a tracker. `start` is one of `GPUISA_START_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_tracker_init(
    tracker: *mut gpuisa_tracker,
    target: gpuisa_target,
    start: u32,
) -> gpuisa_status {
    status(|| unsafe { tracker::verbs::init(tracker, target, start) })
}

/// Takes the instruction that runs next, and lists what it comes too soon for. It then goes on as if the cure
/// were there, even if the list is too short. Later hazards name the instruction by `place`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_tracker_step(
    tracker: *mut gpuisa_tracker,
    instruction: Option<&gpuisa_instruction>,
    place: u32,
    hazards: *mut gpuisa_hazard,
    capacity: usize,
    count: *mut usize,
) -> gpuisa_status {
    status(|| -> Result {
        let instruction = instruction::get(instruction)?;
        unsafe { tracker::verbs::step(tracker, &instruction, place, (hazards, capacity), count) }
    })
}

/// Lends an assembler a tracker, which must stay where it is. From then on the assembler puts in the waits,
/// no-ops and control bits that the code lacks. A branch needs a label, and bytes go only where nothing runs on.
///
/// It also waits for LDS and for stores before a workgroup barrier, and for a load into LDS before LDS is read.
/// Cache flushes, fences and SASS's asynchronous groups (LDGSTS, warpgroup matrices, TMA) stay the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_track(
    assembler: Option<&mut gpuisa_assembler>,
    tracker: *mut gpuisa_tracker,
) -> gpuisa_status {
    let Some(state) = assembler else { return status::NULL_POINTER.status() };
    let lent = unsafe { state.lend(tracker) };
    state.note(lent)
}
