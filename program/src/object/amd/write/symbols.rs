//! The symbols of a loadable file: where each is, and who can see it.

use object::elf;

use super::merge::{Merged, Spot};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Unit;
use crate::model::unit::{Home, Symbol};

/// The lists whose ends a linker names as `__init_array_start` and so on.
const LISTS: [&str; 3] = [".init_array", ".fini_array", ".preinit_array"];

#[derive(Clone, Copy)]
pub enum Meaning {
    Undefined,
    Number(u64),
    Place(Spot),
}

pub struct Linked {
    /// With the binding and the visibility that it has in the file.
    pub symbol: Symbol,
    pub meaning: Meaning,
    /// Whether `.symtab` has it.
    pub is_listed: bool,
}

impl Linked {
    pub fn is_exported(&self) -> bool {
        self.is_listed && self.symbol.binding != elf::STB_LOCAL
    }

    /// Whether a loader looks it up by name, since another file may define it too.
    pub fn is_looked_up(&self) -> bool {
        self.is_exported() && self.symbol.visibility == elf::STV_DEFAULT
    }
}

/// Those of the unit at their indices, and then `_DYNAMIC`, which is the section `dynamic`.
pub fn resolve(unit: &Unit, merged: &Merged, dynamic: usize) -> Result<Vec<Linked>> {
    let own = Symbol { name: "_DYNAMIC".into(), visibility: elf::STV_HIDDEN, ..Symbol::default() };
    let meaning = Meaning::Place(Spot { section: dynamic, offset: 0 });
    let all = (0..unit.symbols.len()).map(|index| linked(unit, merged, dynamic, index));
    all.chain([Ok(Linked { symbol: own, meaning, is_listed: true })]).collect()
}

fn linked(unit: &Unit, merged: &Merged, dynamic: usize, index: usize) -> Result<Linked> {
    let mut symbol = unit.symbols[index].clone();
    let (name, mut is_listed) = (symbol.name.escape_debug(), symbol.kind != elf::STT_SECTION);
    let meaning = match symbol.home {
        Home::Absolute => Meaning::Number(symbol.value),
        Home::Common => Meaning::Place(merged.commons[&index]),
        Home::Section(section) => {
            let is_pooled = unit.sections[section].has_flag(elf::SHF_MERGE);
            is_listed &=
                merged.starts[section].is_some() && !(is_pooled && symbol.name.starts_with(".L"));
            let at =
                |start: Spot| Spot { offset: start.offset.wrapping_add(symbol.value), ..start };
            merged.starts[section].map(at).map_or(Meaning::Undefined, Meaning::Place)
        }
        Home::SharedMemory => {
            return Err(error!(
                Refused,
                "`{name}` is LDS for a linker to place, which HSA has none of"
            ));
        }
        Home::Undefined => match provided(&symbol.name, merged, dynamic) {
            Some((spot, visibility)) => {
                (symbol.binding, symbol.visibility) = (elf::STB_GLOBAL, visibility);
                Meaning::Place(spot)
            }
            None => {
                // The runtime looks for each variable, be it used or not.
                ensure!(symbol.kind != elf::STT_OBJECT, Refused, "`{name}` is not defined");
                is_listed &= symbol.visibility == elf::STV_DEFAULT;
                Meaning::Undefined
            }
        },
    };
    if [elf::STV_HIDDEN, elf::STV_INTERNAL].contains(&symbol.visibility) {
        symbol.binding = elf::STB_LOCAL;
    }
    Ok(Linked { symbol, meaning, is_listed })
}

/// Whether a linker may define it, as the start or the end of a section.
pub fn is_edge(name: &str) -> bool {
    edge(name).is_some()
}

/// The section's name, and whether it is the end.
fn edge(name: &str) -> Option<(&str, bool)> {
    let name = name.strip_prefix("__")?;
    if let Some((side @ ("start" | "stop"), section)) = name.split_once('_') {
        return Some((section, side == "stop"));
    }
    let (list, side) = name.rsplit_once('_').filter(|it| ["start", "end"].contains(&it.1))?;
    Some((LISTS.iter().find(|it| it[1..] == *list)?, side == "end"))
}

/// The place of such a symbol, and its visibility. A missing list is empty, at `anywhere`.
fn provided(name: &str, merged: &Merged, anywhere: usize) -> Option<(Spot, u8)> {
    let (section, is_end) = edge(name)?;
    let is_list = LISTS.contains(&section);
    let spot = match merged.named(section) {
        Some(section) if is_end => Spot { section, offset: merged.sections[section].1.size },
        section => Spot { section: section.or(is_list.then_some(anywhere))?, offset: 0 },
    };
    Some((spot, if is_list { elf::STV_HIDDEN } else { elf::STV_PROTECTED }))
}
