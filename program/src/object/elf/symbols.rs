//! An ELF file's symbols.

use object::elf::{self, Sym64};
use object::read::elf::Sym;
use object::{LittleEndian as LE, StringTable, U32};

use super::sections::{SHARING, header};
use crate::Result;
use crate::error::error;
use crate::model::{Section, Symbol, SymbolKind};

pub const STT_AMDGPU_HSA_KERNEL: u8 = 10;

/// Those of `.symtab` or else of `.dynsym`.
pub fn main_symbols<'a>(file: &[u8], sections: &[Section<'a>]) -> Result<Vec<Symbol<'a>>> {
    let table = |kind| sections.iter().find(|section| section.kind() == kind);
    let main = table(elf::SHT_SYMTAB).or(table(elf::SHT_DYNSYM));
    main.map_or(Ok(Vec::new()), |table| symbols(file, sections, table))
}

/// Those of one table.
pub fn symbols<'a>(
    file: &[u8],
    sections: &[Section<'a>],
    table: &Section<'a>,
) -> Result<Vec<Symbol<'a>>> {
    let header = header(file)?;
    let link = |section: &Section| section.header.sh_link.get(LE) as usize;
    let names = sections.get(link(table)).map_or(&[][..], |names| names.bytes);
    let names = StringTable::new(names, 0, names.len() as u64);
    let extension =
        sections.iter().find(|it| it.kind() == elf::SHT_SYMTAB_SHNDX && link(it) == table.index);
    let high_indices: &[U32<LE>] = extension.map_or(&[], entries);
    let mut budget = SHARING * file.len();

    let symbol = |(index, entry): (usize, &'a Sym64<LE>)| {
        let (name, address) = (entry.name(LE, names)?, entry.st_value(LE));
        let section = match entry.st_shndx(LE) {
            elf::SHN_XINDEX => {
                high_indices.get(index).and_then(|it| sections.get(it.get(LE) as usize))
            }
            elf::SHN_UNDEF | elf::SHN_LORESERVE.. => None,
            // The index is of a table that the file has lost.
            _ if header.e_shoff.get(LE) == 0 => {
                let holders =
                    sections.iter().filter(|it| (it.address..=it.end()).contains(&address));
                holders.max_by_key(|it| it.end())
            }
            number => sections.get(usize::from(number)),
        };
        let kind = match entry.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT => SymbolKind::Data,
            elf::STT_SECTION => SymbolKind::Section,
            STT_AMDGPU_HSA_KERNEL if header.e_machine.get(LE) == elf::EM_AMDGPU => {
                SymbolKind::KernelWithHeader
            }
            _ => SymbolKind::Other,
        };
        let of_section =
            section.filter(|_| kind == SymbolKind::Section).and_then(|it| it.name.clone());
        let name = of_section.unwrap_or_else(|| String::from_utf8_lossy(name));
        budget =
            budget.checked_sub(name.len()).ok_or_else(|| error!(Damaged, "its names overlap"))?;
        let (place, size) = (section.map(|it| it.place(address)), entry.st_size(LE));
        Ok(Symbol { name, place, size, kind, is_local: entry.is_local(), entry })
    };
    entries(table).iter().enumerate().map(symbol).collect()
}

/// The whole entries of a table.
pub fn entries<'a, T: object::Pod>(table: &Section<'a>) -> &'a [T] {
    let all = object::slice_from_bytes(table.bytes, table.bytes.len() / size_of::<T>());
    all.map_or(&[], |(entries, _)| entries)
}
