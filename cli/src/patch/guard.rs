//! What the rest of the file knows about the code, and a change must keep true.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};
use gpuisa::{Flow, Instruction, Vendor};
use object::{Object, ObjectSection, SectionKind};

use super::change::Change;
use super::functions::Functions;
use super::moves::{self, Moves};
use super::nv_info::{self, Kind, Record};
use super::registers::Declared;
use crate::diagnostic;
use crate::input::elf::Elf;
use crate::spell;

#[derive(Default)]
pub struct Guard<'a> {
    /// The addresses at which relocations start, with their sections.
    relocations: BTreeSet<(usize, u64)>,
    /// By section.
    records: HashMap<usize, Vec<Record<'a>>>,
    declared: Declared<'a>,
}

/// A record that is to follow its instruction.
pub struct Update<'a> {
    pub bytes: &'a [u8],
    pub mnemonic: String,
    pub old: u64,
    pub new: u64,
}

impl<'a> Guard<'a> {
    /// Raw code knows nothing.
    pub fn new(file: Option<&Elf<'a>>, functions: &Functions) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let mut relocations = BTreeSet::new();
        let dynamic =
            BTreeSet::from_iter(file.dynamic_relocations().into_iter().flatten().map(|it| it.0));
        for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let loaded =
                dynamic.range(section.address()..section.address().saturating_add(section.size()));
            let all = section
                .relocations()
                .map(|it| it.0)
                .chain(loaded.copied().filter(|_| section.address() != 0));
            relocations.extend(all.map(|address| (section.index().0, address)));
        }
        let declared = Declared::new(file, functions.all[0].part.target)?;
        Ok(Self { relocations, records: nv_info::records(file)?, declared })
    }

    /// Fails if `change` would break the file, and otherwise gives the records to rewrite.
    pub fn check(&self, change: &Change) -> Result<Vec<Update<'a>>> {
        let moves = moves::find(change);
        self.check_relocations(change)?;
        check_pinned(change, &moves)?;
        check_branches(change)?;
        let updates = self.follow_records(change, &moves)?;
        self.declared.check(change);
        Ok(updates)
    }

    fn check_relocations(&self, change: &Change) -> Result<()> {
        let section = change.function.section.index;
        let starts = BTreeSet::from_iter(change.new_items().map(|item| item.address));
        for item in change.old.items() {
            let end = item.address + item.bytes.len() as u64;
            let is_relocated =
                self.relocations.range((section, item.address)..(section, end)).next().is_some();
            ensure!(
                !is_relocated || change.keeps(&item) && starts.contains(&item.address),
                "the instruction at {} lies under a relocation, so it can neither change nor move",
                change.place(item.address)
            );
        }
        Ok(())
    }

    fn follow_records(&self, change: &Change, moves: &Moves) -> Result<Vec<Update<'a>>> {
        let old: HashMap<u64, Instruction> =
            change.old.items().filter_map(|it| Some((it.address, it.decoded.ok()?))).collect();
        let records =
            self.records.get(&change.function.section.index).map_or(&[][..], Vec::as_slice);
        let crossed = crossed_ranges(moves);
        let (mut updates, mut recorded) = (Vec::new(), BTreeSet::new());
        for record in records {
            let (from, place) = (record.offset(), change.place(record.offset()));
            let Some(instruction) = old.get(&from) else { continue };
            let mnemonic = spell::mnemonic(instruction);
            match (record.kind, moves.get(&from)) {
                (Kind::BranchTarget, _) => {
                    let later = crossed.partition_point(|(start, _)| *start < from);
                    let is_crossed =
                        later.checked_sub(1).is_some_and(|index| from <= crossed[index].1);
                    ensure!(
                        !is_crossed,
                        "a jump table leads to {place}, so no instruction can move across it"
                    );
                }
                (kind, Some(&to)) if to == from => {
                    recorded.extend((kind == Kind::Instruction).then(|| instruction.opcode()))
                }
                (Kind::Instruction, Some(&to)) => {
                    recorded.insert(instruction.opcode());
                    updates.push(Update { bytes: record.bytes, mnemonic, old: from, new: to });
                }
                (Kind::Instruction, None) => {
                    bail!(".nv.info records the {mnemonic} at {place}, so it cannot be taken out")
                }
                (Kind::Unknown, _) => bail!(
                    "a record in .nv.info of unknown kind may name the {mnemonic} at {place}, so it cannot move"
                ),
            }
        }
        let moved = BTreeSet::from_iter(moves.values());
        for item in change.changed_items().filter(|item| !moved.contains(&item.address)) {
            if let Some(new) = item.decoded.ok().filter(|it| recorded.contains(&it.opcode())) {
                let (mnemonic, place) = (spell::mnemonic(&new), change.place(item.address));
                diagnostic::warning(format_args!(
                    ".nv.info records other {mnemonic} instructions, but not the new one at {place}"
                ));
            }
        }
        Ok(updates)
    }
}

/// The lower address of each move, in order, with the highest that any move so far reaches.
fn crossed_ranges(moves: &Moves) -> Vec<(u64, u64)> {
    let mut ranges = Vec::from_iter(moves.iter().map(|(&from, &to)| (from.min(to), from.max(to))));
    ranges.sort_unstable();
    let mut reach = 0;
    for (_, end) in &mut ranges {
        reach = reach.max(*end);
        *end = reach;
    }
    ranges
}

/// Other code holds the address behind a call, or the distance from such an instruction, as a number.
fn check_pinned(change: &Change, moves: &Moves) -> Result<()> {
    for item in change.old.items() {
        let (Ok(instruction), Some(&to)) = (item.decoded, moves.get(&item.address)) else {
            continue;
        };
        let is_sass = instruction.target().vendor() == Vendor::Nvidia;
        // `RET.REL` adds a register to its target, which is therefore a base and not a line.
        let is_indirect =
            matches!(instruction.flow(), Flow::IndirectBranch | Flow::ConditionalIndirectBranch);
        let base = instruction.branch_target(item.address).filter(|_| is_indirect);
        let new = gpuisa::decode(
            instruction.target(),
            &change.code[(to - change.old.address) as usize..],
        );
        if let Some(base) =
            base.filter(|&base| new.is_ok_and(|new| new.branch_target(to) != Some(base)))
        {
            let (mnemonic, place) = (spell::mnemonic(&instruction), change.place(item.address));
            bail!(
                "the {mnemonic} at {place} counts from address {base:#x}, so its label must stay there"
            );
        }
        let why = match instruction.flow() {
            _ if to == item.address => continue,
            Flow::Call | Flow::IndirectCall => "a call",
            _ if is_indirect && is_sass && instruction.branch_target(0).is_none() => {
                "an indirect branch"
            }
            _ if instruction.reads_pc() => "an instruction that reads its own address",
            _ => continue,
        };
        let (mnemonic, from, to) =
            (spell::mnemonic(&instruction), change.place(item.address), change.place(to));
        bail!(
            "the edit moves {why}, the {mnemonic} at {from}, to {to}: keep as many bytes before it as there were"
        );
    }
    Ok(())
}

/// A branch must land on an instruction, unless its bytes are old and it never did. A new one must also
/// avoid the erratum of gfx10.1.
fn check_branches(change: &Change) -> Result<()> {
    let (old, section) = (change.old, change.function.section);
    let old_starts = BTreeSet::from_iter(old.items().map(|item| item.address));
    let new_starts = BTreeSet::from_iter(change.new_items().map(|item| item.address));
    let step = old.target.instruction_alignment() as u64;
    let lands = |to: u64, starts: &BTreeSet<u64>| match (old.address..old.end()).contains(&to) {
        true => starts.contains(&to),
        // Raw code may be a part of more.
        false => {
            let is_within = to.wrapping_sub(section.address) <= section.size as u64;
            to.is_multiple_of(step) && (is_within || section.name.is_none())
        }
    };
    for item in change.new_items() {
        let Some(to) = item.decoded.ok().and_then(|it| it.branch_target(item.address)) else {
            continue;
        };
        ensure!(
            change.keeps(&item) || !item.decoded.is_ok_and(|it| it.has_offset_erratum()),
            "the branch at {} would have the offset 0x3f, which {} mishandles: move it or its target",
            change.place(item.address),
            old.target
        );
        ensure!(
            lands(to, &new_starts) || change.keeps(&item) && !lands(to, &old_starts),
            "the branch at {} would aim at {to:#x}, where no instruction starts",
            change.place(item.address)
        );
    }
    Ok(())
}
