//! From sm_100 on, a cubin has its program a second time, in a form that NVIDIA calls Mercury: the
//! sections `.nv.capmerc.*` and `.nv.merc.*`. gpuisa cannot edit that copy, so an edit takes it out.

use crate::model::Module;
use crate::object::elf::Image;

/// Gives a line for the report, if there was a copy.
pub fn remove(module: &Module, image: &mut Image) -> Option<String> {
    let mut count = 0;
    for section in &module.sections {
        let name = section.name.as_deref().unwrap_or_default();
        if name.starts_with(".nv.merc.") || name.starts_with(".nv.capmerc.") {
            image.remove(section.index);
            count += 1;
        }
    }
    (count != 0).then(|| {
        format!(
            "removed the {count} .nv.capmerc and .nv.merc sections, which describe the old code"
        )
    })
}
