//! The symbols that relocations and computed addresses mean, as a listing spells them.

use std::collections::HashSet;
use std::ops::Range;

use gpuisa::Value;

use super::labels::is_label;
use crate::model::spell::literal_size;
use crate::model::{
    Format, Half, Module, Names, Place, Reference, References, Relocation, Section, Side, Symbol,
    SymbolKind,
};
use crate::object::amd::RelocationKind;
use crate::source::statement::is_name;

/// What an instruction refers to.
pub struct Mention {
    /// A byte of that instruction.
    pub site: u64,
    pub text: String,
    /// Whether the assembler reads `text` in place of the operand. If not, it goes into the comment.
    pub is_operand: bool,
    pub is_relocation: bool,
}

pub struct Mentioner<'a> {
    module: &'a Module<'a>,
    references: &'a [References],
    /// Those in code, in order.
    relocations: Vec<&'a Relocation<'a>>,
    /// The symbols whose names mean them and no other, in order.
    /// Each has the address where it ends, if it states that.
    symbols: Vec<(Place, &'a str, Option<u64>)>,
}

impl<'a> Mentioner<'a> {
    pub fn new(
        module: &'a Module,
        references: &'a [References],
        relocations: &'a [Relocation],
    ) -> Self {
        let is_in_code =
            |it: &&Relocation| module.sections[it.site.section].is_code() && module.is_pending(it);
        let mut relocations = Vec::from_iter(relocations.iter().filter(is_in_code));
        relocations.sort_by_key(|relocation| relocation.site);
        let mut symbols = Vec::new();
        let has_addresses =
            references.iter().any(|it| !it.operands.is_empty() || !it.bases.is_empty());
        if has_addresses && module.format != Format::Cubin {
            let names = Names::new(module);
            let start = |it: &'a Section| Some((it.place(it.address), it.name.as_deref()?, None));
            let named = module.symbols.iter().filter(|it| it.kind != SymbolKind::Section);
            let extent = |it: &'a Symbol| {
                Some((
                    it.place?,
                    &*it.name,
                    (it.size != 0).then_some(it.place?.plus(it.size as i64).address),
                ))
            };
            symbols
                .extend(module.sections.iter().filter_map(start).chain(named.filter_map(extent)));
            symbols.retain(|&(place, name, _)| {
                is_label(name) && names.get(name).is_some_and(|it| it.place == Some(place))
            });
            symbols.sort_by_key(|&(place, ..)| place);
        }
        Self { module, references, relocations, symbols }
    }

    /// The places in `range` that its own computed addresses mean, where no symbol is.
    pub fn local_targets(&self, section: &Section, range: &Range<u64>) -> Vec<u64> {
        let targets = self.distances(section, range).map(|reference| reference.to.place);
        let is_local = |it: &Place| it.section == section.index && range.contains(&it.address);
        let has_no_name =
            |it: &Place| self.symbol_before(*it).is_none_or(|(place, _)| place != *it);
        targets.filter(is_local).filter(has_no_name).map(|place| place.address).collect()
    }

    /// Those of `range`, in order, and the names in them that are not `labelled`.
    pub fn mentions(
        &self,
        section: &Section,
        range: &Range<u64>,
        label: impl Fn(u64) -> Option<String>,
        labelled: &HashSet<&str>,
    ) -> (Vec<Mention>, Vec<(&'a str, u64)>) {
        let [start, end] = [range.start, range.end]
            .map(|at| self.relocations.partition_point(|it| it.site < section.place(at)));
        let mut mentions =
            Vec::from_iter(self.relocations[start..end].iter().map(|it| self.of_relocation(it)));
        let mut outside = Vec::new();
        for reference in self.distances(section, range) {
            let (to, symbol) = (reference.to.place, self.symbol_before(reference.to.place));
            let local = label(to.address).filter(|_| to.section == section.index);
            let (place, name, is_known) = match (symbol, local) {
                (Some((place, _)), Some(label)) if place != to => (to, label, true),
                (None, Some(label)) => (to, label, true),
                (Some((place, name)), _) => {
                    let is_here = place.section == section.index;
                    outside.extend((!labelled.contains(name)).then_some((name, place.address)));
                    (place, name.into(), is_here || !labelled.contains(name))
                }
                (None, None) => continue,
            };
            let text = self.distance_to(section, reference, place, &name);
            mentions.extend(text.map(|text| Mention {
                site: reference.site,
                text,
                is_operand: is_known,
                is_relocation: false,
            }));
        }
        mentions.sort_by_key(|mention| mention.site);
        outside.sort_unstable();
        outside.dedup();
        (mentions, outside)
    }

    /// AMD's references that count from the program counter.
    fn distances(
        &self,
        section: &Section,
        range: &Range<u64>,
    ) -> impl Iterator<Item = &'a Reference> {
        let all = within(&self.references[section.index].operands, range, |it| it.site);
        all.iter().filter(|it| self.module.format != Format::Cubin && it.to.side == Side::Label)
    }

    /// The symbol that has `place`, or else its section.
    fn symbol_before(&self, place: Place) -> Option<(Place, &'a str)> {
        let before = &self.symbols[..self.symbols.partition_point(|it| it.0 <= place)];
        let own = &before[before.partition_point(|it| it.0.section < place.section)..];
        let mut nearest = own.last().into_iter().chain(own.first());
        nearest
            .find(|(.., end)| end.is_none_or(|end| place.address < end))
            .map(|&(start, name, _)| (start, name))
    }

    /// Assemblers refer to a local symbol through its section. This gives its own name back, with its addend.
    fn local_symbol(&self, relocation: &Relocation, addend: i64) -> Option<(&'a str, i64)> {
        let start =
            relocation.symbol.place.filter(|_| relocation.symbol.kind == SymbolKind::Section)?;
        let (site, bases) =
            (relocation.site.address, &self.references[relocation.site.section].bases);
        let &(_, base) = bases[..bases.partition_point(|it| it.0 <= site)]
            .last()
            .filter(|it| site - it.0 <= 4)?;
        let (place, name) =
            self.symbol_before(start.plus(addend.wrapping_sub(site.wrapping_sub(base) as i64)))?;
        Some((name, addend.wrapping_sub(place.address.wrapping_sub(start.address) as i64)))
    }

    /// `name@rel32@lo+4`, where `name` is at `place`. An inline constant has no such text.
    fn distance_to(
        &self,
        section: &Section,
        reference: &Reference,
        place: Place,
        name: &str,
    ) -> Option<String> {
        let target = self.module.target_at(section.place(reference.site));
        let instruction =
            gpuisa::decode(target, section.bytes_in(reference.site..section.end())).ok()?;
        instruction.operand(reference.operand).filter(|it| it.value() == Value::Literal)?;
        let size = literal_size(&instruction);
        let literal = reference.site + (instruction.length() - size) as u64;
        let addend = reference.value.wrapping_sub(place.address.wrapping_sub(literal) as i64);
        let addend = i32::try_from(addend).ok()?;
        Some(format!(
            "{name}{}{}",
            RelocationKind::distance_in(reference.half, size).suffix(),
            plus(addend.into())
        ))
    }

    fn of_relocation(&self, relocation: &Relocation) -> Mention {
        let module = self.module;
        let field = module.relocation_field(relocation);
        let addend = module.addend(relocation).unwrap_or(0);
        let (name, addend) =
            self.local_symbol(relocation, addend).unwrap_or((&relocation.symbol.name, addend));
        let shown = if is_name(name) {
            name.to_string()
        } else {
            format!("\"{}\"", name.as_bytes().escape_ascii())
        };
        let (text, is_operand) = match (module.format, field.map(|it| it.half)) {
            (_, None) => (format!("{shown}{}, of kind {}", plus(addend), relocation.kind), false),
            (Format::Cubin, Some(half)) => {
                let sum = if addend == 0 { shown } else { format!("({shown} + {addend:#x})") };
                let head = match half {
                    Half::Low => "32@lo",
                    Half::High => "32@hi",
                    Half::Whole => "`",
                };
                (format!("{head}({sum})"), field.is_some_and(|it| it.bits.width >= 32))
            }
            _ => {
                let suffix = RelocationKind::numbered(relocation.kind).map_or("", |it| it.suffix());
                (format!("{shown}{suffix}{}", plus(addend)), true)
            }
        };
        Mention {
            site: relocation.site.address,
            text,
            is_operand: is_operand && is_name(name),
            is_relocation: true,
        }
    }
}

fn plus(addend: i64) -> String {
    match addend {
        0 => String::new(),
        _ => format!("{addend:+}"),
    }
}

/// The entries of `sorted` whose addresses are in `range`.
pub fn within<'a, T>(sorted: &'a [T], range: &Range<u64>, address: impl Fn(&T) -> u64) -> &'a [T] {
    let [start, end] =
        [range.start, range.end].map(|at| sorted.partition_point(|it| address(it) < at));
    &sorted[start..end]
}
