//! Each name of what a kernel starts with is the place that ptxas reads for it.

use std::collections::BTreeSet;

use anyhow::Result;
use gpuisa::sass::Space;
use gpuisa::text::Symbol;
use gpuisa::{Target, Value};
use gpuisa_program::model::{Declaration, Module};
use gpuisa_program::source::start_symbol;

use crate::tally::Tally;

/// Each name, and how PTX gets its value.
const NAMES: [(&str, &str); 8] = [
    (".block_size.x", "mov.u32 x, %ntid.x"),
    (".block_size.y", "mov.u32 x, %ntid.y"),
    (".block_size.z", "mov.u32 x, %ntid.z"),
    (".grid_size.x", "mov.u32 x, %nctaid.x"),
    (".grid_size.y", "mov.u32 x, %nctaid.y"),
    (".grid_size.z", "mov.u32 x, %nctaid.z"),
    (".param.1", "ld.param.u32 x, [second]"),
    (".param.2", "ld.param.u32 x, [third]"),
];

/// A kernel that stores one of them reads just that, and what every such kernel does.
pub fn check(target: Target) -> Result<Tally> {
    let mut ptx = format!(".version 9.5\n.target {target}\n.address_size 64\n");
    for (index, (_, line)) in NAMES.iter().enumerate() {
        ptx += &format!(
            ".entry k{index}(.param .u64 out, .param .u32 second, .param .align 64 .b8 third[4]) {{
                .reg .b64 p; .reg .b32 x; ld.param.u64 p, [out]; {line}; st.global.u32 [p], x; ret; }}\n"
        );
    }
    let cubin = super::compile(target, &ptx)?;
    let module = Module::read(&cubin, Default::default())?;
    let kernel = Declaration::new("k").parameter(8).parameter(4).aligned_parameter(4, 64);
    let place = |name| match start_symbol(target, &kernel, name)? {
        Symbol::Constant(offset) => Some(offset),
        _ => None,
    };
    let mut tally = Tally::new(format!("cubins {target}: start"));
    for (index, &(name, _)) in NAMES.iter().enumerate() {
        let own = format!(".text.k{index}");
        let code = module.code().filter(|it| it.name.as_deref() == Some(&own));
        let mut theirs = BTreeSet::from_iter(code.flat_map(|it| constants(target, it.bytes)));
        // Some architectures load the pointer in halves.
        theirs.retain(|&it| Some(it - 4) != place(".param.0"));
        let ours = [name, ".param.0", ".stack_pointer", ".global_descriptor"].map(place);
        let ours = BTreeSet::from_iter(ours.into_iter().flatten());
        tally.compare(name, Ok(format!("{ours:x?}")), &format!("{theirs:x?}"));
    }
    Ok(tally)
}

/// The places in constant banks that `code` reads.
fn constants(target: Target, code: &[u8]) -> Vec<i64> {
    let instructions = gpuisa::instructions(target, code).filter_map(|(_, it)| it.ok());
    let operands = instructions.flat_map(|it| it.operands().to_vec());
    Vec::from_iter(operands.filter_map(|operand| match operand.value() {
        Value::Constant(it) => Some(i64::from(it.offset())),
        Value::Address(it) if it.space() == Space::Constant => Some(it.offset().into()),
        _ => None,
    }))
}
