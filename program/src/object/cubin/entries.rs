//! Which of a cubin's functions are kernels.

use std::collections::HashMap;

use crate::model::{Entry, Module};

/// The flag in `st_other` that cuobjdump shows as `STO_CUDA_ENTRY`.
pub const ENTRY: u8 = 0x10;

/// By the index of each kernel's symbol.
pub fn entries(module: &Module) -> HashMap<usize, Entry> {
    let kernels =
        module.symbols.iter().enumerate().filter(|(_, it)| it.entry.st_other & ENTRY != 0);
    kernels.map(|(index, _)| (index, Entry::default())).collect()
}
