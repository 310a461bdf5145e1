//! The records in `.nv.info` that hold offsets in the code. cuobjdump's and nvdisasm's listings tell
//! which words those are.

use std::collections::HashSet;

use gpuisa::sass::op;

use super::changes::Change;
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{Module, Moves, Section, Side};
use crate::object::cubin::LENGTH;
use crate::object::cubin::needs::{is_warp_wide, needs_jump_table};
use crate::object::cubin::records::attribute::*;
use crate::object::cubin::records::{BRANCH_HEADER, Record, Records};

/// The kind of annotation that marks a spill. Other kinds have text.
const SPILL: u32 = 1;

/// What a record's words are.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    NoOffsets,
    /// After `skip` words, entries of `size` words, in each of which the word `at` is an offset.
    Entries {
        skip: usize,
        size: usize,
        at: usize,
        role: Role,
    },
    JumpTables,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It lists instructions that the driver or a tool must know of.
    Listed,
    /// It repeats such an instruction's operands too.
    Described,
    /// It says something of an instruction that need not be said of others.
    Hint,
    /// Execution goes there.
    Target,
}

fn layout(record: &Record) -> Layout {
    let entries = |size, at, role| Layout::Entries { skip: 0, size, at, role };
    match record.attribute {
        _ if record.words.is_empty() => Layout::NoOffsets,
        // EXIT, LD_CACHEMOD, ATOM_SYS, COOP_GROUP, ATOMF16_EMUL, INT_WARP_WIDE, SYSCALL, one without a name,
        // STACK_CANARY_TRAP, LOCAL_CTA_ASYNC_STORE and IGNOREOOB_CP_ASYNC_BULK
        0x1c | 0x25 | 0x27 | 0x28 | 0x2d | 0x31 | 0x46 | 0x47 | 0x57 | 0x59 | 0x65 => {
            entries(1, 0, Role::Listed)
        }
        0x1d => entries(1, 0, Role::Described), // S2RCTAID_INSTR_OFFSETS
        0x2e => entries(2, 0, Role::Described), // ATOM16_EMUL_INSTR_REG_MAP
        0x39 => entries(4, 0, Role::Described), // MBARRIER_INSTR_OFFSETS
        0x3a => entries(2, 1, Role::Target),    // COROUTINE_RESUME_ID_OFFSETS
        0x40 => entries(3, 0, Role::Described), // INSTR_REG_MAP
        0x44 | 0x6a => entries(2, 0, Role::Hint), // UNUSED_LOAD_BYTE_OFFSET, RT_LIVESTATE_SASS_MAP
        0x6c => Layout::Entries { skip: 1, size: 1, at: 0, role: Role::Listed }, // INSTR_OFFSETS
        ANNOTATIONS if record.words.iter().step_by(2).all(|&kind| kind == SPILL) => {
            entries(2, 1, Role::Hint)
        }
        INDIRECT_BRANCH_TARGETS => Layout::JumpTables,
        // Sizes, counts, versions and symbols.
        0x02
        | 0x05..=0x0c
        | 0x0e..=0x1b
        | 0x1e
        | 0x23
        | 0x26
        | 0x29
        | 0x2f
        | 0x32
        | 0x36..=0x38 => Layout::NoOffsets,
        0x3b..=0x3f | 0x42 | 0x45 | 0x48..=0x4a | 0x4e | 0x4f | 0x58 | 0x5c | 0x5e => {
            Layout::NoOffsets
        }
        0x64 | 0x66 | 0x68 | 0x69 | 0x6b => Layout::NoOffsets,
        _ => Layout::Unknown,
    }
}

pub fn is_unknown(record: &Record) -> bool {
    layout(record) == Layout::Unknown
}

/// Follows offsets in one section.
#[derive(Clone, Copy)]
pub struct Mover<'a> {
    pub module: &'a Module<'a>,
    pub section: &'a Section<'a>,
    pub moves: &'a Moves,
}

impl Mover<'_> {
    /// Where the instruction at `offset` is now, unless it is gone.
    pub fn instruction(&self, offset: u32) -> Option<u32> {
        let place = self.section.place(offset.into());
        self.moves.find(place.on(Side::Instruction)).map(|new| new as u32)
    }

    /// Where a branch to `offset` goes now.
    pub fn label(&self, offset: u32) -> u32 {
        self.moves.address(self.section.place(offset.into()).on(Side::Label)) as u32
    }

    pub fn describe(&self, offset: u32) -> String {
        self.module.describe(self.section.place(offset.into()))
    }

    pub fn check_unknown(&self, record: &Record) -> Result<()> {
        for &word in &record.words {
            let is_offset =
                u64::from(word) % LENGTH == 0 && (word as usize) < self.section.bytes.len();
            ensure!(
                !is_offset || self.instruction(word) == Some(word) && self.label(word) == word,
                Refused,
                "the record {:#x} in .nv.info is of an unknown kind, and may name {}, which the edit moves",
                record.attribute,
                self.describe(word)
            );
        }
        Ok(())
    }

    /// `old`, with its offsets moved and without the instructions that are gone.
    pub fn follow(
        &self,
        old: &Records,
        changes: &[Change],
        report: &mut Vec<String>,
    ) -> Result<Records> {
        let (mut new, mut dropped) = (old.clone(), 0);
        for record in &mut new.0 {
            record.words = match layout(record) {
                Layout::NoOffsets => continue,
                Layout::Unknown => {
                    self.check_unknown(record)?;
                    continue;
                }
                Layout::JumpTables => self.follow_tables(record),
                Layout::Entries { skip, size, at, role } => {
                    let (header, entries) = record.words.split_at(skip);
                    let broken = || error!(Damaged, "a record in .nv.info ends within an entry");
                    let mut words = header.to_vec();
                    for entry in entries.chunks(size) {
                        let offset = *entry.get(at).ok_or_else(broken)?;
                        let new = match role {
                            Role::Target => Some(self.label(offset)),
                            _ => self.instruction(offset),
                        };
                        dropped += usize::from(new.is_none());
                        if let Some(new) = new {
                            words.extend(entry[..at].iter().chain([&new]).chain(&entry[at + 1..]));
                        }
                    }
                    let offsets = entries.iter().skip(at).step_by(size);
                    self.check_changes(record.attribute, role, offsets.copied(), changes)?;
                    words
                }
            };
        }
        self.drop_masks(old, &mut new);
        let mut had_words = old.0.iter().map(|record| !record.words.is_empty());
        new.0.retain(|record| had_words.next() != Some(true) || !record.words.is_empty());
        if dropped != 0 {
            let name = self.describe(0);
            let name = name.trim_end_matches("+0x0");
            report.push(format!("{name}: .nv.info has {dropped} fewer offsets, for what is gone"));
        }
        Ok(new)
    }

    fn follow_tables(&self, record: &Record) -> Vec<u32> {
        let mut words = Vec::new();
        for entry in record.branch_entries() {
            if let Some(site) = self.instruction(entry[0]) {
                words.extend([site].iter().chain(&entry[1..BRANCH_HEADER]));
                words.extend(entry[BRANCH_HEADER..].iter().map(|&target| self.label(target)));
            }
        }
        words
    }

    /// `COOP_GROUP_MASK_REGIDS` has a word for each offset of `COOP_GROUP_INSTR_OFFSETS`.
    fn drop_masks(&self, old: &Records, new: &mut Records) {
        let mut offsets = old.all(COOP_GROUP_INSTR_OFFSETS).flat_map(|record| &record.words);
        for masks in new.0.iter_mut().filter(|it| it.attribute == COOP_GROUP_MASK_REGIDS) {
            masks.words.retain(|_| offsets.next().is_none_or(|&it| self.instruction(it).is_some()));
        }
    }

    /// Refuses an instruction for which ptxas might write an entry that gpuisa cannot make.
    fn check_changes(
        &self,
        attribute: u8,
        role: Role,
        offsets: impl Iterator<Item = u32>,
        changes: &[Change],
    ) -> Result<()> {
        let is_kept_true = matches!(
            attribute,
            EXIT_INSTR_OFFSETS | COOP_GROUP_INSTR_OFFSETS | INT_WARP_WIDE_INSTR_OFFSETS
        );
        if is_kept_true || matches!(role, Role::Hint | Role::Target) || changes.is_empty() {
            return Ok(());
        }
        let offsets = HashSet::<_>::from_iter(offsets.map(u64::from));
        let opcodes = HashSet::<_>::from_iter(offsets.iter().filter_map(|&offset| {
            let word = self.section.bytes.get(offset as usize..)?;
            Some(gpuisa::scan(self.module.target, word).ok()?.opcode)
        }));
        let is_untrue = |change: &&Change| match change.old {
            Some(_) => role == Role::Described && offsets.contains(&change.added.near.address),
            None => opcodes.contains(&change.instruction().opcode()),
        };
        changes.iter().find(is_untrue).map_or(Ok(()), |change| {
            Err(change.refusal(format_args!(
                "needs an entry in the record {attribute:#x} of .nv.info, which only ptxas can write"
            )))
        })
    }
}

/// Lists the new instructions where ptxas lists its own.
pub fn add(records: &mut Records, changes: &[Change], report: &mut Vec<String>) -> Result<()> {
    let mut grown = HashSet::new();
    for change in changes.iter().filter(|change| change.old.is_none()) {
        let attribute = match change.instruction() {
            new if new.opcode() == op::EXIT => EXIT_INSTR_OFFSETS,
            new if is_warp_wide(new) => INT_WARP_WIDE_INSTR_OFFSETS,
            new if needs_jump_table(new) => {
                return Err(change.refusal("would have no jump table that .nv.info lists"));
            }
            _ => continue,
        };
        let offset = change.added.offset as u32;
        match records.get_mut(attribute) {
            Some(record) => record.words.push(offset),
            None => records.0.push(Record::list(attribute, vec![offset])),
        }
        grown.insert(attribute);
        let (name, place) = (change.name(), change.module.describe(change.added.near));
        report.push(format!("{place}: .nv.info lists the new {name}"));
    }
    let grown = records.0.iter_mut().filter(|record| grown.contains(&record.attribute));
    grown.for_each(|record| record.words.sort_unstable());
    Ok(())
}
