//! Makes what a cubin says of places in its code follow an edit.

use super::callers::Callers;
use super::changes::Change;
use super::{mercury, offsets, tables};
use crate::Result;
use crate::model::{Edited, Module, Moves};
use crate::object::cubin::records::{Companions, Records};
use crate::object::elf::Image;

/// Gives lines for the report.
pub(crate) fn follow(
    module: &Module,
    edited: &[Edited],
    moves: &Moves,
    image: &mut Image,
) -> Result<Vec<String>> {
    let (companions, callers) = (Companions::of_all(module), Callers::new(module));
    let (mut report, mut is_changed) = (Vec::new(), false);
    let of_file = companions.first().copied().unwrap_or_default().records(module)?;
    let unknown = Vec::from_iter(of_file.0.iter().filter(|it| offsets::is_unknown(it)));
    for (index, changes) in Change::all(module, edited) {
        let section = &module.sections[index];
        if image.bytes(index) == section.bytes {
            continue;
        }
        is_changed = true;
        let mover = offsets::Mover { module, section, moves };
        unknown.iter().try_for_each(|record| mover.check_unknown(record))?;
        if moves.within(index) {
            tables::follow(mover, &companions, &callers, image)?;
        }
        if let Some(info) = companions[index].info {
            let old = Records::read(image.bytes(info))?;
            let mut new = mover.follow(&old, &changes, &mut report)?;
            offsets::add(&mut new, &changes, &mut report)?;
            if new != old {
                image.replace(info, new.to_bytes()?);
            }
        }
    }
    if is_changed {
        report.extend(mercury::remove(module, image)?);
    }
    Ok(report)
}
