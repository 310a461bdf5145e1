//! The relocatable object, with its sections and symbols in llvm-mc's order.

use std::collections::HashMap;

use gimli::leb128::write::Leb128;
use object::elf::{self, Rela64, Sym64};
use object::{LittleEndian as LE, U32};

use super::header::header;
use crate::Result;
use crate::model::Unit;
use crate::model::unit::Home;
use crate::object::elf::plan::{
    NewFile, Planned, Strings, headers_end, relocation_entry, symbol_entry,
};

const SHT_LLVM_ADDRSIG: u32 = 0x6fff_4c03;
const SHN_AMDGPU_LDS: u16 = 0xff00;
/// One table has the names of sections and of symbols.
const NAMES: usize = 1;
/// No reader needs more of a section's place in the file.
const MOST_ALIGNMENT: u64 = 256;

pub fn relocatable(unit: &Unit) -> Result<Vec<u8>> {
    let mut order = Vec::from_iter(0..unit.symbols.len());
    order.sort_by_key(|&index| {
        let symbol = &unit.symbols[index];
        (symbol.binding != elf::STB_LOCAL, symbol.kind != elf::STT_FILE)
    });
    let locals = order.partition_point(|&index| unit.symbols[index].binding == elf::STB_LOCAL);
    let mut numbers = vec![0; order.len()];
    order.iter().zip(1..).for_each(|(&index, number)| numbers[index] = number);

    let mut layout = Layout { sections: vec![Planned::default()], names: Strings::new() };
    layout.add(".strtab", Planned::bytes(elf::SHT_STRTAB, &[]))?;
    let (indices, groups) = layout.add_sections(unit, &numbers)?;
    let mut significant = Vec::new();
    if let Some(symbols) = &unit.significant {
        for &index in symbols {
            significant.extend(Leb128::unsigned(numbers[index] as u64).bytes());
        }
        let table = Planned::bytes(SHT_LLVM_ADDRSIG, &significant);
        layout.add(".llvm_addrsig", Planned { flags: elf::SHF_EXCLUDE.into(), ..table })?;
    }
    let table = Planned::table::<Sym64<LE>>(elf::SHT_SYMTAB, 1 + order.len());
    let symtab = layout.add(".symtab", Planned { link: NAMES, info: 1 + locals, ..table })?;

    let mut symbols = vec![Sym64::default()];
    for symbol in order.iter().map(|&index| &unit.symbols[index]) {
        let section = match symbol.home {
            Home::Section(index) => indices[index],
            Home::Undefined => elf::SHN_UNDEF.into(),
            Home::Absolute => elf::SHN_ABS.into(),
            Home::Common => elf::SHN_COMMON.into(),
            Home::SharedMemory => SHN_AMDGPU_LDS.into(),
        };
        let name =
            if symbol.kind == elf::STT_SECTION { 0 } else { layout.names.add(&symbol.name)? };
        symbols.push(symbol_entry(symbol, name, section, symbol.value));
    }
    layout.place(symtab);

    let mut file = NewFile::new(&header(unit, elf::ET_REL), &[], &layout.sections, NAMES)?;
    file.fill(NAMES, &layout.names.0);
    file.fill(symtab, &symbols);
    if unit.significant.is_some() {
        file.fill(symtab - 1, &significant);
    }
    groups.values().for_each(|(index, words)| file.fill(*index, words));
    for (section, &index) in unit.sections.iter().zip(&indices) {
        if section.kind != elf::SHT_NOBITS {
            file.fill(index, &section.bytes);
        }
        if !section.relocations.is_empty() {
            let entries = section.relocations.iter();
            let entries = entries
                .map(|it| relocation_entry(it.offset, it.kind, numbers[it.symbol], it.addend));
            file.fill(index + 1, &Vec::from_iter(entries));
        }
    }
    Ok(file.bytes)
}

struct Layout {
    sections: Vec<Planned>,
    names: Strings,
}

/// By its symbol: each group's index, and its contents.
type Groups = HashMap<usize, (usize, Vec<U32<LE>>)>;

impl Layout {
    fn add(&mut self, name: &str, section: Planned) -> Result<usize> {
        self.sections.push(Planned { name: self.names.add(name)?, ..section });
        Ok(self.sections.len() - 1)
    }

    /// Each comes behind its group and before its relocations. Gives their indices.
    fn add_sections(&mut self, unit: &Unit, numbers: &[usize]) -> Result<(Vec<usize>, Groups)> {
        let (mut indices, mut groups) = (Vec::new(), Groups::new());
        for section in &unit.sections {
            if let Some(symbol) = section.group.filter(|it| !groups.contains_key(it)) {
                let group =
                    Planned { info: numbers[symbol], ..Planned::table::<u32>(elf::SHT_GROUP, 0) };
                groups.insert(
                    symbol,
                    (self.add(".group", group)?, vec![U32::new(LE, elf::GRP_COMDAT)]),
                );
            }
            let in_group = section.group.map_or(0, |_| elf::SHF_GROUP.into());
            let planned = Planned { flags: section.flags | in_group, ..Planned::of(section) };
            let index = self.add(&section.name, planned)?;
            if !section.relocations.is_empty() {
                let table = Planned::table::<Rela64<LE>>(elf::SHT_RELA, section.relocations.len());
                let flags = u64::from(elf::SHF_INFO_LINK) | in_group;
                self.add(
                    &format!(".rela{}", section.name),
                    Planned { flags, info: index, ..table },
                )?;
            }
            if let Some((group, words)) = section.group.and_then(|it| groups.get_mut(&it)) {
                words.extend((index..self.sections.len()).map(|it| U32::new(LE, it as u32)));
                self.sections[*group].size = size_of_val(&**words) as u64;
            }
            indices.push(index);
        }
        Ok((indices, groups))
    }

    fn place(&mut self, symtab: usize) {
        self.sections[NAMES].size = self.names.0.len() as u64;
        let mut end = headers_end(0);
        for section in &mut self.sections[1..] {
            if [elf::SHT_RELA, elf::SHT_GROUP, SHT_LLVM_ADDRSIG].contains(&section.kind) {
                section.link = symtab;
            }
            section.offset = end.next_multiple_of(section.alignment.min(MOST_ALIGNMENT));
            end = section.offset + section.size_in_file();
        }
    }
}
