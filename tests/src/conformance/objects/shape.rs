//! An object file as lines that do not depend on the order of its sections and symbols.

use std::collections::BTreeSet;

use anyhow::Result;
use object::elf::{SHT_NOBITS, SHT_NOTE, SHT_PROGBITS};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectComdat, ObjectSection, ObjectSymbol};
use object::{RelocationTarget, SymbolIndex};

pub fn of(bytes: &[u8]) -> Result<BTreeSet<String>> {
    let file = ElfFile64::<LE>::parse(bytes)?;
    let header = file.elf_header();
    let mut lines = BTreeSet::from([format!("{:?} {:#x}", header.e_ident(), header.e_flags(LE))]);
    let section_name = |index| file.section_by_index(index).and_then(|it| it.name());
    let symbol_name = |index: SymbolIndex| {
        let symbol = file.symbol_by_index(index)?;
        let is_section = symbol.name()?.is_empty();
        symbol.section_index().filter(|_| is_section).map_or(symbol.name(), section_name)
    };
    for section in file.sections() {
        let (name, own) = (section.name()?, section.elf_section_header());
        let (kind, flags, entry_size) = (own.sh_type(LE), own.sh_flags(LE), own.sh_entsize(LE));
        lines.insert(format!("{name}: {kind:#x} {flags:#x} {entry_size} {}", section.align()));
        if [SHT_PROGBITS, SHT_NOBITS, SHT_NOTE].contains(&kind) {
            lines.insert(format!("{name}: {} bytes", section.size()));
            let rows = section.data()?.chunks(16).zip((0..).step_by(16));
            lines.extend(rows.map(|(row, at)| format!("{name}+{at:#x}: {}", hex::encode(row))));
        }
        for (at, relocation) in section.relocations() {
            let symbol = match relocation.target() {
                RelocationTarget::Symbol(index) => symbol_name(index)?,
                _ => "",
            };
            let (kind, addend) = (relocation.flags(), relocation.addend());
            lines.insert(format!("{name}+{at:#x}: {kind:?} {symbol}{addend:+}"));
        }
    }
    for symbol in file.symbols() {
        let (name, own) = (symbol_name(symbol.index())?, symbol.elf_symbol());
        let home = match symbol.section_index() {
            Some(index) => section_name(index)?.into(),
            None => format!("{:#x}", own.st_shndx.get(LE)),
        };
        let (value, size) = (own.st_value.get(LE), symbol.size());
        lines.insert(format!(
            "{name} = {home}+{value:#x}, {size} {:#x} {}",
            own.st_info, own.st_other
        ));
    }
    for group in file.comdats() {
        let members = group.sections().map(section_name).collect::<Result<BTreeSet<_>, _>>()?;
        lines.insert(format!("group {}: {members:?}", group.name()?));
    }
    Ok(lines)
}
