//! Relocations follow their sites, and their addends what they refer to.

use std::collections::{HashMap, HashSet};

use gpuisa::Flow;
use object::elf::{self, Rel64, Rela64};
use object::{LittleEndian as LE, bytes_of};

use super::draft::Draft;
use super::follow::Follower;
use super::passage::Tie;
use crate::Result;
use crate::error::error;
use crate::model::{Format, Module, Place, Point, Relocation, Section, Side};
use crate::object::amd::RelocationKind;
use crate::object::amd::descriptors::ENTRY_OFFSET;
use crate::object::amd::descriptors::descriptors;
use crate::object::elf::Image;

impl<'a> Follower<'a> {
    /// The relocations of the new file, with new addresses for their sites. An addend that the bits hold is set in `image`.
    pub fn relocations(
        &self,
        drafts: &[Option<Draft>],
        image: &mut Image,
    ) -> Result<Vec<Relocation<'a>>> {
        let (module, moves) = (self.known.module, self.moves);
        let kernels =
            if module.format == Format::Cubin { Vec::new() } else { descriptors(module)? };
        let entries = HashSet::<Place>::from_iter(
            kernels.into_iter().map(|(_, place, _)| place.plus(ENTRY_OFFSET)),
        );
        let ties = drafts.iter().zip(&module.sections).flat_map(|(draft, section)| {
            draft.iter().flat_map(|it| &it.ties).map(move |it| (section, it))
        });
        let tied = HashSet::<Place>::from_iter(
            ties.clone().map(|(section, (_, near, _))| section.place(*near)),
        );
        let tied_sites = HashSet::<(usize, u64)>::from_iter(
            ties.clone().map(|(section, (bytes, ..))| (section.index, bytes.start)),
        );

        let mut all = Vec::with_capacity(self.known.relocations.len());
        for old in &self.known.relocations {
            let section = &module.sections[old.site.section];
            let holder = self.known.references[section.index]
                .starts
                .within(old.site.address.saturating_sub(32)..old.site.address.saturating_add(1))
                .next_back();
            let holder = holder.map(|address| section.place(address));
            let is_retied = holder.is_some_and(|it| {
                let site = moves.sections[section.index]
                    .in_draft(it.address - section.address, Side::Instruction);
                tied.contains(&it)
                    && site.is_some_and(|site| tied_sites.contains(&(section.index, site)))
            });
            let Some(address) = moves.find(old.site.on(Side::Instruction)).filter(|_| !is_retied)
            else {
                // The loader is told the size of its tables elsewhere.
                all.extend(
                    module.sections[old.table]
                        .is_loaded()
                        .then(|| Relocation { kind: 0, ..old.clone() }),
                );
                continue;
            };
            let base = match holder.and_then(|it| self.known.base(it)) {
                Some(base) => Some(section.place(base).on(Side::Behind)),
                None => entries
                    .contains(&old.site)
                    .then(|| old.site.plus(-ENTRY_OFFSET).on(Side::Label)),
            };
            let mut new = Relocation { site: section.place(address), ..old.clone() };
            if let Some(addend) = module.addend(old) {
                let growth = self.growth(old, addend, base, holder);
                if growth != 0 {
                    self.set_addend(&mut new, addend.wrapping_add(growth), image);
                }
            }
            all.push(new);
        }
        for (section, (bytes, near, tie)) in ties {
            let &Tie::Relocation { kind, symbol, from, addend } = tie else { continue };
            let section_moves = &moves.sections[section.index];
            let site = section_moves.new_address + section_moves.laid_out(bytes.end, Side::Behind)
                - kind.size() as u64;
            let start =
                section_moves.new_address + section_moves.laid_out(bytes.start, Side::Instruction);
            let table = table_of(module, section).ok_or_else(|| {
                let place = module.describe(section.place(*near));
                error!(Refused, "the new code at {place} needs a relocation, and its section has no table of them: patch the linked file")
            })?;
            let mut new = Relocation {
                site: section.place(site),
                kind: kind.number(),
                symbol: module.symbols[symbol].clone(),
                addend: None,
                table: table.index,
                symbol_index: symbol as u32,
            };
            self.set_addend(&mut new, 0, image);
            new.addend = (table.kind() == elf::SHT_RELA).then_some(0);
            self.set_addend(
                &mut new,
                addend.wrapping_add(
                    site.wrapping_sub(self.base(section.place(start), from, site)) as i64
                ),
                image,
            );
            all.push(new);
        }
        Ok(all)
    }

    /// What must be added to the addend of `old`, whose value counts from `base` and not from its own site.
    /// `holder` is its instruction.
    fn growth(
        &self,
        old: &Relocation,
        addend: i64,
        base: Option<Point>,
        holder: Option<Place>,
    ) -> i64 {
        let (module, moves) = (self.known.module, self.moves);
        let kind = RelocationKind::numbered(old.kind).filter(|_| module.format != Format::Cubin);
        if kind.is_some_and(|it| it.number() == RelocationKind::LOAD_ADDRESS) {
            return module
                .place_at(addend as u64)
                .map_or(0, |it| moves.distance(it.on(Side::Label)));
        }
        let base = base.filter(|_| kind.is_some_and(|it| it.field().is_relative));
        let lead = base.map_or(0, |base| old.site.address.wrapping_sub(base.place.address) as i64);
        let lead_growth = base.map_or(0, |base| {
            let holder =
                holder.map(|it| Place { address: moves.address(it.on(Side::Instruction)), ..it });
            let new_lead = moves
                .address(old.site.on(Side::Instruction))
                .wrapping_sub(self.new_address(base, holder));
            (new_lead as i64).wrapping_sub(lead)
        });
        let offset = Some(addend.wrapping_sub(lead))
            .filter(|&it| it != 0 && !kind.is_some_and(|it| it.is_through_table()));
        let growth = old.symbol.place.zip(offset).map_or(0, |(symbol, offset)| {
            let meant = symbol.plus(offset);
            let is_return = module.sections[old.site.section].is_code() && self.follows_call(meant);
            let start = match old.symbol.kind {
                crate::model::SymbolKind::Section => moves.sections[symbol.section]
                    .new_address
                    .wrapping_sub(moves.sections[symbol.section].old_address)
                    as i64,
                _ => moves.distance(symbol.on(Side::Label)),
            };
            moves
                .distance(meant.on(if is_return { Side::Behind } else { Side::Label }))
                .wrapping_sub(start)
        });
        growth.wrapping_add(lead_growth)
    }

    /// SASS has the caller load the address behind a call.
    fn follows_call(&self, place: Place) -> bool {
        let module = self.known.module;
        let before = self
            .known
            .step_at(place.plus(-(module.target.instruction_alignment() as i64)))
            .and_then(|step| step.scan);
        module.format == Format::Cubin
            && before.is_some_and(|it| matches!(it.flow, Flow::Call | Flow::IndirectCall))
    }

    fn set_addend(&self, relocation: &mut Relocation, addend: i64, image: &mut Image) {
        let Place { section, address } = relocation.site;
        match (self.known.module.relocation_field(relocation), &mut relocation.addend) {
            (_, Some(explicit)) => *explicit = addend,
            (field, None) => {
                let bytes = image.bytes_mut(section).get_mut(
                    address.wrapping_sub(self.moves.sections[section].new_address) as usize..,
                );
                field.zip(bytes).and_then(|(field, bytes)| field.bits.set(bytes, addend));
            }
        }
    }
}

fn table_of<'a>(module: &'a Module, section: &Section) -> Option<&'a Section<'a>> {
    let is_its = |it: &&Section| {
        [elf::SHT_REL, elf::SHT_RELA].contains(&it.kind())
            && it.header.sh_info.get(LE) as usize == section.index
    };
    module.sections.iter().find(is_its)
}

/// Makes `new` the rows of the tables that `old` was read from.
pub fn write(old: &[Relocation], new: &[Relocation], image: &mut Image) {
    let mut tables =
        HashMap::<usize, Vec<u8>>::from_iter(old.iter().map(|it| (it.table, Vec::new())));
    for relocation in new {
        let (r_offset, r_info) = (
            object::U64::new(LE, relocation.site.address),
            Rel64::r_info(LE, relocation.symbol_index, relocation.kind),
        );
        let table = tables.entry(relocation.table).or_default();
        match relocation.addend {
            Some(addend) => table.extend(bytes_of(&Rela64 {
                r_offset,
                r_info,
                r_addend: object::I64::new(LE, addend),
            })),
            None => table.extend(bytes_of(&Rel64 { r_offset, r_info })),
        }
    }
    let old_sizes = old.iter().fold(HashMap::<usize, usize>::new(), |mut sizes, it| {
        *sizes.entry(it.table).or_default() +=
            if it.addend.is_some() { size_of::<Rela64<LE>>() } else { size_of::<Rel64<LE>>() };
        sizes
    });
    for (index, rows) in tables {
        image.bytes_mut(index).splice(..old_sizes.get(&index).copied().unwrap_or(0), rows);
    }
}
