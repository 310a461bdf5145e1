//! How many registers SASS names, and how many it may have.

use gpuisa::sass::op;
use gpuisa::{Flow, Instruction, RegisterFile, Value};

use super::records::Records;
use super::records::attribute::{MAX_THREADS, MAXREG_COUNT, REQNTID};
use super::returns::LENGTH;

/// ptxas declares this many more than its code names.
pub const RESERVED: u32 = 2;
const MOST: u32 = 255;
/// A multiprocessor has four files of this many registers for each lane, and deals out the warps among them.
const FILE_SIZE: u32 = 512;
const THREADS_PER_ROUND: u32 = 4 * 32;
/// A warp gets its registers in blocks of this many.
const BLOCK: u32 = 8;

/// One more than the number of its highest register.
pub fn named(instruction: &Instruction) -> u32 {
    let general =
        instruction.registers().map(|it| it.register).filter(|it| it.file() == RegisterFile::R);
    general.map(|it| u32::from(it.first()) + u32::from(it.count())).max().unwrap_or(0)
}

/// In code whose warps trade registers with `USETMAXREG`: the fewest that each instruction can run with.
pub fn limits_at_run_time(code: &[Option<Instruction>], declared: u32) -> Option<Vec<u32>> {
    let set = |instruction: &Instruction| {
        let count =
            instruction.operands().last().filter(|_| instruction.opcode() == op::USETMAXREG)?;
        Some(if let Value::Immediate(count) = count.value() { count.min(MOST) } else { 0 })
    };
    let least = code.iter().flatten().filter_map(set).min()?.min(declared);
    let (mut limits, mut pending) = (vec![None; code.len()], vec![(0, declared)]);
    while let Some((index, limit)) = pending.pop() {
        let Some(known) = limits.get_mut(index).filter(|it| it.is_none_or(|old| limit < old))
        else {
            continue;
        };
        *known = Some(limit);
        let Some(instruction) = &code[index] else { continue };
        let (flow, limit) = (instruction.flow(), set(instruction).unwrap_or(limit));
        if flow.goes_on() {
            pending.push((index + 1, limit));
        }
        let is_direct = matches!(flow, Flow::Branch | Flow::ConditionalBranch | Flow::Call);
        let target = instruction.branch_target(index as u64 * LENGTH).filter(|_| is_direct);
        pending.extend(target.map(|target| ((target / LENGTH) as usize, limit)));
    }
    Some(limits.into_iter().map(|limit| limit.unwrap_or(least)).collect())
}

/// The most registers that a function with these records can declare, and why.
pub fn limit(records: &Records) -> (u32, String) {
    let of_threads = records.all(MAX_THREADS).chain(records.all(REQNTID)).map(|record| {
        let threads =
            record.words.iter().fold(1, |all: u32, &more| all.saturating_mul(more.max(1)));
        let most = FILE_SIZE / threads.div_ceil(THREADS_PER_ROUND) / BLOCK * BLOCK;
        (most, format!("a block of {threads} threads would not fit otherwise"))
    });
    let stated = records
        .get(MAXREG_COUNT)
        .map(|it| (it.value.into(), "it was compiled with that limit".into()));
    let all = [(MOST, "no thread has more".into())].into_iter().chain(of_threads).chain(stated);
    all.min_by_key(|&(most, _)| most).unwrap_or_default()
}
