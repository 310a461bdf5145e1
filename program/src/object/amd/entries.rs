//! Where a code object's kernels start, and their wave sizes.

use std::collections::HashMap;

use gpuisa::amd::kernel::Descriptor;

use crate::Result;
use crate::error::error;
use crate::model::{Entry, Module};

/// By the index of each kernel's symbol.
pub fn entries(module: &Module) -> Result<HashMap<usize, Entry>> {
    let mut targets = HashMap::new();
    for symbol in &module.symbols {
        if let Some((kernel, place)) = symbol.name.strip_suffix(".kd").zip(symbol.place) {
            let bytes = module.bytes_at(place, Descriptor::LENGTH);
            let descriptor = bytes.and_then(|it| Descriptor::from_bytes(module.target, it).ok());
            let fault = || error!(Damaged, "{}.kd is cut short", kernel.escape_debug());
            targets.insert(kernel, descriptor.ok_or_else(fault)?.target());
        }
    }
    let entry = |name: &str| Some(Entry { target: Some(*targets.get(name)?), header_length: 0 });
    let symbols = module.symbols.iter().enumerate();
    Ok(symbols.filter_map(|(index, symbol)| Some((index, entry(&symbol.name)?))).collect())
}
