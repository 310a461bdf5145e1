//! Finds a code object's kernels, be it for HSA, PAL or Mesa.

use std::collections::HashMap;

use super::chip::OS_PAL;
use super::launch::Launch;
use super::metadata::Metadata;
use super::{descriptors, hsa, kernel_code, shaders};
use crate::Result;
use crate::error::ensure;
use crate::model::{Entry, Module};
use crate::object::elf;

/// The code is read once for each.
const MOST_AT_ONE_PLACE: usize = 64;

/// By the index of each kernel's symbol.
pub fn entries(module: &Module) -> Result<HashMap<usize, Entry>> {
    // Only PAL has no other word on its kernels, and HSA's metadata can be large.
    let metadata = match elf::header(module.bytes)?.e_ident.os_abi {
        OS_PAL => Metadata::read(&module.sections)?,
        _ => Metadata::default(),
    };
    let entry =
        |it: &Launch| (it.symbol, Entry { target: it.target(), header_length: it.header_length });
    Ok(launches(module, &metadata)?.iter().map(entry).collect())
}

/// All that the file says of each kernel.
pub fn launches(module: &Module, metadata: &Metadata) -> Result<Vec<Launch>> {
    let symbols = module.symbols.iter().enumerate();
    let of_code =
        symbols.filter(|(_, it)| it.place.is_some_and(|at| module.sections[at.section].is_code()));
    let named = HashMap::from_iter(of_code.map(|(index, it)| (&*it.name, index)));

    let mut of_hsa = descriptors::launches(module, &named)?;
    of_hsa.extend(kernel_code::launches(module)?);
    let mut all = hsa::describe(of_hsa, metadata);
    all.extend(shaders::pal(module, metadata, &named)?);
    shaders::mesa(module, &mut all)?;

    let mut places = Vec::from_iter(all.iter().map(|launch| module.symbols[launch.symbol].place));
    places.sort();
    let is_within = places.chunk_by(PartialEq::eq).all(|same| same.len() <= MOST_AT_ONE_PLACE);
    ensure!(is_within, TooLarge, "more than {MOST_AT_ONE_PLACE} of its kernels share their code");
    Ok(all)
}
