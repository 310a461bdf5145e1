//! How much stack and shared memory edited SASS needs, as far as its operands tell.

use gpuisa::inspect::AddressSpace;
use gpuisa::{Instruction, Value};

use super::changes::{Change, instructions};
use crate::Result;
use crate::object::cubin::needs::{STACK_POINTER, access, registers, sets_stack, step};

/// How many more bytes of stack the section needs, and a change that needs them.
pub fn stack_growth<'a>(
    changes: &[Change<'a>],
    old: &[u8],
    new: &[u8],
) -> Result<Option<(u32, Change<'a>)>> {
    let is_relevant = |it: &&Change| {
        sets_stack(it.instruction()) || access(it.instruction(), AddressSpace::Private).is_some()
    };
    let Some(module) = changes.iter().find(is_relevant).map(|it| it.module) else {
        return Ok(None);
    };
    // Each offset at which the stack has grown, with the sum so far.
    let depths = |code| {
        let lowered =
            instructions(module, code).filter_map(|(at, it)| Some((at, (-step(&it)?).max(0))));
        Vec::from_iter(lowered.scan(0, |sum, (at, more)| {
            *sum += more;
            Some((at, *sum))
        }))
    };
    let deepest = |depths: &[(u64, i64)]| depths.last().map_or(0, |&(_, depth)| depth);
    let (old_depth, depths) = (deepest(&depths(old)), depths(new));
    let in_frame = |it: &Instruction| {
        access(it, AddressSpace::Private)
            .filter(|(address, _)| registers(*address).eq([STACK_POINTER]))
    };
    let old_accesses = Vec::from_iter(instructions(module, old).filter_map(|it| in_frame(&it.1)));
    let old_below = old_accesses.iter().map(|it| -i64::from(it.0.offset())).fold(0, i64::max);
    // A function's arguments lie in its caller's frame.
    let old_reach = old_accesses.iter().map(|&(_, end)| end).max();

    let (mut below, mut cause) = (old_below, None);
    for change in changes.iter().filter(is_relevant) {
        let earlier = &depths[..depths.partition_point(|&(at, _)| at < change.added.offset)];
        let (instruction, frame) = (change.instruction(), deepest(earlier));
        let room = frame.max(old_reach.filter(|_| !change.function.is_kernel()).unwrap_or(0));
        if sets_stack(instruction) {
            let reads_constant =
                |it: &gpuisa::Operand| matches!(it.value(), Value::Constant(_) | Value::Address(_));
            let is_start =
                change.old.is_some() && instruction.operands().iter().any(reads_constant);
            if step(instruction).is_none() && !is_start {
                return Err(
                    change.refusal("sets R1, the stack pointer, other than by adding a number")
                );
            }
            cause.get_or_insert(*change);
        }
        match (in_frame(instruction), access(instruction, AddressSpace::Private)) {
            (Some((_, end)), _) if end > room => {
                return Err(change.refusal(format_args!(
                    "reaches {end} bytes above R1, but the stack frame has {room}: lower R1 first, or use a negative offset"
                )));
            }
            (Some((address, _)), _) if -i64::from(address.offset()) > below => {
                (below, cause) = (-i64::from(address.offset()), Some(*change));
            }
            (None, Some(_)) if room == 0 && change.function.is_kernel() => {
                return Err(
                    change.refusal("uses local memory, but the kernel has no stack frame there")
                );
            }
            _ => {}
        }
    }
    let growth = (deepest(&depths) - old_depth).max(0) + below - old_below;
    let growth = u32::try_from((growth as u64).next_multiple_of(8)).unwrap_or(u32::MAX);
    Ok(cause.filter(|_| growth != 0).map(|change| (growth, change)))
}

/// The size of shared memory that the changes show, and one that needs it. An address in a register shows
/// only that there must be some.
pub fn shared_needed<'a>(changes: &[Change<'a>], old: &[u8]) -> Option<(u64, Change<'a>)> {
    let reach = |instruction: &Instruction| {
        let (address, end) = access(instruction, AddressSpace::Shared)?;
        Some(if registers(address).next().is_none() { end as u64 } else { 0 })
    };
    let reaches = changes.iter().filter_map(|change| Some((reach(change.instruction())?, *change)));
    let (size, change) = reaches.max_by_key(|&(size, _)| size)?;
    // What the old code reached beyond its own memory, a launch must be giving it.
    let old_size = instructions(change.module, old).filter_map(|(_, it)| reach(&it)).max();
    (Some(size) > old_size).then_some((size, change))
}
