//! The records in a cubin's `.nv.info` sections. nvdisasm's listings of them tell which words are
//! offsets in the code.

use std::collections::HashMap;

use anyhow::{Context, Result};
use object::read::elf::SectionHeader;
use object::{LittleEndian, Object, ObjectSection, elf};

use crate::input::elf::Elf;

const SHT_CUDA_INFO: u32 = elf::SHT_LOPROC;
/// The format of an attribute that has a length and a payload. The others take four bytes.
const WITH_PAYLOAD: u8 = 4;
const REGCOUNT: u8 = 0x2f;
/// Each entry is the branch's offset, a word, a count, and that many targets.
const INDIRECT_BRANCH_TARGETS: u8 = 0x34;
const HIGHEST_KNOWN: u8 = 0x6d;

/// The attributes that hold offsets: what those are, the first such word, and the step to the next.
const OFFSETS: [(&[u8], Kind, usize, usize); 7] = [
    (&[0x1c, 0x1d, 0x25, 0x27, 0x28, 0x2d, 0x31, 0x47, 0x57, 0x59, 0x65], Kind::Instruction, 0, 1),
    (&[0x2e, 0x44, 0x6a], Kind::Instruction, 0, 2),
    (&[0x40], Kind::Instruction, 0, 3),
    (&[0x39], Kind::Instruction, 0, 4),
    (&[0x6c], Kind::Instruction, 1, 1),
    (&[0x55], Kind::Instruction, 1, 2),
    (&[0x3a], Kind::BranchTarget, 1, 2),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It names an instruction, wherever that is.
    Instruction,
    /// It names a place, whatever is there.
    BranchTarget,
    /// A word of an attribute that is newer than nvdisasm 13.5.
    Unknown,
}

/// A word of the file that is an offset in a section's code.
pub struct Record<'a> {
    pub kind: Kind,
    pub bytes: &'a [u8; 4],
}

struct Attribute<'a> {
    /// The code section that it describes, or 0.
    section: usize,
    number: u8,
    words: &'a [[u8; 4]],
}

impl Record<'_> {
    pub fn offset(&self) -> u64 {
        u32::from_le_bytes(*self.bytes).into()
    }
}

/// By code section.
pub fn records<'a>(file: &Elf<'a>) -> Result<HashMap<usize, Vec<Record<'a>>>> {
    let mut all: HashMap<usize, Vec<Record>> = HashMap::new();
    for Attribute { section, number, mut words } in attributes(file)? {
        let records = all.entry(section).or_default();
        let mut add = |kind, words: &'a [[u8; 4]], step| {
            records.extend(words.iter().step_by(step).map(|bytes| Record { kind, bytes }));
        };
        if let Some(&(_, kind, first, step)) = OFFSETS.iter().find(|it| it.0.contains(&number)) {
            add(kind, words.get(first..).unwrap_or_default(), step);
        } else if number > HIGHEST_KNOWN {
            add(Kind::Unknown, words, 1);
        }
        while let (INDIRECT_BRANCH_TARGETS, [_, _, count, rest @ ..]) = (number, words) {
            let count = u32::from_le_bytes(*count) as usize;
            add(Kind::Instruction, &words[..1], 1);
            let targets;
            (targets, words) = rest.split_at(count.min(rest.len()));
            add(Kind::BranchTarget, targets, 1);
        }
    }
    Ok(all)
}

/// How many registers the function of each code section declares.
pub fn register_counts(file: &Elf) -> Result<HashMap<usize, u32>> {
    let count = |attribute: Attribute| {
        let (REGCOUNT, &[symbol, count]) = (attribute.number, attribute.words) else { return None };
        let symbol =
            file.symbol_by_index(object::SymbolIndex(u32::from_le_bytes(symbol) as usize)).ok()?;
        Some((object::ObjectSymbol::section_index(&symbol)?.0, u32::from_le_bytes(count)))
    };
    Ok(attributes(file)?.into_iter().filter_map(count).collect())
}

fn attributes<'a>(file: &Elf<'a>) -> Result<Vec<Attribute<'a>>> {
    let (mut all, mut budget) = (Vec::new(), file.data().len());
    let is_cubin = file.elf_header().e_machine.get(LittleEndian) == elf::EM_CUDA;
    for section in file
        .sections()
        .filter(|it| is_cubin && it.elf_section_header().sh_type(LittleEndian) == SHT_CUDA_INFO)
    {
        let damaged = "the file is damaged: a record in .nv.info runs past its section";
        let (mut rest, section) = (
            section.data().context(damaged)?,
            section.elf_section_header().sh_info(LittleEndian) as usize,
        );
        budget =
            budget.checked_sub(rest.len()).context("the file is damaged: its sections overlap")?;
        while let &[format, number, low, high, ref after @ ..] = rest {
            let length = if format == WITH_PAYLOAD {
                u16::from_le_bytes([low, high]).into()
            } else {
                0usize
            };
            all.push(Attribute {
                section,
                number,
                words: after.get(..length).context(damaged)?.as_chunks().0,
            });
            rest = after.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
    Ok(all)
}
