//! The sections of a loadable file, each made of a unit's sections as lld would join them.

use std::collections::HashMap;

use object::elf;

use crate::Result;
use crate::error::{ensure, error};
use crate::model::Unit;
use crate::model::unit::{Home, Section};
use crate::object::elf::plan::{LARGEST_ADDRESS, Planned};

/// Each takes in the sections whose names go on from its own with a dot.
const PREFIXES: [&str; 7] =
    [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".init_array", ".fini_array"];
/// A file has room for each gap, so a larger one could only be a waste.
const MOST_ALIGNMENT: u64 = 2 << 20;

/// A place in the merged sections.
#[derive(Clone, Copy)]
pub struct Spot {
    pub section: usize,
    pub offset: u64,
}

#[derive(Default)]
pub struct Merged<'u> {
    pub sections: Vec<(&'u str, Planned)>,
    /// Where each of the unit's sections starts, unless it is left out.
    pub starts: Vec<Option<Spot>>,
    /// Where each common symbol is, by its index.
    pub commons: HashMap<usize, Spot>,
    by_name: HashMap<&'u str, usize>,
}

impl<'u> Merged<'u> {
    /// `alignments` has what the kernels in a section need of it, by its index.
    pub fn new(unit: &'u Unit, alignments: &HashMap<usize, u64>) -> Result<Self> {
        let mut merged = Self { starts: vec![None; unit.sections.len()], ..Self::default() };
        let mut order = Vec::from_iter(unit.sections.iter().enumerate());
        order.retain(|(_, it)| !it.has_flag(elf::SHF_EXCLUDE) && it.name != ".note.GNU-stack");
        order.sort_by_key(|(_, section)| priority(section));
        for (index, symbol) in
            unit.symbols.iter().enumerate().filter(|it| it.1.home == Home::Common)
        {
            let flags = (elf::SHF_ALLOC | elf::SHF_WRITE).into();
            let (size, alignment) = (symbol.size, symbol.value.max(1));
            let room =
                Planned { kind: elf::SHT_NOBITS, flags, size, alignment, ..Planned::default() };
            let spot = merged
                .append(".bss", room)
                .map_err(|why| why.within(symbol.name.escape_debug()))?;
            merged.commons.insert(index, spot);
        }
        for (index, section) in order {
            let is_within =
                |it: &&str| section.name.strip_prefix(it).is_some_and(|it| it.starts_with('.'));
            let is_its = |it: &&str| *it == section.name || is_within(it);
            let mut part = Planned::of(section);
            part.alignment = part.alignment.max(alignments.get(&index).copied().unwrap_or(1));
            let spot =
                merged.append(PREFIXES.into_iter().find(is_its).unwrap_or(&section.name), part);
            merged.starts[index] =
                Some(spot.map_err(|why| why.within(section.name.escape_debug()))?);
        }
        Ok(merged)
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// Adds one of the linker's own. Gives its index.
    pub fn add(&mut self, name: &'u str, section: Planned) -> usize {
        self.sections.push((name, section));
        self.sections.len() - 1
    }

    fn append(&mut self, name: &'u str, part: Planned) -> Result<Spot> {
        ensure!(!part.has_flag(elf::SHF_TLS), Refused, "a GPU has no thread-local sections");
        let is_aligned = part.alignment.is_power_of_two() && part.alignment <= MOST_ALIGNMENT;
        ensure!(is_aligned, TooLarge, "an alignment must be a power of 2, up to {MOST_ALIGNMENT}");
        let section = *self.by_name.entry(name).or_insert(self.sections.len());
        if section == self.sections.len() {
            self.add(name, Planned { size: 0, flags: 0, ..part.clone() });
        }
        let whole = &mut self.sections[section].1;
        let offset = whole.size.next_multiple_of(part.alignment);
        let end = offset.checked_add(part.size).filter(|&end| end <= LARGEST_ADDRESS);
        whole.size = end.ok_or_else(|| error!(TooLarge, "it is larger than any memory"))?;
        whole.alignment = whole.alignment.max(part.alignment);
        whole.flags |= part.flags & !u64::from(elf::SHF_GROUP);
        if whole.kind != part.kind {
            whole.kind = elf::SHT_PROGBITS;
        }
        if whole.entry_size != part.entry_size {
            whole.entry_size = 0;
        }
        Ok(Spot { section, offset })
    }
}

/// Constructors and destructors run in the order of the numbers in their sections' names.
fn priority(section: &Section) -> u32 {
    let number =
        [".init_array.", ".fini_array."].iter().find_map(|it| section.name.strip_prefix(it));
    number.and_then(|it| it.parse().ok()).unwrap_or(u32::MAX)
}
