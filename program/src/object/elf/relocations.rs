//! An ELF file's relocations.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use object::LittleEndian as LE;
use object::elf::{self, Rel64, Rela64};

use super::symbols::{entries, symbols};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{Format, Module, Place, Relocation, Section, Symbol};

/// A file has `.symtab`, `.dynsym`, or both.
const MOST_SYMBOL_TABLES: usize = 4;

impl<'a> Module<'a> {
    /// The symbols of one table.
    pub(crate) fn symbols_of(&self, table: &Section<'a>) -> Result<Cow<'_, [Symbol<'a>]>> {
        let is_main =
            self.symbols.first().is_some_and(|it| std::ptr::addr_eq(it.entry, table.bytes));
        Ok(if is_main {
            Cow::Borrowed(&self.symbols)
        } else {
            symbols(self.bytes, &self.sections, table)?.into()
        })
    }

    /// Those of every table, in the file's order.
    pub fn relocations(&self) -> Result<Vec<Relocation<'a>>> {
        let (mut all, mut tables) = (Vec::new(), HashMap::new());
        for table in &self.sections {
            let (rows, has_addends) = match table.kind() {
                elf::SHT_RELA => (entries::<Rela64<LE>>(table).to_vec(), true),
                elf::SHT_REL => {
                    (entries::<Rel64<LE>>(table).iter().map(|&it| it.into()).collect(), false)
                }
                _ => continue,
            };
            let name = table.name.as_deref().unwrap_or_default().escape_debug();
            let stray = |what| error!(Damaged, "a relocation in {name} has no {what}");
            let [link, owner] =
                [table.header.sh_link, table.header.sh_info].map(|it| it.get(LE) as usize);
            ensure!(
                tables.len() <= MOST_SYMBOL_TABLES,
                Damaged,
                "it has too many tables of symbols"
            );
            let symbols = match tables.entry(link) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let linked =
                        self.sections.get(link).ok_or_else(|| stray("table of symbols"))?;
                    new.insert(self.symbols_of(linked)?)
                }
            };
            for row in rows {
                let (address, symbol_index) = (row.r_offset.get(LE), row.r_sym(LE, false));
                let site = match self.format == Format::Linked && table.is_loaded() {
                    true => self.place_at(address),
                    false => {
                        (owner < self.sections.len()).then_some(Place { section: owner, address })
                    }
                };
                all.push(Relocation {
                    site: site.ok_or_else(|| stray("section"))?,
                    kind: row.r_type(LE, false),
                    symbol: symbols
                        .get(symbol_index as usize)
                        .ok_or_else(|| stray("symbol"))?
                        .clone(),
                    addend: has_addends.then(|| row.r_addend.get(LE)),
                    table: table.index,
                    symbol_index,
                });
            }
        }
        Ok(all)
    }
}
