//! Lists of address ranges, and of a variable's locations.

use std::collections::HashSet;

use gimli::{DebugAddrIndex, DwLle, Reader as _, UnitRef, constants as dw};

use super::plan::{Cursor, Plan};
use crate::Result;
use crate::error::error;
use crate::model::{Format, Side};
use crate::object::dwarf::Reader;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ranges,
    /// Each range has an expression behind it.
    Locations,
}

/// `seen` has the entries that are done, since lists may share them.
pub fn follow(
    mut list: Cursor,
    kind: Kind,
    unit: UnitRef<Reader>,
    plan: &mut Plan,
    seen: &mut HashSet<(usize, usize)>,
) -> Result<()> {
    let mut base = unit.low_pc;
    let entry = if unit.encoding().version < 5 { follow_pair } else { follow_entry };
    while seen.insert((list.section, list.offset()))
        && entry(&mut list, kind, unit, &mut base, plan)?
    {}
    Ok(())
}

/// Before DWARF 5. Gives whether the list goes on.
fn follow_pair(
    list: &mut Cursor,
    kind: Kind,
    unit: UnitRef<Reader>,
    base: &mut u64,
    plan: &mut Plan,
) -> Result<bool> {
    let size = unit.encoding().address_size;
    let (start, end) = (list.fixed(size)?, list.fixed(size)?);
    if start.value == 0 && end.value == 0 {
        return Ok(false);
    }
    if start.value.count_ones() == 8 * u32::from(size) {
        *base = end.value;
        return plan.address(end).map(|_| true);
    }
    match plan.sections.place(*base) {
        Some(base) if plan.sections.target(plan.site(start)).is_none() => {
            // A range that is now empty must not look like the end of the list.
            let new_end = plan.distance(base, end.value, Side::End);
            let new_start = plan.distance(base, start.value, Side::Label).min(new_end);
            plan.set(start, new_start + u64::from(new_end == 0))?;
            plan.set(end, new_end.max(1))?;
        }
        None if *base == 0 && plan.sections.module.format == Format::Linked => {
            let start = plan.address(start)?;
            plan.end_address(end, start)?;
        }
        _ => {}
    }
    if kind == Kind::Locations {
        let length = list.rest.read_u16()?;
        list.skip(length.into())?;
    }
    Ok(true)
}

/// From DWARF 5 on. Gives whether the list goes on.
fn follow_entry(
    list: &mut Cursor,
    kind: Kind,
    unit: UnitRef<Reader>,
    base: &mut u64,
    plan: &mut Plan,
) -> Result<bool> {
    let size = unit.encoding().address_size;
    let indexed = |list: &mut Cursor| -> Result<u64> {
        Ok(unit.address(DebugAddrIndex(list.leb128()?.value as usize))?)
    };
    // Ranges have the same kinds of entry, but for the default.
    let code = list.rest.read_u8()?;
    let skips_default = kind == Kind::Ranges && code >= dw::DW_LLE_default_location.0;
    match DwLle(code.saturating_add(skips_default.into())) {
        dw::DW_LLE_end_of_list => return Ok(false),
        dw::DW_LLE_base_addressx => {
            *base = indexed(list)?;
            return Ok(true);
        }
        dw::DW_LLE_base_address => {
            let address = list.fixed(size)?;
            *base = address.value;
            return plan.address(address).map(|_| true);
        }
        dw::DW_LLE_startx_endx => _ = (indexed(list)?, indexed(list)?),
        dw::DW_LLE_startx_length => {
            let start = plan.sections.place(indexed(list)?);
            plan.offset(list.leb128()?, start, Side::End)?;
        }
        dw::DW_LLE_offset_pair => {
            let base = plan.sections.place(*base);
            plan.offset(list.leb128()?, base, Side::Label)?;
            plan.offset(list.leb128()?, base, Side::End)?;
        }
        dw::DW_LLE_default_location => {}
        dw::DW_LLE_start_end => {
            let start = plan.address(list.fixed(size)?)?;
            plan.end_address(list.fixed(size)?, start)?;
        }
        dw::DW_LLE_start_length => {
            let start = plan.address(list.fixed(size)?)?;
            plan.offset(list.leb128()?, start, Side::End)?;
        }
        _ => return Err(error!(Refused, "a list has an entry of the unknown kind {code}")),
    }
    if kind == Kind::Locations {
        let length = list.leb128()?.value;
        list.skip(length)?;
    }
    Ok(true)
}

/// The lengths and the tables of offsets in `.debug_rnglists` or `.debug_loclists`.
pub fn follow_headers<'a>(mut section: Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    while !section.is_empty() {
        let (mut unit, word) = plan.unit(&mut section)?;
        let (_version_and_sizes, count) = (unit.rest.read_u32()?, unit.rest.read_u32()?);
        let start = unit.offset();
        for _ in 0..count {
            plan.measure(unit.fixed(word)?, unit.section, start);
        }
    }
    Ok(())
}
