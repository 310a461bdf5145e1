//! The kernels of version 2 and of Mesa, each of which starts with an `amd_kernel_code_t`.

use gpuisa::WaveSize;

use super::launch::{Launch, Number};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{Module, Place, SymbolKind};
use crate::object::field::{Field, field};

pub const LENGTH: usize = 256;
pub const ENTRY_OFFSET: Field = field(16, 8);
const RSRC1: Field = field(48, 4);
const PROPERTIES: Field = field(56, 4);
const SCRATCH: Field = field(60, 4);
const SHARED_MEMORY: Field = field(64, 4);
const ARGUMENTS_SIZE: Field = field(72, 8);
const SGPR_COUNT: Field = field(84, 2);
const VGPR_COUNT: Field = field(86, 2);
const LOG_WAVE_SIZE: Field = field(103, 1);

/// Among the properties.
const DYNAMIC_STACK: u64 = 1 << 20;

/// With the name by which the metadata knows each.
pub fn launches<'m>(module: &'m Module) -> Result<Vec<(&'m str, Launch)>> {
    let mut all = Vec::new();
    for (index, symbol) in module.symbols.iter().enumerate() {
        if let Some(place) = symbol.place.filter(|_| symbol.kind == SymbolKind::KernelWithHeader) {
            let launch = launch(module, index, place);
            all.push((
                &*symbol.name,
                launch.map_err(|why| why.within(symbol.name.escape_debug()))?,
            ));
        }
    }
    Ok(all)
}

fn launch(module: &Module, symbol: usize, place: Place) -> Result<Launch> {
    let header = module.bytes_at(place, LENGTH);
    let header = header.ok_or_else(|| error!(Damaged, "its amd_kernel_code_t is cut short"))?;
    let header_length = ENTRY_OFFSET.get(header)?;
    let room = module.sections[place.section].end() - place.address;
    let is_within = (LENGTH as u64..=room).contains(&header_length);
    ensure!(is_within, Damaged, "its code would start {header_length:#x} bytes from its header");

    let wave_size =
        if LOG_WAVE_SIZE.get(header)? == 5 { WaveSize::Wave32 } else { WaveSize::Wave64 };
    let number = |field| Number::at(place, header, field);
    Ok(Launch {
        header_length,
        vgprs: vec![number(VGPR_COUNT)?],
        sgprs: vec![number(SGPR_COUNT)?],
        shared_memory: SHARED_MEMORY.get(header)?,
        scratch: SCRATCH.get(header)?,
        has_dynamic_stack: PROPERTIES.get(header)? & DYNAMIC_STACK != 0,
        arguments_size: ARGUMENTS_SIZE.get(header)?,
        ..Launch::without_descriptor(module.target, symbol, Some(wave_size), Some(number(RSRC1)?))?
    })
}
