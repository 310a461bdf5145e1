//! The offsets of code in constant banks: jump tables, and the table for calls through pointers.
//! No relocation marks them, so they are known by what they hold, and only where that leaves no doubt.

use std::collections::{HashMap, HashSet};

use gpuisa::sass::op;

use super::callers::Callers;
use super::changes::instructions;
use super::offsets::Mover;
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Function;
use crate::object::cubin::general_register;
use crate::object::cubin::records::{Companions, words};
use crate::object::elf::Image;

/// The words of a constant bank, as the hardware limits them.
const LARGEST_BANK: usize = 1 << 14;
/// The first entry of a table of functions, for the null pointer.
const NO_FUNCTION: [u32; 2] = [1, 0];

pub fn follow(
    mover: Mover,
    companions: &[Companions],
    callers: &Callers,
    image: &mut Image,
) -> Result<()> {
    let Mover { module, section, .. } = mover;
    let (own, records) = (companions[section.index], companions[section.index].records(module)?);
    let tables = Vec::from_iter(records.jump_tables().filter(|(_, targets)| !targets.is_empty()));
    let mut rewrite = |bank: usize, old: &[u32], entries: Vec<usize>| {
        for at in entries.into_iter().filter(|&at| mover.label(old[at]) != old[at]) {
            let new = mover.label(old[at]).to_le_bytes();
            image.bytes_mut(bank).as_chunks_mut().0[at] = new;
        }
    };

    if let Some(&(first, _)) = tables.first() {
        // nvlink copies a function's constants into the bank of each kernel that may call it.
        let banks = match own.constants {
            Some(bank) => vec![bank],
            None => callers
                .reaching(section.index)
                .iter()
                .filter_map(|&it| companions[it].constants)
                .collect(),
        };
        let unclear = |why| {
            error!(Refused, "the jump table of the branch at {} {why}", mover.describe(first))
        };
        // CUDA 11.8 writes these for sm_90.
        if tables.iter().any(|(_, targets)| targets.iter().all(|&target| target == 0)) {
            return Err(unclear("has only zeros for its targets in .nv.info"));
        }
        let mut is_found = false;
        for bank in banks {
            let old = words(module.sections[bank].bytes);
            let entries = table_entries(&old, &tables)
                .ok_or_else(|| unclear("cannot be told from the constants beside it"))?;
            is_found |= !entries.is_empty();
            rewrite(bank, &old, entries);
        }
        is_found.then_some(()).ok_or_else(|| unclear("is in no constant bank"))?;
    }

    let is_through_pointer = |it: &gpuisa::Instruction| {
        it.opcode() == op::CALL && it.branch_target(0).is_some() && general_register(it).is_some()
    };
    let has_moved = |it: Function| u64::from(mover.label(it.address() as u32)) != it.address();
    if section.functions().any(has_moved)
        && let Some((site, _)) =
            instructions(module, section.bytes).find(|it| is_through_pointer(&it.1))
    {
        let old = own.constants.map(|bank| words(module.sections[bank].bytes)).unwrap_or_default();
        let entries = function_entries(&old, mover);
        // With one such kernel in a file, ptxas makes no table: a pointer is the function's offset.
        ensure!(
            !entries.is_empty(),
            Refused,
            "the CALL at {} goes through pointers that cannot be told from other numbers, so the functions behind it cannot move: build with -rdc=true",
            mover.describe(site as u32)
        );
        own.constants.into_iter().for_each(|bank| rewrite(bank, &old, entries.clone()));
    }
    Ok(())
}

/// The indices of the words of `bank` that are in `tables`. It must have all of them or none, and none too often.
fn table_entries(bank: &[u32], tables: &[(u32, &[u32])]) -> Option<Vec<usize>> {
    // Each table with how many branches have it, and how often it is found.
    let mut counts = HashMap::<&[u32], (usize, usize)>::new();
    tables.iter().for_each(|&(_, targets)| counts.entry(targets).or_default().0 += 1);
    let mut by_first = HashMap::<u32, Vec<&[u32]>>::new();
    counts.keys().for_each(|&targets| by_first.entry(targets[0]).or_default().push(targets));

    let (mut entries, mut at, mut budget) = (Vec::new(), 0, 64 * LARGEST_BANK.min(bank.len()));
    while let Some(word) = bank.get(at) {
        let candidates = by_first.get(word).map_or(&[][..], Vec::as_slice);
        budget = budget.checked_sub(candidates.iter().map(|it| it.len()).sum())?;
        let found = candidates.iter().filter(|it| bank[at..].starts_with(it));
        match found.max_by_key(|it| it.len()) {
            Some(table) => {
                counts.get_mut(table)?.1 += 1;
                entries.extend(at..at + table.len());
                at += table.len();
            }
            None => at += 1,
        }
    }
    let is_clear = counts.values().all(|&(branches, found)| (1..=branches).contains(&found));
    (is_clear || entries.is_empty()).then_some(entries)
}

/// The table starts its bank, and has the offset of each function once, in 64 bits.
fn function_entries(bank: &[u32], mover: Mover) -> Vec<usize> {
    let mut unseen =
        HashSet::<_>::from_iter(mover.section.functions().skip(1).map(|it| it.address()));
    let Some((&NO_FUNCTION, rest)) = bank.as_chunks().0.split_first() else { return Vec::new() };
    let is_entry =
        |&&[low, high]: &&[u32; 2]| high == 0 && (low <= 1 || unseen.remove(&low.into()));
    let entries = (1..).zip(rest.iter().take_while(is_entry));
    entries.filter(|(_, entry)| entry[0] > 1).map(|(index, _)| 2 * index).collect()
}
