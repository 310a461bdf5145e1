//! From sm_100 on, a cubin has its program a second time, in a form that NVIDIA calls Mercury: the
//! sections `.nv.capmerc.*` and `.nv.merc.*`. nvlink makes the SASS again from those, which undoes an
//! edit. gpuisa cannot edit that copy, so it takes it out.

use object::LittleEndian;

use crate::Result;
use crate::model::Module;
use crate::object::cubin::without_mercury;
use crate::object::elf::{self, Image};

/// Gives a line for the report, if there was a copy.
pub fn remove(module: &Module, image: &mut Image) -> Result<Option<String>> {
    let mut count = 0;
    for section in &module.sections {
        let name = section.name.as_deref().unwrap_or_default();
        if name.starts_with(".nv.merc.") || name.starts_with(".nv.capmerc.") {
            image.remove(section.index);
            count += 1;
        }
    }
    if count == 0 {
        return Ok(None);
    }
    let flags = elf::header(module.bytes)?.e_flags.get(LittleEndian);
    image.flags = Some(without_mercury(flags));
    Ok(Some(format!(
        "removed the {count} .nv.capmerc and .nv.merc sections, which had the old code: the cubin now runs only on {}",
        module.target
    )))
}
