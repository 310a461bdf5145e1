//! What each debug section needs.

use object::elf::SHF_COMPRESSED;

use super::plan::Plan;
use super::{frames, lines, lists, live_ranges, units};
use crate::error::{ensure, error};
use crate::model::{Format, Module, Moves, Section, Side};
use crate::object::dwarf::DebugSections;
use crate::object::elf::Image;
use crate::{Error, Result};

/// The starts of the names of those that hold no address, and no offset in a section that may grow.
const UNAFFECTED: [&str; 10] = [
    ".debug_abbrev",
    ".debug_gnu_pub",
    ".debug_line_str",
    ".debug_macinfo",
    ".debug_names",
    ".debug_pub",
    ".debug_str",
    ".nv_debug_info_ptx",
    ".nv_debug_info_reg_type",
    ".nv_debug_ptx_txt",
];

/// Comes after the relocations have followed the code, since it moves those in the sections that it resizes.
pub(crate) fn follow(module: &Module, moves: &Moves, image: &mut Image) -> Result<()> {
    let present =
        || module.sections.iter().filter(|it| DebugSections::has(it) && !it.bytes.is_empty());
    let has_moved = |it: &Section| {
        moves.within(it.index) || moves.distance(it.place(it.address).on(Side::Label)) != 0
    };
    if present().next().is_none() || !module.sections.iter().any(has_moved) {
        return Ok(());
    }
    let sections = DebugSections::new(module)?;
    let mut plan = Plan::new(&sections, moves);
    for section in present() {
        plan_for(section, &mut plan).map_err(|why| refusal(module, section, &why))?;
    }
    plan.carry_out(image).map_err(|(section, why)| refusal(module, &module.sections[section], &why))
}

fn plan_for(section: &Section, plan: &mut Plan) -> Result<()> {
    let (module, name) = (plan.sections.module, section.name.as_deref().unwrap_or_default());
    ensure!(!section.has_flag(SHF_COMPRESSED), Refused, "it is compressed");
    if UNAFFECTED.iter().any(|start| name.starts_with(start)) {
        return Ok(());
    }
    let is_first = module.section_named(name).is_some_and(|first| first.index == section.index);
    ensure!(is_first, Refused, "the file has two sections of that name");
    let cursor = plan.cursor(section.index);
    match name {
        ".debug_line" | ".nv_debug_line_sass" => lines::follow(cursor, plan),
        ".debug_frame" => frames::follow(cursor, frames::Dialect::Debug, plan),
        ".eh_frame" => frames::follow(cursor, frames::Dialect::Unwinding, plan),
        ".eh_frame_hdr" => frames::follow_index(cursor, plan),
        ".debug_info" => units::follow(cursor, plan),
        ".debug_addr" => units::follow_addresses(cursor, plan),
        ".debug_aranges" => units::follow_ranges(cursor, plan),
        ".debug_rnglists" | ".debug_loclists" => lists::follow_headers(cursor, plan),
        // Only the units know where their lists start.
        ".debug_ranges" | ".debug_loc" => Ok(()),
        ".nv_debug_info_reg_sass" => live_ranges::follow(cursor, plan),
        _ => Err(error!(Refused, "gpuisa does not know its layout")),
    }
}

fn refusal(module: &Module, section: &Section, why: &Error) -> Error {
    let name = section.name.as_deref().unwrap_or_default().escape_debug();
    let cure = match module.format {
        Format::Cubin => "build the cubin without -G or -lineinfo".into(),
        _ if section.is_loaded() => {
            format!("run `llvm-objcopy --remove-section={name}` on the file")
        }
        _ => "run `llvm-objcopy --strip-debug` on the file".into(),
    };
    error!(Refused, "{name} cannot follow the edit ({why}): {cure}")
}
