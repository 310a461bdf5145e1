//! What becomes of a unit's relocations in a loadable file: numbers, or work for the loader.

use std::collections::HashMap;

use object::elf;

use super::merge::{Merged, Spot};
use super::symbols::{Linked, Meaning};
use crate::error::{ensure, error};
use crate::model::unit::{Relocation, Section};
use crate::model::{Half, Unit};
use crate::object::amd::RelocationKind;
use crate::object::elf::plan::WORD;
use crate::{Error, Result};

const R_AMDGPU_NONE: u32 = 0;
/// A branch counts from the end of its instruction.
const BRANCH_LENGTH: i64 = 4;

pub struct Fixup<'u> {
    pub site: Spot,
    pub relocation: &'u Relocation,
    /// The offset of the entry of `.got` that it leads to.
    pub entry: Option<u64>,
    kind: RelocationKind,
    section: &'u Section,
}

#[derive(Default)]
pub struct Fixups<'u> {
    /// Those that come to a number now.
    pub fixed: Vec<Fixup<'u>>,
    /// The addresses in data, which the loader fills in.
    pub loaded: Vec<Fixup<'u>>,
    /// The symbol of each entry of `.got`.
    pub table: Vec<usize>,
}

impl<'u> Fixups<'u> {
    pub fn new(unit: &'u Unit, merged: &Merged, symbols: &[Linked]) -> Result<Self> {
        let (mut fixups, mut entries) = (Self::default(), HashMap::new());
        for (section, start) in unit.sections.iter().zip(&merged.starts) {
            let Some(start) = *start else { continue };
            let whole = &merged.sections[start.section].1;
            for relocation in section.relocations.iter().filter(|it| it.kind != R_AMDGPU_NONE) {
                let linked = &symbols[relocation.symbol];
                let kind = known_kind(section, relocation)?;
                let site = Spot { offset: start.offset + relocation.offset, ..start };
                let mut fixup = Fixup { site, relocation, entry: None, kind, section };
                let is_number = match linked.meaning {
                    Meaning::Undefined => return Err(fixup.refusal(linked, "is not defined")),
                    Meaning::Number(_) => true,
                    Meaning::Place(spot) => {
                        !merged.sections[spot.section].1.has_flag(elf::SHF_ALLOC)
                    }
                };
                let why = match (kind.field().is_relative, kind.size() as u64) {
                    _ if kind.is_through_table() => {
                        fixup.entry =
                            Some(*entries.entry(relocation.symbol).or_insert_with(|| {
                                fixups.table.push(relocation.symbol);
                                WORD * (fixups.table.len() as u64 - 1)
                            }));
                        None
                    }
                    _ if !whole.has_flag(elf::SHF_ALLOC) => None,
                    (true, _) => is_number.then_some("has no address, and so no distance"),
                    (false, WORD)
                        if whole.has_flag(elf::SHF_WRITE)
                            && (!is_number || linked.is_looked_up()) =>
                    {
                        fixups.loaded.push(fixup);
                        continue;
                    }
                    (false, _) => (!is_number).then_some(
                        "has no address until it is loaded. Take its distance with @rel32, or put \
                         all 64 bits of it in a section that can be written",
                    ),
                };
                if let Some(why) = why {
                    return Err(fixup.refusal(linked, why));
                }
                fixups.fixed.push(fixup);
            }
        }
        Ok(fixups)
    }
}

fn known_kind(section: &Section, relocation: &Relocation) -> Result<RelocationKind> {
    let (number, offset, name) = (relocation.kind, relocation.offset, section.name.escape_debug());
    let kind = RelocationKind::numbered(number).filter(|_| number != RelocationKind::LOAD_ADDRESS);
    let kind = kind.ok_or_else(|| {
        error!(Refused, "{name}+{offset:#x} has a relocation of the unknown type {number}")
    })?;
    let is_within = offset.saturating_add(kind.size() as u64) <= section.bytes.len() as u64;
    ensure!(is_within, Refused, "the relocation at {name}+{offset:#x} is outside its section");
    Ok(kind)
}

impl Fixup<'_> {
    /// `bytes` start at its site, whose address is `site`. `goal` is that of its symbol or its entry.
    pub fn apply(&self, bytes: &mut [u8], site: u64, goal: u64, linked: &Linked) -> Result<()> {
        let field = self.kind.field();
        let origin = if field.is_relative { site } else { 0 };
        let mut value = (goal.wrapping_sub(origin) as i64).wrapping_add(self.relocation.addend);
        if self.kind.is_branch() {
            value = value.wrapping_sub(BRANCH_LENGTH);
        }
        let part = field.half.of(value);
        let kept = field.bits.set(bytes, part).and_then(|()| field.bits.get(bytes));
        let is_unsigned = !field.is_relative && u32::try_from(value).is_ok();
        match kept == Some(part) || field.half == Half::Whole && is_unsigned {
            true => Ok(()),
            false => Err(self.refusal(linked, "is out of reach")),
        }
    }

    fn refusal(&self, linked: &Linked, why: &str) -> Error {
        let (section, name) = (self.section.name.escape_debug(), linked.symbol.name.escape_debug());
        error!(Refused, "`{name}`, which is used at {section}+{:#x}, {why}", self.relocation.offset)
    }
}
