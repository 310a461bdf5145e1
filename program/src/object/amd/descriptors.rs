//! The kernels of code objects from version 3 on, each of which has a descriptor.

use std::collections::HashMap;

use gpuisa::amd::kernel::Descriptor;

use super::launch::{Launch, Number, RSRC1};
use crate::Result;
use crate::error::error;
use crate::model::{Format, Module, Place, SymbolKind};

/// Where a descriptor has the distance from its start to the kernel's code.
pub const ENTRY_OFFSET: i64 = 16;

/// Each descriptor, with its kernel's name and its own place.
pub fn descriptors<'m>(module: &'m Module) -> Result<Vec<(&'m str, Place, Descriptor)>> {
    let mut all = Vec::new();
    for symbol in &module.symbols {
        if let Some((kernel, place)) = symbol.name.strip_suffix(".kd").zip(symbol.place) {
            let bytes = module.bytes_at(place, Descriptor::LENGTH);
            let descriptor = bytes.and_then(|it| Descriptor::from_bytes(module.target, it).ok());
            let fault = || error!(Damaged, "{}.kd is cut short", kernel.escape_debug());
            all.push((kernel, place, descriptor.ok_or_else(fault)?));
        }
    }
    Ok(all)
}

/// With the name by which the metadata knows each. `named` has the symbols of the code.
pub fn launches<'m>(
    module: &'m Module,
    named: &HashMap<&str, usize>,
) -> Result<Vec<(&'m str, Launch)>> {
    // A loader goes by the descriptor's offset, whatever the code there is called.
    let starts = named.values().map(|&index| (&module.symbols[index], index));
    let starts =
        starts.filter(|(it, _)| module.format == Format::Linked && it.kind == SymbolKind::Function);
    let mut placed = HashMap::new();
    for (symbol, index) in starts {
        let first = placed.entry(symbol.place.map(|it| it.address)).or_insert(index);
        *first = index.min(*first);
    }
    let mut all = Vec::new();
    for (name, place, descriptor) in descriptors(module)? {
        let entry = Some(place.plus(descriptor.entry_offset()).address);
        if let Some(&symbol) = named.get(name).or_else(|| placed.get(&entry)) {
            let rsrc1 = vec![Number::at(place, &descriptor.to_bytes(), RSRC1)?];
            let launch = Launch::new(symbol, descriptor);
            all.push((name, Launch { rsrc1, descriptor_place: Some(place), ..launch }));
        }
    }
    Ok(all)
}
