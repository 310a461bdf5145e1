//! From the sections and symbols of a whole text to what a file is written from.

use object::elf::{SHF_MERGE, SHT_NOBITS, STB_GLOBAL, STB_LOCAL, STT_NOTYPE, STT_SECTION};
use rustc_hash::FxHashMap;

use super::Assembler;
use super::deferred::Unlinked;
use crate::model::Unit;
use crate::model::unit::{Declared, Home, Relocation, Symbol};
use crate::source::limits::SYMBOL_DEPTH;
use crate::source::scope::Unknown;
use crate::source::statement::is_temporary;
use crate::source::symbols::{Attributes, Entry, Here, Meaning, Step};
use crate::source::value::{Anchor, Reference, Value};

/// A unit in the making, and where it has the text's parts.
struct Making {
    unit: Unit,
    /// By chunk.
    sections: FxHashMap<usize, usize>,
    /// By the text's number for each.
    symbols: FxHashMap<usize, usize>,
    /// By the unit's section.
    section_symbols: FxHashMap<usize, usize>,
}

impl Assembler<'_> {
    /// A symbol that other files may use must have a value.
    pub(super) fn settle_exported(&mut self) {
        let mut faults = Vec::new();
        let is_exported =
            |it: &&Entry| it.attributes.binding.is_some_and(|binding| binding != STB_LOCAL);
        for last in
            self.symbols.entries.iter().filter(is_exported).filter_map(|it| it.definitions.last())
        {
            if let Meaning::Pending(index) = self.scope().settle(last) {
                let (text, here) = &self.symbols.pending[index];
                faults.extend(
                    self.symbols.scope(*here).value(text.span()).err().map(|it| text.locate(it)),
                );
            }
        }
        faults.into_iter().for_each(|fault| self.fail(fault));
    }

    /// With the chunk that has the bytes of each of its sections.
    pub(super) fn unit(&mut self) -> Option<(Unit, Vec<usize>)> {
        let unit = Unit { system: self.system(), ..Unit::new(self.symbols.target?) };
        let (sections, symbols, section_symbols) = Default::default();
        let mut making = Making { unit, sections, symbols, section_symbols };
        let (mut chunks, mut groups) = (Vec::new(), Vec::new());
        for section in &self.sections.all {
            let Some(index) = section.chunk else { continue };
            let (chunk, mut own) =
                (&mut self.sections.chunks[index], section.header.section.clone());
            // llvm-mc starts with a `.text` that is aligned to a word.
            own.alignment = chunk.alignment.max(if index == 0 { 4 } else { 1 }) as u64;
            own.reserved = if own.kind == SHT_NOBITS { chunk.end() } else { 0 };
            own.data = std::mem::take(&mut chunk.data);
            groups.extend(section.header.group.clone().map(|name| (chunks.len(), name)));
            making.sections.insert(index, chunks.len());
            making.unit.sections.push(own);
            chunks.push(index);
        }
        for (number, Entry { name, definitions, attributes }) in
            self.symbols.entries.iter().enumerate()
        {
            // As in llvm-mc, LDS that nothing uses takes no room.
            let is_declared = Attributes { wave_size: None, ..*attributes }
                != Attributes::default()
                && !matches!(attributes.allocation, Some((Home::SharedMemory, _)));
            if !is_temporary(name) && (is_declared || !definitions.is_empty())
                || attributes.binding.is_some()
            {
                self.symbol(&mut making, number);
            }
        }
        for (section, name) in groups {
            let number = self.symbols.enter(&name);
            making.unit.sections[section].group = self.symbol(&mut making, number);
        }
        for unlinked in std::mem::take(&mut self.unlinked) {
            let relocation = self.relocation(&mut making, &unlinked)?;
            making.unit.sections[making.sections[&unlinked.chunk]].relocations.push(relocation);
        }
        let known = |numbers: &Vec<usize>| {
            numbers.iter().filter_map(|it| making.symbols.get(it).copied()).collect()
        };
        making.unit.significant = self.significant.as_ref().map(known);
        for kernel in std::mem::take(&mut self.kernels) {
            let (declaration, (_, target)) = (kernel.declaration, kernel.start?);
            let symbol = self.symbol(&mut making, self.symbols.number(&declaration.name)?)?;
            making.unit.declared.push(Declared { declaration, target, symbol });
        }
        Some((making.unit, chunks))
    }

    /// The unit's index for a symbol. One that is assigned from what has no value gets none.
    fn symbol(&self, making: &mut Making, number: usize) -> Option<usize> {
        if let Some(&index) = making.symbols.get(&number) {
            return Some(index);
        }
        let Entry { name, definitions, attributes } = &self.symbols.entries[number];
        let (mut kind, mut size) = (attributes.kind, attributes.size);
        let scope = self
            .symbols
            .scope(Here { step: Step::MAX, ..self.here() })
            .where_unknown(Unknown::Fails);
        let (home, value) = match definitions.last().map(|last| scope.settle(last)) {
            None if let Some(count) = scope.predefined(name) => (Home::Absolute, count as u64),
            None => attributes.allocation.unwrap_or((Home::Undefined, 0)),
            Some(Meaning::Known(Value::Constant(value) | Value::Distance(value))) => {
                (Home::Absolute, value as u64)
            }
            Some(Meaning::Known(Value::Reference(reference))) => {
                // Another name for a symbol takes after it.
                let named = |it: &Reference| {
                    if let Anchor::Label(_, other) = it.anchor { other } else { None }
                };
                let behind = |&other: &usize| match self.symbols.entries[other]
                    .definitions
                    .last()?
                    .meaning
                    .get()
                {
                    Meaning::Known(Value::Reference(next)) => named(&next),
                    _ => None,
                };
                for other in std::iter::successors(named(&reference), behind).take(SYMBOL_DEPTH) {
                    let other = self.symbols.entries[other].attributes;
                    (kind, size) =
                        (if kind == STT_NOTYPE { other.kind } else { kind }, size.or(other.size));
                }
                let place = reference.place()?;
                (Home::Section(making.sections[&place.section]), place.address)
            }
            Some(_) => return None,
        };
        let binding = attributes.binding.unwrap_or(if definitions.is_empty() {
            STB_GLOBAL
        } else {
            STB_LOCAL
        });
        let (name, size, visibility) = (name.to_string(), size.unwrap_or(0), attributes.visibility);
        let index = making.add(Symbol { name, home, value, size, binding, kind, visibility });
        making.symbols.insert(number, index);
        Some(index)
    }

    /// A local symbol gives way to its section's, unless a linker needs to know which thing is meant.
    fn relocation(&mut self, making: &mut Making, unlinked: &Unlinked) -> Option<Relocation> {
        let &Unlinked { offset, kind, anchor, mut addend, .. } = unlinked;
        let symbol = match anchor {
            Anchor::Label(place, number) => {
                let section = making.sections[&place.section];
                let is_merged = making.unit.sections[section].has_flag(SHF_MERGE);
                let is_needed = |&number: &usize| {
                    self.symbols.entries[number]
                        .attributes
                        .binding
                        .is_some_and(|it| it != STB_LOCAL)
                        || self.symbols.entries[number].definitions.len() == 1
                            && (kind.is_through_table() || is_merged && addend != 0)
                };
                number
                    .filter(is_needed)
                    .and_then(|number| self.symbol(making, number))
                    .unwrap_or_else(|| {
                        addend = addend.wrapping_add(place.address as i64);
                        making.section_symbol(section)
                    })
            }
            Anchor::External(number) => {
                let number = self.symbols.enter(&self.symbols.external(number));
                self.symbol(making, number)?
            }
            Anchor::InFile(_) => return None,
        };
        Some(Relocation { offset, kind: kind.number(), symbol, addend })
    }
}

impl Making {
    fn add(&mut self, symbol: Symbol) -> usize {
        self.unit.symbols.push(symbol);
        self.unit.symbols.len() - 1
    }

    fn section_symbol(&mut self, section: usize) -> usize {
        if !self.section_symbols.contains_key(&section) {
            let index = self.add(Symbol {
                home: Home::Section(section),
                kind: STT_SECTION,
                ..Symbol::default()
            });
            self.section_symbols.insert(section, index);
        }
        self.section_symbols[&section]
    }
}
