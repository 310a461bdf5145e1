//! `--listing L`: new text for whole functions.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::change::Change;
use super::functions::Functions;
use crate::asm::{self, Assembly, Chunk, Setting};
use crate::diagnostic::{self, Diagnostic};
use crate::input::File;
use crate::input::text::Source;
use crate::options::TargetOptions;

pub fn changes<'a>(
    file: &File,
    functions: &Functions<'a>,
    options: &TargetOptions,
) -> Result<Vec<Change<'a>>> {
    let (source, locate) = (Source::new(file), |name: &str| functions.named(name));
    let setting = Setting {
        locate: Some(&locate),
        start: Some(functions.location(0)),
        ..Setting::new(options)
    };
    let Assembly { chunks, mut diagnostics } = asm::assemble(&source, setting)?;
    let mut changes = BTreeMap::new();
    if !diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
        for chunk in chunks.iter().filter(|chunk| !chunk.code.is_empty()) {
            let start = chunk.placed[0].position();
            let place = if chunk.place.is_empty() { start..start } else { chunk.place.clone() };
            let fault = add(chunk, functions, &mut changes).err();
            diagnostics.extend(fault.map(|message| Diagnostic { is_error: true, message, place }));
        }
    }
    diagnostic::report(&source, diagnostics)?;
    ensure!(!changes.is_empty(), "{} holds no code", source.name);
    Ok(changes.into_values().collect())
}

/// A chunk can cover several parts, where the listing has no label for a symbol.
fn add<'a>(
    chunk: &Chunk,
    functions: &Functions<'a>,
    changes: &mut BTreeMap<usize, Change<'a>>,
) -> Result<(), String> {
    let first = chunk.function.ok_or("the file has no function or section of this name")?;
    let head = functions.all[first].part;
    // Text that names no function is the code of a file that has none.
    if chunk.place.is_empty() && functions.has_label(first) && functions.all.len() > 1 {
        return Err(
            "this code is in no function of the file: put the function's label before it".into()
        );
    }
    let labelled = functions
        .from(first)
        .find(|(index, it)| it.part.address > head.address && functions.has_label(*index));
    let section = functions.all[first].section;
    let room = labelled.map_or(section.address + section.size as u64, |(_, it)| it.part.address)
        - head.address;
    let size = chunk.code.len() as u64;
    let fits_symbol =
        size == head.symbol_size && size <= section.size as u64 - (head.address - section.address);
    if size != room && !fits_symbol {
        let advice =
            if size < room { "fill it with no-ops" } else { "take out an instruction or a no-op" };
        return Err(format!(
            "this function does not fit its place: it has {size} bytes, and had {room}; {advice}"
        ));
    }

    let mut lines =
        chunk.placed.iter().map(|it| (chunk.address + it.offset() as u64, it.origin())).peekable();
    for (index, function) in
        functions.from(first).take_while(|(_, it)| it.part.address < chunk.end())
    {
        let mut change = Change::new(function);
        let code = &chunk.code[(function.part.address - head.address) as usize..];
        let length = code.len().min(change.code.len());
        change.code[..length].copy_from_slice(&code[..length]);
        while let Some((address, origin)) =
            lines.next_if(|(address, _)| *address < function.part.end())
        {
            change.origins.extend(origin.map(|origin| (address, origin)));
        }
        if length > 0 && changes.insert(index, change).is_some() {
            return Err("the listing has this code twice".into());
        }
    }
    Ok(())
}
