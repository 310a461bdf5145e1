//! The shaders of PAL and Mesa, which are started through the registers of a hardware stage.

use std::collections::HashMap;

use gpuisa::WaveSize;

use super::launch::{Launch, Number};
use super::metadata::{Metadata, Node};
use crate::Result;
use crate::model::{Module, SymbolKind};
use crate::object::field::{Field, field};

/// Each stage's name in PAL, the number of its RSRC1, and the register and bit that give it 32 lanes.
const STAGES: [(&str, u64, (u64, u32)); 7] = [
    ("cs", 0x2e12, (0x2e00, 15)),
    ("ps", 0x2c0a, (0xa1b6, 15)),
    ("vs", 0x2c4a, (0xa2d5, 23)),
    ("gs", 0x2c8a, (0xa2d5, 22)),
    ("es", 0x2cca, (0xa2d5, 22)),
    ("hs", 0x2d0a, (0xa2d5, 21)),
    ("ls", 0x2d4a, (0xa2d5, 21)),
];
const COMPUTE_RSRC1: u64 = STAGES[0].1;

/// Mesa's section has rows of a register's address and its value. Each function's start with its RSRC1.
const MESA_SECTION: &str = ".AMDGPU.config";
const ADDRESS: Field = field(0, 4);
const VALUE: Field = field(4, 4);
const REGISTER_SIZE: u64 = 4;

/// `named` has the symbols of the code.
pub fn pal(
    module: &Module,
    metadata: &Metadata,
    named: &HashMap<&str, usize>,
) -> Result<Vec<Launch>> {
    let mut all = Vec::new();
    for pipeline in metadata.get("amdpal.pipelines").flat_map(Node::items) {
        let (stages, registers) = (pipeline.get(".hardware_stages"), pipeline.get(".registers"));
        for (name, rsrc1, (switches, wave32_bit)) in STAGES {
            let Some(stage) = stages.as_ref().and_then(|it| it.get(format!(".{name}"))) else {
                continue;
            };
            let default = format!("_amdgpu_{name}_main");
            let names =
                [stage.text(".entry_point_symbol"), stage.text(".entry_point"), Some(&default)];
            let Some(&symbol) = names.into_iter().find_map(|name| named.get(name?)) else {
                continue;
            };

            let rsrc1 = registers.as_ref().and_then(|it| it.stated(rsrc1));
            // From version 3 on there are no registers, and LLVM does not always state the size.
            let switches = registers.as_ref().map(|it| it.number(switches).unwrap_or(0));
            let by_register =
                switches.filter(|_| rsrc1.is_some()).map(|it| it >> wave32_bit & 1 == 1);
            let is_wave32 =
                stage.number(".wavefront_size").map(|lanes| lanes == 32).or(by_register);
            let wave_size =
                is_wave32.map(|is| if is { WaveSize::Wave32 } else { WaveSize::Wave64 });
            let count = |key| Vec::from_iter(stage.stated(key).map(Number::InMetadata));
            let sides = stage.get(".threadgroup_dimensions").map(Node::items);
            all.push(Launch {
                vgprs: count(".vgpr_count"),
                agprs: count(".agpr_count"),
                sgprs: count(".sgpr_count"),
                shared_memory: stage.number(".lds_size").unwrap_or(0),
                scratch: stage.number(".scratch_memory_size").unwrap_or(0),
                workgroup_size: sides.map(|it| {
                    it.filter_map(|side| side.value.as_u64()).fold(1, u64::saturating_mul)
                }),
                ..Launch::without_descriptor(
                    module.target,
                    symbol,
                    wave_size,
                    rsrc1.map(Number::InMetadata),
                )?
            });
        }
    }
    Ok(all)
}

/// Adds the shaders to `kernels`, and to those that have a header their second RSRC1.
pub fn mesa(module: &Module, kernels: &mut Vec<Launch>) -> Result<()> {
    let Some(section) = module.section_named(MESA_SECTION) else { return Ok(()) };
    let mut registers = Vec::new();
    for (index, row) in section.bytes.chunks_exact(VALUE.end()).enumerate() {
        let address = ADDRESS.get(row)?;
        if STAGES.iter().any(|(_, rsrc1, _)| rsrc1 * REGISTER_SIZE == address) {
            let place = section.place(section.address + (index * row.len()) as u64);
            registers.push((address / REGISTER_SIZE, Number::at(place, row, VALUE)?));
        }
    }
    let kinds = [SymbolKind::Function, SymbolKind::KernelWithHeader];
    let symbols = module.symbols.iter().enumerate().filter(|(_, it)| kinds.contains(&it.kind));
    let mut functions = Vec::from_iter(symbols.filter_map(|(index, it)| Some((it.place?, index))));
    functions.sort();
    // Only their order tells which rows are whose.
    if functions.len() != registers.len() {
        return Ok(());
    }
    let known =
        HashMap::<_, _>::from_iter(kernels.iter().enumerate().map(|(at, it)| (it.symbol, at)));
    for ((_, symbol), (register, rsrc1)) in functions.into_iter().zip(registers) {
        let is_called = register == COMPUTE_RSRC1 && rsrc1.value() == 0;
        match known.get(&symbol) {
            Some(&at) => kernels[at].rsrc1.push(rsrc1),
            None if is_called => {}
            None => {
                kernels.push(Launch::without_descriptor(module.target, symbol, None, Some(rsrc1))?)
            }
        }
    }
    Ok(())
}
