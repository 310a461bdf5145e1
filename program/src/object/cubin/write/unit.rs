//! Finds the kernels of a unit, and refuses all else that it has.

use std::collections::HashSet;

use object::elf::SHN_LORESERVE;

use super::file;
use super::kernel::Kernel;
use super::parts::Plan;
use crate::Result;
use crate::error::{ensure, error};
use crate::model::unit::{Home, Unit};
use crate::object::cubin::facts;

/// Each takes up to four sections, which need numbers of 16 bits.
const MOST_KERNELS: usize = SHN_LORESERVE as usize / 4 - 4;

/// The cubin of the declared kernels.
pub fn write(unit: &Unit) -> Result<Vec<u8>> {
    let (facts, count) = (facts(unit.target)?, unit.declared.len());
    ensure!(count != 0, Refused, "a cubin needs a kernel: declare one, as `.kernel NAME` does");
    ensure!(count <= MOST_KERNELS, TooLarge, "a cubin has at most {MOST_KERNELS} kernels");
    let mut symbols = vec![Vec::new(); unit.sections.len()];
    for symbol in &unit.symbols {
        let name = symbol.name.escape_debug();
        match symbol.home {
            Home::Section(index) => symbols[index].push(symbol),
            Home::Common | Home::SharedMemory => {
                return Err(error!(Refused, "`{name}` is a variable, which needs a linker"));
            }
            _ => {}
        }
        ensure!(!symbol.name.contains('\0'), Refused, "the name `{name}` has a zero byte");
    }

    let (mut kernels, mut owned) = (Vec::new(), HashSet::new());
    for declared in &unit.declared {
        let symbol = &unit.symbols[declared.symbol];
        let name = symbol.name.escape_debug();
        let (Home::Section(index), 0) = (symbol.home, symbol.value) else {
            return Err(error!(Refused, "the kernel `{name}` does not start a section"));
        };
        ensure!(owned.insert(index), Refused, "the kernel `{name}` shares its code with another");
        let (own, all) = (declared.target, unit.target);
        ensure!(own == all, Refused, "the kernel `{name}` is for {own}, and the cubin for {all}");
        let section = &unit.sections[index];
        if let Some(relocation) = section.relocations.first() {
            let (offset, needed) = (relocation.offset, &unit.symbols[relocation.symbol].name);
            let needed = needed.escape_debug();
            return Err(error!(Refused, "{name}+{offset:#x} needs a linker for `{needed}`"));
        }
        kernels.push(Kernel::new(declared, section, &symbols[index], facts)?);
    }
    for (index, section) in unit.sections.iter().enumerate() {
        let is_empty = section.bytes.is_empty() && section.reserved == 0;
        ensure!(
            is_empty || owned.contains(&index),
            Refused,
            "the section `{}` has {}, and gpuisa writes only kernels into a cubin",
            section.name.escape_debug(),
            if section.is_code() { "code outside any kernel" } else { "data" }
        );
    }
    file::write(&Plan::new(unit.target, facts, &kernels))
}
