//! The runs of code that a listing has, and the names that it gives to places in them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gpuisa::Vendor;

use super::labels::{Labels, PREFIX, is_label};
use super::mentions::{Mention, Mentioner, within};
use super::options::Listing;
use crate::model::{Function, Module, Part, References, Relocation, Section};

/// Parts that follow each other in one section.
pub struct Run<'a> {
    pub section: &'a Section<'a>,
    pub references: &'a References,
    pub parts: &'a [Part<'a>],
    /// For each part, whether its symbol is listed as a label.
    pub has_label: Vec<bool>,
    labels: Labels,
    /// Whether each function's labels are numbered by themselves, with its name behind the number.
    numbers_apart: bool,
    /// SASS: its functions by address, whose names serve as labels, as in nvdisasm. An AMD operand could
    /// take such a name for a register's.
    pub functions: HashMap<u64, &'a str>,
    /// In order.
    pub mentions: Vec<Mention>,
    /// The names of its mentions that the listing has no label for, and their addresses.
    pub outside: Vec<(&'a str, u64)>,
}

impl Run<'_> {
    pub fn range(&self) -> Range<u64> {
        extent(self.parts)
    }

    #[inline]
    pub fn has_numbered_label(&self, address: u64) -> bool {
        self.labels.has(address) && !self.functions.contains_key(&address)
    }

    /// The label that a branch to `address` names, which it may put together in `room`.
    pub fn label<'s>(&'s self, address: u64, room: &'s mut String) -> Option<&'s str> {
        let number = self.labels.number_at(address)?;
        if let Some(name) = self.functions.get(&address) {
            return Some(name);
        }
        let function = self.numbers_apart.then(|| self.section.function_at(address)).flatten();
        let start = function.map(|it| it.address().max(self.parts[0].address));
        room.clear();
        room.push_str(PREFIX);
        room.push_str(
            itoa::Buffer::new().format(number - start.map_or(0, |it| self.labels.count_before(it))),
        );
        if let Some(start) = start {
            let first = self.parts.partition_point(|it| it.address < start);
            room.push_str(&match self.parts[first]
                .symbol
                .as_deref()
                .filter(|_| self.has_label[first])
            {
                Some(name) => format!("_{name}"),
                None => format!("_{}_{start:x}", self.section.index),
            });
        }
        Some(room)
    }
}

fn extent(parts: &[Part]) -> Range<u64> {
    parts[0].address..parts[parts.len() - 1].end()
}

pub fn runs<'a>(
    listing: &Listing,
    module: &'a Module,
    functions: Option<&[Function<'a>]>,
    references: &'a [References],
    relocations: &'a [Relocation],
) -> Vec<Run<'a>> {
    let chosen: Vec<_> = match functions {
        Some(functions) => with_inner_functions(module, functions),
        None => {
            module.code().filter(|it| !it.parts.is_empty()).map(|it| (it, &it.parts[..])).collect()
        }
    };
    let has_several =
        chosen.len() > 1 || chosen.iter().flat_map(|it| &it.1[1..]).any(|it| it.starts_function);
    let numbers_apart = listing.is_bare && has_several;

    let mentioner = Mentioner::new(module, references, relocations);
    let (mut runs, mut labelled, mut count) = (Vec::<Run>::new(), HashSet::new(), 0);
    for &(section, parts) in &chosen {
        let (range, references) = (extent(parts), &references[section.index]);
        let is_new = |part: &'a Part| {
            part.symbol.as_deref().is_some_and(|it| is_label(it) && labelled.insert(it))
        };
        let has_label = Vec::from_iter(parts.iter().map(is_new));
        let mut functions = HashMap::new();
        for (part, _) in parts
            .iter()
            .zip(&has_label)
            .filter(|it| *it.1 && it.0.target.vendor() == Vendor::Nvidia)
        {
            functions.entry(part.address).or_insert(part.symbol.as_deref().unwrap_or_default());
        }
        let others = [
            within(&references.table_targets, &range, |&it| it),
            &mentioner.local_targets(section, &range),
        ]
        .concat();
        let labels = Labels::new(range.clone(), references, &others, count);
        count = labels.end;
        let (mentions, outside) = Default::default();
        runs.push(Run {
            section,
            references,
            parts,
            has_label,
            labels,
            numbers_apart,
            functions,
            mentions,
            outside,
        });
    }
    for run in &mut runs {
        let label = |address| run.label(address, &mut String::new()).map(String::from);
        (run.mentions, run.outside) =
            mentioner.mentions(run.section, &run.range(), label, &labelled);
    }
    runs
}

/// A function's symbol can take in others, as a cubin's kernel does. Those that touch make one run.
fn with_inner_functions<'a>(
    module: &'a Module,
    functions: &[Function<'a>],
) -> Vec<(&'a Section<'a>, &'a [Part<'a>])> {
    let indices = functions.iter().map(|function| {
        let parts = &module.sections[function.section].parts;
        let end =
            function.end().max(function.address().saturating_add(function.parts[0].symbol_size));
        let first = parts.partition_point(|part| part.address < function.address());
        (function.section, first..parts.partition_point(|part| part.address < end).max(first + 1))
    });
    let mut indices = Vec::from_iter(indices);
    indices.sort_by_key(|(section, parts)| (*section, parts.start));
    indices.dedup_by(|(section, parts), (last_section, last)| {
        let touches = section == last_section && parts.start <= last.end;
        last.end = if touches { last.end.max(parts.end) } else { last.end };
        touches
    });
    indices
        .into_iter()
        .map(|(index, parts)| (&module.sections[index], &module.sections[index].parts[parts]))
        .collect()
}
