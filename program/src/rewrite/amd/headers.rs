//! Writes the numbers in kernels' descriptors and headers, once everything has its place.

use crate::Result;
use crate::model::{Format, Module, Moves, Place, Side};
use crate::object::amd::descriptors::{ENTRY_OFFSET, descriptors};
use crate::object::elf::Image;
use crate::object::field::{Field, field};

const ENTRY: Field = field(ENTRY_OFFSET as usize, 8);

/// Sets `fields`, and aims each descriptor at its kernel. Before linking, a relocation does that
/// unless the two share a section.
pub(crate) fn follow(
    module: &Module,
    moves: &Moves,
    mut fields: Vec<(Place, Field, u64)>,
    image: &mut Image,
) -> Result<()> {
    let new_address = |place: Place| moves.address(place.on(Side::Label));
    for (_, place, descriptor) in descriptors(module)? {
        let entry = match place.plus(descriptor.entry_offset()) {
            entry if module.format == Format::Linked => module.place_at(entry.address),
            entry => Some(entry).filter(|&entry| entry != place),
        };
        if let Some(entry) = entry {
            fields.push((place, ENTRY, new_address(entry).wrapping_sub(new_address(place))));
        }
    }
    for (place, field, value) in fields {
        let offset = new_address(place) - moves.sections[place.section].new_address;
        field.put(
            image.bytes_mut(place.section).get_mut(offset as usize..).unwrap_or_default(),
            value,
        )?;
    }
    Ok(())
}
