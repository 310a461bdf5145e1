//! The resources and arguments of a code object's kernels.

use std::collections::HashMap;

use gpuisa::amd::kernel::{Descriptor, field};
use gpuisa_tables::amd::ACCUM_BLOCK;

use super::entries::launches;
use super::launch::{Launch, stated_count};
use super::metadata::Metadata;
use crate::Result;
use crate::model::{Function, Kernel, Module};

pub fn kernels(module: &Module) -> Result<Vec<Kernel>> {
    let launches = launches(module, &Metadata::read(&module.sections)?)?;
    Ok(with_functions(module, launches)
        .into_iter()
        .map(|(function, it)| kernel(function, it))
        .collect())
}

/// Each launch with the code that it starts, in the order of the code.
pub fn with_functions<'m>(
    module: &'m Module,
    mut launches: Vec<Launch>,
) -> Vec<(Function<'m>, Launch)> {
    // Of several kernels at one place, the last has the code.
    let functions = module.functions().filter(Function::is_kernel);
    let functions = HashMap::<_, _>::from_iter(functions.map(|it| (it.start(), it)));
    launches.sort_by_key(|launch| module.symbols[launch.symbol].place);
    let with_function = |launch: Launch| {
        let symbol = &module.symbols[launch.symbol];
        let function = *functions.get(&symbol.place?)?;
        Some((Function { name: Some(&symbol.name), ..function }, launch))
    };
    launches.into_iter().filter_map(with_function).collect()
}

/// Where the AGPRs start, if they share the file of the VGPRs.
pub fn first_agpr(descriptor: &Descriptor) -> Option<u32> {
    descriptor.get(field::ACCUM_OFFSET_BLOCKS).map(|blocks| (blocks + 1) * ACCUM_BLOCK)
}

/// How many VGPRs and AGPRs it has, as exactly as the file says.
pub fn vector_counts(launch: &Launch) -> (u32, u32) {
    let both = stated_count(&launch.vgprs).unwrap_or(launch.descriptor.vgprs());
    let vgprs =
        launch.descriptor_place.and(first_agpr(&launch.descriptor)).map_or(both, |it| it.min(both));
    (vgprs, stated_count(&launch.agprs).unwrap_or(both - vgprs))
}

fn kernel(function: Function, launch: Launch) -> Kernel {
    let (registers, accumulation_registers) = vector_counts(&launch);
    Kernel {
        registers,
        accumulation_registers,
        scalar_registers: stated_count(&launch.sgprs).or(launch.descriptor.sgprs()),
        shared_memory: launch.shared_memory,
        scratch: launch.scratch,
        arguments_size: launch.arguments_size,
        arguments: launch.arguments,
        ..Kernel::new(function)
    }
}
