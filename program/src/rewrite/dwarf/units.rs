//! The addresses in `.debug_info`, and in the tables beside it.

use std::collections::HashSet;

use gimli::{AttributeValue as Value, Dwarf, Reader as _, SectionId, Unit, constants as dw};

use super::lists::{self, Kind};
use super::plan::{Cursor, Plan};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Side;
use crate::object::dwarf::Reader;

pub fn follow<'a>(info: Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    let mut dwarf = plan.sections.dwarf()?;
    dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
    let (mut headers, mut seen) = (dwarf.units(), HashSet::new());
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        ensure!(unit.dwo_id.is_none(), Refused, "a part of it is in another file");
        follow_unit(info, &dwarf, &unit, plan, &mut seen)?;
    }
    Ok(())
}

fn follow_unit<'a>(
    info: Cursor<'a>,
    dwarf: &Dwarf<Reader<'a>>,
    unit: &Unit<Reader<'a>>,
    plan: &mut Plan<'a>,
    seen: &mut HashSet<(usize, usize)>,
) -> Result<()> {
    let (start, mut entries) = (unit.header.offset().0, unit.entries_raw(None)?);
    let module = plan.sections.module;
    let section = |id: SectionId| {
        let missing = || error!(Damaged, "it refers to {}, which is missing", id.name());
        module.section_named(id.name()).map(|it| it.index).ok_or_else(missing)
    };
    let (ranges, locations) = match unit.encoding().version {
        ..5 => (SectionId::DebugRanges, SectionId::DebugLoc),
        _ => (SectionId::DebugRngLists, SectionId::DebugLocLists),
    };
    while !entries.is_empty() {
        let Some(abbreviation) = entries.read_abbreviation()? else { continue };
        let mut low = None;
        for &specification in abbreviation.attributes() {
            let mut bytes = info.at(start + entries.next_offset().0)?;
            let attribute = entries.read_attribute(specification)?;
            let size = start + entries.next_offset().0 - bytes.offset();
            let mut number = || {
                let is_fixed =
                    !matches!(attribute.form(), dw::DW_FORM_udata | dw::DW_FORM_indirect);
                ensure!(is_fixed, Refused, "its {} has no fixed size", attribute.name());
                bytes.fixed(size)
            };
            let value = attribute.value();
            match (attribute.name(), value) {
                (dw::DW_AT_high_pc, Value::Addr(_)) => plan.end_address(number()?, low)?,
                (dw::DW_AT_high_pc, Value::Udata(_)) => plan.offset(number()?, low, Side::End)?,
                (_, Value::Addr(_)) => _ = plan.address(number()?)?,
                (_, Value::DebugLineRef(_)) => {
                    plan.measure(number()?, section(SectionId::DebugLine)?, 0)
                }
                (_, Value::RangeListsRef(_) | Value::DebugRngListsBase(_)) => {
                    plan.measure(number()?, section(ranges)?, 0)
                }
                (_, Value::LocationListsRef(_) | Value::DebugLocListsBase(_)) => {
                    plan.measure(number()?, section(locations)?, 0)
                }
                // A variable's address moves with the data behind the code.
                (_, Value::Exprloc(gimli::Expression(mut rest)))
                    if rest.first() == Some(&dw::DW_OP_addr.0) =>
                {
                    rest.skip(1)?;
                    bytes.rest = rest;
                    plan.address(bytes.fixed(unit.encoding().address_size)?)?;
                }
                _ => {}
            }
            if attribute.name() == dw::DW_AT_low_pc {
                low = dwarf.attr_address(unit, value)?.and_then(|it| plan.sections.place(it));
            }
            let list = match dwarf.attr_ranges_offset(unit, value)? {
                Some(offset) => Some((ranges, offset.0, Kind::Ranges)),
                None => dwarf
                    .attr_locations_offset(unit, value)?
                    .map(|it| (locations, it.0, Kind::Locations)),
            };
            if let Some((id, offset, kind)) = list {
                let list = plan.cursor(section(id)?).at(offset)?;
                lists::follow(list, kind, unit.unit_ref(dwarf), plan, seen)?;
            }
        }
    }
    Ok(())
}

/// `.debug_addr`
pub fn follow_addresses<'a>(mut section: Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    while !section.is_empty() {
        let (mut table, _) = plan.unit(&mut section)?;
        let (_version, size) = (table.rest.read_u16()?, address_size(&mut table)?);
        while !table.is_empty() {
            plan.address(table.fixed(size)?)?;
        }
    }
    Ok(())
}

/// `.debug_aranges`
pub fn follow_ranges<'a>(mut section: Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    while !section.is_empty() {
        let (start, (mut table, word)) = (section.offset(), plan.unit(&mut section)?);
        let (_version, _unit) = (table.rest.read_u16()?, table.fixed(word)?);
        let size = usize::from(address_size(&mut table)?);
        let header = table.offset() - start;
        table.rest.skip(header.next_multiple_of(2 * size) - header)?;
        while !table.is_empty() {
            let start = plan.address(table.fixed(size)?)?;
            plan.offset(table.fixed(size)?, start, Side::End)?;
        }
    }
    Ok(())
}

/// Passes over the size of a segment's number too.
fn address_size(header: &mut Cursor) -> Result<u8> {
    let (size, segment_size) = (header.rest.read_address_size()?, header.rest.read_u8()?);
    ensure!(segment_size == 0, Refused, "its addresses have segments");
    Ok(size)
}
