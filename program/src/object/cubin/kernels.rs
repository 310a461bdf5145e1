//! What a cubin says that each of its kernels needs.

use std::collections::HashMap;

use object::LittleEndian as LE;

use super::records::attribute::*;
use super::records::{Companions, REGISTERS_SHIFT, Record, SIZE_SHIFT, UNKNOWN_SIZE, owner};
use crate::Result;
use crate::model::{Argument, Kernel, Module};

pub fn kernels(module: &Module) -> Result<Vec<Kernel>> {
    let companions = Companions::of_all(module);
    let mut stated = HashMap::new();
    for record in companions.first().copied().unwrap_or_default().records(module)?.0 {
        if let [symbol, value] = record.words[..]
            && value != UNKNOWN_SIZE
        {
            stated.insert((record.attribute, symbol), value);
        }
    }
    let mut all = Vec::new();
    for section in module.code() {
        let Some(function) = section.functions().find(|it| it.is_kernel()) else { continue };
        let (own, mut kernel) = (companions[section.index], Kernel::new(function));
        let records = own.records(module)?;
        let stated = |attribute| stated.get(&(attribute, owner(section))).copied();
        kernel.registers =
            stated(REGCOUNT).unwrap_or(section.header.sh_info.get(LE) >> REGISTERS_SHIFT);
        // Before linking, or with recursion, only the kernel's own frame is known.
        kernel.scratch = stated(MIN_STACK_SIZE).or(stated(FRAME_SIZE)).unwrap_or(0).into();
        kernel.shared_memory =
            own.shared_memory.map_or(0, |it| module.sections[it].header.sh_size.get(LE));
        kernel.arguments_size = records.get(CBANK_PARAM_SIZE).map_or(0, |it| it.value.into());
        kernel.arguments = records.0.iter().filter_map(argument).collect();
        kernel.arguments.sort_by_key(|argument| argument.offset);
        all.push(kernel);
    }
    Ok(all)
}

fn argument(record: &Record) -> Option<Argument> {
    let (ordinal_and_offset, size) = match (record.attribute, &record.words[..]) {
        (KPARAM_INFO, &[_, place, last]) => (place, last >> SIZE_SHIFT),
        (KPARAM_INFO_V2, &[_, place, last]) => (place, last & 0xffff),
        _ => return None,
    };
    let (offset, size) = ((ordinal_and_offset >> 16).into(), size.into());
    Some(Argument { offset, size, ..Argument::default() })
}
