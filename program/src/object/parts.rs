//! Cuts code into parts at its symbols, and tells functions from the labels within them.

use std::collections::HashMap;

use gpuisa::Target;

use super::options::Options;
use crate::Result;
use crate::model::{Entry, Module, Part, Section, Symbol, SymbolKind};

/// Gives each code section its parts. `entries` has the kernels, by their symbols' indices.
pub fn cut(module: &mut Module, entries: &HashMap<usize, Entry>, options: Options) -> Result<()> {
    // Functions run in the waves of the kernels that call them.
    let mut targets = entries.values().filter_map(|entry| entry.target);
    let common = targets.next().filter(|&first| targets.all(|other| other == first));
    let elsewhere = options.in_wave_size(common.unwrap_or(module.target))?;

    let mut marks = vec![Vec::new(); module.sections.len()];
    for (index, symbol) in module.symbols.iter().enumerate() {
        if let Some(place) = symbol.place.filter(|_| symbol.kind != SymbolKind::Section) {
            marks[place.section].push((place.address, symbol, entries.get(&index)));
        }
    }
    for (section, mut marks) in module.sections.iter_mut().zip(marks) {
        if section.is_code() {
            marks.retain(|(address, ..)| (section.address..=section.end()).contains(address));
            // Of several names for one place, a kernel's and then a function's comes first.
            marks.sort_by_key(|&(at, symbol, entry)| (at, entry.is_none(), is_label(symbol)));
            section.parts = parts(section, &marks, elsewhere);
        }
    }
    Ok(())
}

/// Hand-written code often gives a function neither a type nor a size, but then exports it.
fn is_label(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Other && symbol.size == 0 && symbol.is_local
}

fn parts<'a>(
    section: &Section<'a>,
    marks: &[(u64, &Symbol<'a>, Option<&Entry>)],
    elsewhere: Target,
) -> Vec<Part<'a>> {
    let mut parts = vec![Part::new(elsewhere, section.address, section.bytes)];
    // The function so far: where it starts, and where its symbol says that it ends.
    let (mut function, mut target) = (None::<(u64, Option<u64>)>, elsewhere);
    for (index, &(address, symbol, entry)) in marks.iter().enumerate() {
        let is_within = function.is_some_and(|(start, end)| match end {
            _ if start == address => true,
            Some(end) => address < end && symbol.size == 0 && symbol.kind != SymbolKind::Function,
            None => is_label(symbol),
        });
        let starts_function = entry.is_some() || !is_within;
        if starts_function {
            let is_inner = function.and_then(|(_, end)| end).is_some_and(|end| address < end);
            let outer = if is_inner { target } else { elsewhere };
            target = entry.and_then(|it| it.target).unwrap_or(outer);
            function =
                Some((address, (symbol.size != 0).then(|| address.saturating_add(symbol.size))));
        }
        let part = split(&mut parts, address, target);
        (part.symbol, part.symbol_size) = (Some(symbol.name.clone()), symbol.size);
        (part.starts_function, part.starts_kernel) = (starts_function, entry.is_some());

        let data = match entry {
            Some(entry) => entry.header_length,
            None if symbol.kind == SymbolKind::Data => symbol.size,
            None => 0,
        };
        let data_end = address.saturating_add(data);
        let next = marks.get(index + 1).map_or(section.end(), |&(next, ..)| next);
        if data != 0 {
            part.is_data = true;
            if data_end < next {
                split(&mut parts, data_end, target);
            }
        }
    }
    parts.retain(|part| part.symbol.is_some() || !part.code.is_empty());
    let mut function = 0;
    for (index, part) in parts.iter_mut().enumerate() {
        function = if part.starts_function { index } else { function };
        part.function = function;
    }
    parts
}

/// Starts a part at `address`, which is in the last one.
fn split<'p, 'a>(parts: &'p mut Vec<Part<'a>>, address: u64, target: Target) -> &'p mut Part<'a> {
    let last = parts.last_mut().expect("a section starts with a part");
    let code;
    (last.code, code) = last.code.split_at((address - last.address) as usize);
    parts.push_mut(Part::new(target, address, code))
}
