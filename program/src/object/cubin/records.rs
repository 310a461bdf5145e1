//! The records in a cubin's `.nv.info` sections, and the other sections that go with a function.

use object::LittleEndian as LE;
use object::elf::SHT_LOPROC;

use crate::Result;
use crate::error::error;
use crate::model::{Module, Section};

/// The attributes that gpuisa reads, by cuobjdump's names without `EIATTR_`.
pub mod attribute {
    pub use gpuisa_tables::cubin::attribute::*;

    pub const REQNTID: u8 = 0x10;
    pub const FRAME_SIZE: u8 = 0x11;
    pub const MIN_STACK_SIZE: u8 = 0x12;
    pub const MAX_STACK_SIZE: u8 = 0x23;
    pub const REGCOUNT: u8 = 0x2f;
    pub const INDIRECT_BRANCH_TARGETS: u8 = 0x34;
    pub const ANNOTATIONS: u8 = 0x55;
}

pub const SHT_CUDA_INFO: u32 = SHT_LOPROC;
/// The stack size of a kernel that recurses.
pub const UNKNOWN_SIZE: u32 = u32::MAX;

/// Where the size stands in the last word of a `KPARAM_INFO`.
pub const SIZE_SHIFT: u32 = 18;

/// The formats of a record. All but the last take four bytes.
const FLAG: u8 = 1;
const BYTE: u8 = 2;
const HALF: u8 = 3;
const WORDS: u8 = 4;

/// One attribute, and its value.
#[derive(Clone, PartialEq)]
pub struct Record {
    format: u8,
    pub attribute: u8,
    /// A small value, or else the length that the words had in the file.
    pub value: u16,
    pub words: Vec<u32>,
}

impl Record {
    pub fn flag(attribute: u8) -> Self {
        Self { format: FLAG, attribute, value: 0, words: Vec::new() }
    }

    pub fn byte(attribute: u8, value: u8) -> Self {
        Self { format: BYTE, value: value.into(), ..Self::flag(attribute) }
    }

    pub fn half(attribute: u8, value: u16) -> Self {
        Self { format: HALF, value, ..Self::flag(attribute) }
    }

    pub fn list(attribute: u8, words: Vec<u32>) -> Self {
        Self { format: WORDS, words, ..Self::flag(attribute) }
    }
}

/// The records of one section.
#[derive(Clone, Default, PartialEq)]
pub struct Records(pub Vec<Record>);

impl Records {
    pub fn read(mut rest: &[u8]) -> Result<Self> {
        let mut all = Vec::new();
        while let &[format, attribute, low, high, ref after @ ..] = rest {
            let value = u16::from_le_bytes([low, high]);
            let length = if format == WORDS { usize::from(value).next_multiple_of(4) } else { 0 };
            let payload;
            (payload, rest) = after
                .split_at_checked(length)
                .ok_or_else(|| error!(Damaged, "a record in .nv.info runs past its section"))?;
            all.push(Record { format, attribute, value, words: words(payload) });
        }
        Ok(Self(all))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for &Record { format, attribute, mut value, ref words } in &self.0 {
            if format == WORDS && usize::from(value).div_ceil(4) != words.len() {
                value = u16::try_from(4 * words.len()).map_err(|_| {
                    error!(Refused, "the record {attribute:#x} in .nv.info would pass 64 KiB")
                })?;
            }
            bytes.extend([format, attribute].into_iter().chain(value.to_le_bytes()));
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(bytes)
    }

    pub fn all(&self, attribute: u8) -> impl Iterator<Item = &Record> {
        self.0.iter().filter(move |record| record.attribute == attribute)
    }

    pub fn get(&self, attribute: u8) -> Option<&Record> {
        self.all(attribute).next()
    }

    pub fn get_mut(&mut self, attribute: u8) -> Option<&mut Record> {
        self.0.iter_mut().find(|record| record.attribute == attribute)
    }

    /// The offset of each `BRX`, with the entries of its jump table.
    pub fn jump_tables(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let entries = self.all(attribute::INDIRECT_BRANCH_TARGETS).flat_map(Record::branch_entries);
        entries.map(|entry| (entry[0], &entry[BRANCH_HEADER..]))
    }
}

/// An entry of `INDIRECT_BRANCH_TARGETS` has the branch's offset, a word and a count before its targets.
pub const BRANCH_HEADER: usize = 3;

impl Record {
    pub fn branch_entries(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let count = *rest.get(BRANCH_HEADER - 1)? as usize;
            rest.split_off(..count.saturating_add(BRANCH_HEADER).min(rest.len()))
        })
    }
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The indices of the sections that belong to one section of code.
#[derive(Clone, Copy, Default)]
pub struct Companions {
    pub info: Option<usize>,
    /// The bank that the compiler fills, with jump tables among other things.
    pub constants: Option<usize>,
    pub shared_memory: Option<usize>,
}

impl Companions {
    /// By the section's index. The `.nv.info` of the whole file goes with section 0.
    pub fn of_all(module: &Module) -> Vec<Self> {
        let mut all = vec![Self::default(); module.sections.len()];
        for section in &module.sections {
            let Some(owner) = all.get_mut(section.header.sh_info.get(LE) as usize) else {
                continue;
            };
            let slot = match section.name.as_deref().unwrap_or_default() {
                _ if section.kind() == SHT_CUDA_INFO => &mut owner.info,
                name if name.starts_with(".nv.constant2.") => &mut owner.constants,
                name if name.starts_with(".nv.shared.") => &mut owner.shared_memory,
                _ => continue,
            };
            slot.get_or_insert(section.index);
        }
        all
    }

    pub fn records(&self, module: &Module) -> Result<Records> {
        Records::read(self.info.map_or(&[], |index| module.sections[index].bytes))
    }
}

/// The function that a section of code is for, as an index among the symbols. The others in it are its subroutines.
pub fn owner(section: &Section) -> u32 {
    section.header.sh_info.get(LE) & ((1 << REGISTERS_SHIFT) - 1)
}

/// Before sm_90, the top byte of a code section's `sh_info` repeats its count of registers.
pub const REGISTERS_SHIFT: u32 = 24;
