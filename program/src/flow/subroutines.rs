//! Which calls each return goes back to.

use gpuisa::Register;

use super::block::{Block, Entry, Exit};
use super::code::Code;
use super::jumps::STANDARD_LINK;

/// A graph may have so many edges from returns for each of its blocks. Further returns count as unknown.
const MOST_EDGES: usize = 16;

/// Gives each of `returns` its exit, and adds its edges. A return has its block, and AMD's has its register.
/// `edges` are in order, and `calls` has each block that calls with the block that it calls.
pub(super) fn connect(
    code: &Code,
    blocks: &mut [Block],
    edges: &mut Vec<(usize, usize)>,
    calls: &[(usize, usize)],
    returns: &[(usize, Option<Register>)],
) {
    // Blocks that run into each other are of one routine. Each has one that stands for them all.
    let mut routines = Vec::from_iter(0..blocks.len());
    let goes_back = |from: usize| {
        let next = blocks.get(from + 1).map(|next| code.address(next.code.start));
        next == Some(code.at(blocks[from].code.end - 1).end())
    };
    let mut is_seen = Vec::from_iter(blocks.iter().map(|block| block.entry.is_some()));
    calls.iter().for_each(|&(_, callee)| is_seen[callee] = true);
    let mut open = Vec::from_iter((0..blocks.len()).filter(|&block| is_seen[block]));
    while let Some(from) = open.pop().filter(|_| !returns.is_empty()) {
        let own = &edges[edges.partition_point(|edge| edge.0 < from)..];
        let is_call = blocks[from].exit == Exit::Call;
        let own = own.iter().take_while(|edge| edge.0 == from && !is_call).map(|edge| edge.1);
        for to in own.chain((is_call && goes_back(from)).then_some(from + 1)) {
            let [one, other] = [from, to].map(|block| routine(&mut routines, block));
            routines[one.max(other)] = one.min(other);
            if !std::mem::replace(&mut is_seen[to], true) {
                open.push(to);
            }
        }
    }

    let mut is_called = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        if block.entry.is_some_and(|entry| entry != Entry::Kernel) {
            is_called[routine(&mut routines, index)] = true;
        }
    }
    let returning = calls.iter().filter(|&&(caller, _)| goes_back(caller));
    let mut callers =
        Vec::from_iter(returning.map(|&(from, to)| (routine(&mut routines, to), from)));
    callers.sort_unstable();

    let mut room = MOST_EDGES * blocks.len();
    for &(block, link) in returns {
        let own = routine(&mut routines, block);
        let [first, end] = [own, own + 1].map(|it| callers.partition_point(|call| call.0 < it));
        let callers = &callers[first..end];
        let saves_there = |&(_, caller): &(usize, usize)| {
            let call = &code.at(blocks[caller].code.end - 1).instruction;
            link.is_none() || call.operand(0).and_then(|it| it.register()) == link
        };
        let is_traced = callers.len() <= room && callers.iter().all(saves_there);
        room = room.saturating_sub(callers.len());
        blocks[block].exit = match is_called[own] {
            true if is_traced && link.is_none_or(|link| link == STANDARD_LINK) => Exit::Return,
            false if is_traced && !callers.is_empty() => Exit::Resume,
            _ => Exit::Unknown,
        };
        if is_traced {
            edges.extend(callers.iter().map(|&(_, caller)| (block, caller + 1)));
        }
    }
}

/// The block that stands for the routine of `block`. Each look halves the way there.
fn routine(routines: &mut [usize], mut block: usize) -> usize {
    while routines[block] != block {
        routines[block] = routines[routines[block]];
        block = routines[block];
    }
    block
}
