//! The tracker's verbs, in a build that has it.

use gpuisa::hazard::{Kind, Start, Tracker};
use gpuisa::{Assembler, Instruction, Target};

use crate::pointers::{extent, offer, put};
use crate::status::{Failure, Result};
use crate::*;

same_numbers! {
    GPUISA_START_KERNEL = Start::Kernel,
    GPUISA_START_FUNCTION = Start::Function,
    GPUISA_HAZARD_WAIT = Kind::Wait,
    GPUISA_HAZARD_WAIT_STATES = Kind::WaitStates,
    GPUISA_HAZARD_ERRATUM = Kind::Erratum,
    GPUISA_HAZARD_BARRIER = Kind::Barrier,
    GPUISA_HAZARD_NO_BARRIER = Kind::NoBarrier,
    GPUISA_HAZARD_STALL = Kind::Stall,
    GPUISA_HAZARD_REUSE = Kind::Reuse,
}

/// Tells a tracker from memory that was never started.
const STARTED: u64 = u64::from_le_bytes(*b"tracking");

/// What a `gpuisa_tracker` holds.
#[repr(C)]
struct Stored {
    mark: u64,
    /// That of the assembler that it is lent to, whose own room holds the tracker's address.
    history: [u32; 6],
    tracker: Tracker,
}
static_assertions::const_assert!(size_of::<Stored>() <= size_of::<gpuisa_tracker>());
static_assertions::const_assert!(align_of::<Stored>() <= align_of::<gpuisa_tracker>());

unsafe fn stored<'a>(tracker: *mut gpuisa_tracker) -> Result<&'a mut Stored> {
    extent(tracker, 1)?;
    // SAFETY: the crate's contract, and `extent`. Only `init` writes the mark, with all else.
    match unsafe { tracker.cast::<u64>().read() } {
        STARTED => Ok(unsafe { &mut *tracker.cast() }),
        _ => Err(Failure::BadArgument("the tracker is not started")),
    }
}

pub unsafe fn init(tracker: *mut gpuisa_tracker, target: gpuisa_target, start: u32) -> Result {
    unsafe { put(tracker.cast::<u64>(), 0) }?;
    let start = [Start::Kernel, Start::Function].into_iter().find(|&it| it as u32 == start);
    let start = start.ok_or(Failure::BadArgument("there is no such start"))?;
    let new = Tracker::new(Target::from_number(target)?, start)?;
    unsafe { put(tracker.cast(), Stored { mark: STARTED, history: [0; _], tracker: new }) }
}

pub unsafe fn step(
    tracker: *mut gpuisa_tracker,
    instruction: &Instruction,
    place: u32,
    (hazards, capacity): (*mut gpuisa_hazard, usize),
    count: *mut usize,
) -> Result {
    let (tracker, mut total) = (&mut unsafe { stored(tracker) }?.tracker, 0);
    extent(hazards, capacity)?;
    if tracker.target().name() != instruction.target().name() {
        return Err(Failure::BadArgument("the instruction is for another chip than the tracker"));
    }
    tracker.step(instruction, place, |it| {
        let shared =
            it.register.map_or(gpuisa_register { file: 0, count: 0, first: 0 }, Into::into);
        let (kind, amount, producer) =
            (it.kind as u8, it.amount, it.producer.unwrap_or(GPUISA_NONE));
        if total < capacity {
            // SAFETY: the crate's contract, and `extent`.
            unsafe {
                hazards.add(total).write(gpuisa_hazard {
                    kind,
                    amount,
                    reserved: [0; _],
                    producer,
                    shared,
                })
            };
        }
        total += 1;
    });
    unsafe { offer(count, total) };
    if total <= capacity { Ok(()) } else { Err(Failure::ShortBuffer) }
}

/// `assembler` with the tracker and the history that it keeps, and the place of that.
pub unsafe fn lend<'a>(
    tracker: *mut gpuisa_tracker,
    assembler: Assembler<'a>,
) -> Result<(Assembler<'a>, &'a mut [u32; 6])> {
    let Stored { history, tracker, .. } = unsafe { stored(tracker) }?;
    Ok((assembler.with_history(*history).tracking(tracker)?, history))
}
