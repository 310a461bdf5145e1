//! A module's debug sections, as they would be after linking.

use std::borrow::Cow;
use std::collections::HashMap;

use gimli::{DebugLine, DebugLineOffset, Dwarf, EndianSlice, IncompleteLineProgram, LittleEndian};

use crate::error::error;
use crate::model::{Format, Module, Place, Relocation, Section};
use crate::{Error, Result};

pub type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// Where every section starts at 0, each is read as if it were linked this many bits further on than the last.
const SECTION_SHIFT: u32 = 40;
const ADDRESS_SIZE: u8 = 8;

pub struct DebugSections<'a> {
    pub module: &'a Module<'a>,
    pub relocations: Vec<Relocation<'a>>,
    /// By the section's index.
    contents: Vec<Cow<'a, [u8]>>,
    /// What each relocation in a debug section refers to, by its site.
    targets: HashMap<Place, Place>,
}

impl<'a> DebugSections<'a> {
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        let mut contents = Vec::from_iter(module.sections.iter().map(|it| Cow::from(it.bytes)));
        let (relocations, mut targets) = (module.relocations()?, HashMap::new());
        for relocation in relocations.iter().filter(|_| module.format != Format::Linked) {
            let (site, symbol) = (relocation.site, relocation.symbol.place);
            let is_debug = Self::has(&module.sections[site.section]);
            let bits = module.relocation_field(relocation).map(|field| field.bits);
            let size = bits.filter(|it| is_debug && it.start == 0).map(|it| it.width as usize / 8);
            let (Some(size), Some(symbol)) = (size, symbol) else { continue };
            let Some(old) = module.bytes_at(site, size) else { continue };
            let in_place = old.iter().rfold(0, |all, &byte| all << 8 | i64::from(byte));
            let target = symbol.plus(relocation.addend.unwrap_or(in_place));
            let base = match module.sections[target.section].is_loaded() {
                true => (target.section as u64) << SECTION_SHIFT,
                false => 0,
            };
            let offset = (site.address - module.sections[site.section].address) as usize;
            contents[site.section].to_mut()[offset..][..size]
                .copy_from_slice(&base.wrapping_add(target.address).to_le_bytes()[..size]);
            targets.insert(site, target);
        }
        Ok(Self { module, relocations, contents, targets })
    }

    /// Whether `section` is one of them.
    pub fn has(section: &Section) -> bool {
        let name = section.name.as_deref().unwrap_or_default();
        [".debug_", ".zdebug_", ".nv_debug_", ".eh_frame"].iter().any(|it| name.starts_with(it))
    }

    pub fn reader(&self, section: usize) -> Reader<'_> {
        Reader::new(&self.contents[section], LittleEndian)
    }

    pub fn dwarf(&self) -> Result<Dwarf<Reader<'_>>> {
        Dwarf::load(|id| {
            let section = self.module.section_named(id.name());
            Ok(section.map_or(Reader::default(), |section| self.reader(section.index)))
        })
    }

    /// What an address that was read from them means. Code that a linker has dropped has no place.
    pub fn place(&self, address: u64) -> Option<Place> {
        if self.module.format == Format::Linked {
            return self.module.place_at(address).filter(|_| address != 0);
        }
        let section = self.module.sections.get((address >> SECTION_SHIFT) as usize)?;
        section.is_loaded().then(|| section.place(address % (1 << SECTION_SHIFT)))
    }

    /// What the relocation at `site` refers to, if it has one.
    pub fn target(&self, site: Place) -> Option<Place> {
        self.targets.get(&site).copied()
    }
}

/// Each program of a section of line tables.
pub fn line_programs(
    section: Reader,
) -> impl Iterator<Item = Result<IncompleteLineProgram<Reader>>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let offset = next.take().filter(|&offset| offset < section.len())?;
        let program =
            DebugLine::from(section).program(DebugLineOffset(offset), ADDRESS_SIZE, None, None);
        if let Ok(header) = program.as_ref().map(|program| program.header()) {
            let prefix = usize::from(header.format().initial_length_size());
            next = Some(offset + prefix + header.unit_length());
        }
        Some(program.map_err(Error::from))
    })
}

impl From<gimli::Error> for Error {
    fn from(cause: gimli::Error) -> Self {
        error!(Damaged, "its debug information does not read: {cause}")
    }
}
