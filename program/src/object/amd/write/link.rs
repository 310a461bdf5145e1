//! The loadable code object, which is what `ld.lld -shared` makes of the relocatable one.

use object::elf::{self, Dyn64, Rela64, Sym64};
use object::{LittleEndian as LE, U64};

use super::dynamic::{Exports, tags};
use super::fixups::Fixups;
use super::header::header;
use super::merge::{Merged, Spot};
use super::segments::{self, RELRO_PADDING};
use super::soundness;
use super::symbols::{self, Linked, Meaning};
use crate::Result;
use crate::model::Unit;
use crate::object::amd::RelocationKind;
use crate::object::elf::plan::{NewFile, Planned, Strings, WORD, relocation_entry, symbol_entry};

const READ: u64 = elf::SHF_ALLOC as u64;
const WRITE: u64 = READ | elf::SHF_WRITE as u64;

pub fn loadable(unit: &Unit) -> Result<Vec<u8>> {
    let mut merged = Merged::new(unit, &soundness::check(unit)?)?;
    let dynamic = Planned { flags: WRITE, ..Planned::table::<Dyn64<LE>>(elf::SHT_DYNAMIC, 0) };
    let dynamic = merged.add(".dynamic", dynamic);
    let symbols = symbols::resolve(unit, &merged, dynamic)?;
    let fixups = Fixups::new(unit, &merged, &symbols)?;
    Link { unit, exports: Exports::new(&symbols), merged, symbols, fixups, dynamic }.write()
}

struct Link<'u> {
    unit: &'u Unit,
    merged: Merged<'u>,
    symbols: Vec<Linked>,
    exports: Exports,
    fixups: Fixups<'u>,
    dynamic: usize,
}

/// An address for the loader to fill in: where, of which symbol, and how far from that.
type Load = (Spot, usize, i64);

/// A table of symbols: each one's index and the offset of its name, and the sections that hold them.
struct SymbolTable {
    entries: Vec<(usize, u32)>,
    names: Strings,
    section: usize,
    names_section: usize,
}

/// The sections in the file's order, and the index there of each merged one.
struct Placed {
    sections: Vec<Planned>,
    indices: Vec<usize>,
}

impl Link<'_> {
    fn write(mut self) -> Result<Vec<u8>> {
        let (got, loads) = self.add_got();
        let dynsym = self.add_symbols(
            [".dynsym", ".dynstr"],
            elf::SHT_DYNSYM,
            READ,
            self.exports.order.clone(),
        )?;
        let of_symbols = |section| Planned { flags: READ, link: dynsym.section, ..section };
        let gnu_hash = Planned {
            alignment: WORD,
            ..Planned::bytes(elf::SHT_GNU_HASH, &self.exports.gnu_hash)
        };
        let gnu_hash = self.merged.add(".gnu.hash", of_symbols(gnu_hash));
        let hash = Planned::table::<u32>(elf::SHT_HASH, self.exports.hash.len() / size_of::<u32>());
        let hash = self.merged.add(".hash", of_symbols(hash));
        let rela = of_symbols(Planned::table::<Rela64<LE>>(elf::SHT_RELA, loads.len()));
        let rela = (!loads.is_empty()).then(|| self.merged.add(".rela.dyn", rela));
        let relative = loads.iter().filter(|it| !self.symbols[it.1].is_looked_up()).count();
        let count = tags(self.merged.sections.iter().map(|it| &it.1), relative).len();
        let dynamic = &mut self.merged.sections[self.dynamic].1;
        (dynamic.size, dynamic.link) = (dynamic.entry_size * count as u64, dynsym.names_section);
        self.merged
            .add(RELRO_PADDING, Planned { flags: WRITE, ..Planned::bytes(elf::SHT_NOBITS, &[]) });

        let mut listed =
            Vec::from_iter((0..self.symbols.len()).filter(|&it| self.symbols[it].is_listed));
        listed.sort_by_key(|&index| self.symbols[index].is_exported());
        let symtab = self.add_symbols([".symtab", ".strtab"], elf::SHT_SYMTAB, 0, listed)?;
        let shstrtab = self.merged.add(".shstrtab", Planned::bytes(elf::SHT_STRTAB, &[]));
        let mut names = Strings::new();
        for (name, section) in &mut self.merged.sections {
            section.name = names.add(name)?;
        }
        self.merged.sections[shstrtab].1.size = names.0.len() as u64;

        let (placed, segments) = Placed::new(&self.merged)?;
        let at = |section: usize| placed.indices[section];
        let mut file = NewFile::new(
            &header(self.unit, elf::ET_DYN),
            &segments,
            &placed.sections,
            at(shstrtab),
        )?;
        self.write_contents(&mut file, &placed, got)?;
        file.fill(at(shstrtab), &names.0);
        file.fill(at(gnu_hash), &self.exports.gnu_hash);
        file.fill(at(hash), &self.exports.hash);
        [dynsym, symtab].iter().for_each(|table| self.write_symbols(&mut file, &placed, table));
        if let Some(rela) = rela {
            file.fill(at(rela), &self.loader_relocations(&loads, &placed));
        }
        let tags = tags(placed.sections.iter(), relative).into_iter();
        let tags = tags.map(|(tag, value)| Dyn64 {
            d_tag: U64::new(LE, tag.into()),
            d_val: U64::new(LE, value),
        });
        file.fill(at(self.dynamic), &Vec::from_iter(tags));
        Ok(file.bytes)
    }

    /// Gives its index if there is one, and all that the loader fills in.
    fn add_got(&mut self) -> (Option<usize>, Vec<Load>) {
        let (table, loaded) = (&self.fixups.table, self.fixups.loaded.iter());
        let mut loads =
            Vec::from_iter(loaded.map(|it| (it.site, it.relocation.symbol, it.relocation.addend)));
        let got = Planned {
            flags: WRITE,
            entry_size: 0,
            ..Planned::table::<u64>(elf::SHT_PROGBITS, table.len())
        };
        let got = (!table.is_empty()).then(|| self.merged.add(".got", got));
        for (&symbol, number) in table.iter().zip(0..) {
            let linked = &self.symbols[symbol];
            let is_loaded = linked.is_looked_up() || matches!(linked.meaning, Meaning::Place(_));
            let site =
                got.filter(|_| is_loaded).map(|section| Spot { section, offset: number * WORD });
            loads.extend(site.map(|site| (site, symbol, 0)));
        }
        (got, loads)
    }

    fn add_symbols(
        &mut self,
        [name, names_name]: [&'static str; 2],
        kind: u32,
        flags: u64,
        order: Vec<usize>,
    ) -> Result<SymbolTable> {
        let (mut names, locals) =
            (Strings::new(), order.partition_point(|&it| !self.symbols[it].is_exported()));
        let entries =
            order.into_iter().map(|it| Ok((it, names.add(&self.symbols[it].symbol.name)?)));
        let entries: Vec<_> = entries.collect::<Result<_>>()?;
        let table = Planned::table::<Sym64<LE>>(kind, 1 + entries.len());
        let link = self.merged.sections.len() + 1;
        let section = self.merged.add(name, Planned { flags, link, info: 1 + locals, ..table });
        let strings = Planned { flags, ..Planned::bytes(elf::SHT_STRTAB, &names.0) };
        Ok(SymbolTable {
            entries,
            names,
            section,
            names_section: self.merged.add(names_name, strings),
        })
    }

    fn write_contents(
        &self,
        file: &mut NewFile,
        placed: &Placed,
        got: Option<usize>,
    ) -> Result<()> {
        for (section, start) in self.unit.sections.iter().zip(&self.merged.starts) {
            if let Some(start) = start.filter(|_| section.kind != elf::SHT_NOBITS) {
                placed.bytes(file, start)[..section.bytes.len()].copy_from_slice(&section.bytes);
            }
        }
        for (&symbol, number) in self.fixups.table.iter().zip(0..) {
            if let Some((section, Meaning::Number(value))) =
                got.zip(Some(self.symbols[symbol].meaning))
            {
                let entry = placed.bytes(file, Spot { section, offset: number * WORD });
                entry[..WORD as usize].copy_from_slice(&value.to_le_bytes());
            }
        }
        for fixup in &self.fixups.fixed {
            let linked = &self.symbols[fixup.relocation.symbol];
            let entry = got
                .zip(fixup.entry)
                .map(|(section, offset)| Meaning::Place(Spot { section, offset }));
            let goal = placed.value(entry.unwrap_or(linked.meaning));
            fixup.apply(
                placed.bytes(file, fixup.site),
                placed.address(fixup.site),
                goal,
                linked,
            )?;
        }
        Ok(())
    }

    fn write_symbols(&self, file: &mut NewFile, placed: &Placed, table: &SymbolTable) {
        let entries = table.entries.iter().map(|&(index, name)| {
            let Linked { symbol, meaning, .. } = &self.symbols[index];
            let section = match meaning {
                Meaning::Undefined => elf::SHN_UNDEF.into(),
                Meaning::Number(_) => elf::SHN_ABS.into(),
                Meaning::Place(spot) => placed.indices[spot.section],
            };
            symbol_entry(symbol, name, section, placed.value(*meaning))
        });
        let entries = Vec::from_iter([Sym64::default()].into_iter().chain(entries));
        file.fill(placed.indices[table.section], &entries);
        file.fill(placed.indices[table.names_section], &table.names.0);
    }

    /// Those without a symbol come first.
    fn loader_relocations(&self, loads: &[Load], placed: &Placed) -> Vec<Rela64<LE>> {
        let mut numbers = vec![0; self.symbols.len()];
        self.exports.order.iter().zip(1..).for_each(|(&index, number)| numbers[index] = number);
        let mut all = Vec::from_iter(loads.iter().map(|&(site, symbol, addend)| {
            let (site, linked) = (placed.address(site), &self.symbols[symbol]);
            if linked.is_looked_up() {
                return relocation_entry(site, RelocationKind::ADDRESS, numbers[symbol], addend);
            }
            let address = addend.wrapping_add_unsigned(placed.value(linked.meaning));
            relocation_entry(site, RelocationKind::LOAD_ADDRESS, 0, address)
        }));
        all.sort_by_key(|it| (it.r_sym(LE, false), it.r_offset.get(LE)));
        all
    }
}

impl Placed {
    fn new(merged: &Merged) -> Result<(Self, Vec<object::write::elf::ProgramHeader>)> {
        let mut order = Vec::from_iter(0..merged.sections.len());
        order.sort_by_key(|&index| {
            segments::rank(merged.sections[index].0, &merged.sections[index].1)
        });
        let mut indices = vec![0; order.len()];
        order.iter().zip(1..).for_each(|(&index, number)| indices[index] = number);
        let mut sections =
            Vec::from_iter(order.iter().map(|&index| merged.sections[index].clone()));
        let segments = segments::place(&mut sections)?;
        // The first merged section is no table, so nothing links to it.
        let linked = |(_, it): (_, Planned)| Planned {
            link: if it.link == 0 { 0 } else { indices[it.link] },
            ..it
        };
        let sections =
            [Planned::default()].into_iter().chain(sections.into_iter().map(linked)).collect();
        Ok((Self { sections, indices }, segments))
    }

    fn address(&self, spot: Spot) -> u64 {
        self.sections[self.indices[spot.section]].address.wrapping_add(spot.offset)
    }

    fn value(&self, meaning: Meaning) -> u64 {
        match meaning {
            Meaning::Undefined => 0,
            Meaning::Number(value) => value,
            Meaning::Place(spot) => self.address(spot),
        }
    }

    /// From `spot` to the end of its section.
    fn bytes<'f>(&self, file: &'f mut NewFile, spot: Spot) -> &'f mut [u8] {
        &mut file.contents(self.indices[spot.section])[spot.offset as usize..]
    }
}
