//! The tables of symbols, and the loader's table of tables.

use object::LittleEndian as LE;
use object::elf::{self, Dyn64, Sym64};

use crate::Result;
use crate::model::{Format, Module, Moves, Side, SymbolKind};
use crate::object::elf::{Image, entries};

/// The entries of `.dynamic` that hold an address.
const ADDRESS_TAGS: [u32; 16] = [
    elf::DT_PLTGOT,
    elf::DT_HASH,
    elf::DT_STRTAB,
    elf::DT_SYMTAB,
    elf::DT_RELA,
    elf::DT_INIT,
    elf::DT_FINI,
    elf::DT_REL,
    elf::DT_JMPREL,
    elf::DT_INIT_ARRAY,
    elf::DT_FINI_ARRAY,
    elf::DT_PREINIT_ARRAY,
    elf::DT_GNU_HASH,
    elf::DT_VERSYM,
    elf::DT_VERDEF,
    elf::DT_VERNEED,
];

pub fn follow(module: &Module, moves: &Moves, image: &mut Image) -> Result<()> {
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        let Some(table) = module.sections.iter().find(|section| section.kind() == kind) else {
            continue;
        };
        let mut rows = entries::<Sym64<LE>>(table).to_vec();
        for (row, symbol) in rows.iter_mut().zip(&*module.symbols_of(table)?) {
            let Some(place) = symbol.place else { continue };
            let section = &moves.sections[place.section];
            let start = match symbol.kind {
                SymbolKind::Section => place
                    .address
                    .wrapping_add(section.new_address)
                    .wrapping_sub(section.old_address),
                _ => moves.address(place.on(Side::Label)),
            };
            row.st_value.set(LE, start);
            if symbol.size != 0 && module.sections[place.section].is_code() {
                row.st_size.set(
                    LE,
                    moves.address(place.plus(symbol.size as i64).on(Side::End)).wrapping_sub(start),
                );
            }
        }
        overwrite(image, table.index, &rows);
    }
    for table in module
        .sections
        .iter()
        .filter(|it| it.kind() == elf::SHT_DYNAMIC && module.format == Format::Linked)
        .take(1)
    {
        let mut rows = entries::<Dyn64<LE>>(table).to_vec();
        for row in
            rows.iter_mut().filter(|row| ADDRESS_TAGS.map(u64::from).contains(&row.d_tag.get(LE)))
        {
            module
                .place_at(row.d_val.get(LE))
                .into_iter()
                .for_each(|it| row.d_val.set(LE, moves.address(it.on(Side::Label))));
        }
        overwrite(image, table.index, &rows);
    }
    Ok(())
}

fn overwrite(image: &mut Image, section: usize, rows: &[impl object::Pod]) {
    let bytes = object::bytes_of_slice(rows);
    image.bytes_mut(section)[..bytes.len()].copy_from_slice(bytes);
}
