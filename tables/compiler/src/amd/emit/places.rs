//! Gives each modifier a fixed place in an instruction's 64 bits of modifier values.

use std::collections::BTreeMap;

use crate::Shared;
use crate::amd::shape::Modifier;
use crate::amd::{Field, Isa};
use crate::emit::list;
use crate::source::{Error, Result};

#[derive(Clone, Copy, Default)]
struct Place {
    field: Field,
    signed: bool,
    /// A bit for each modifier that some form has beside this one.
    neighbours: u64,
}

pub struct Places(Vec<Place>);

impl Places {
    pub fn assign(shared: &Shared, isas: &[Isa]) -> Result<Self> {
        let names = &shared.numbers.amd.modifiers.names;
        if names.len() > 64 {
            return Err(Error("sets of modifiers have room for only 64".to_owned()));
        }
        let mut places = vec![Place::default(); names.len()];
        let entries = isas.iter().flat_map(|isa| isa.formats.values().flat_map(BTreeMap::values));
        for shape in entries.flat_map(|entry| &entry.shapes) {
            let all = shape.modifiers.iter().fold(0, |all, modifier| all | 1 << modifier.number);
            for modifier in &shape.modifiers {
                let place = &mut places[usize::from(modifier.number)];
                place.field.width = place.field.width.max(modifier.field.total_width());
                place.signed |= modifier.format.sign == "Signed";
                place.neighbours |= all;
            }
        }
        for index in 0..places.len() {
            let Place { field, signed, neighbours } = places[index];
            // One more bit lets a modifier be signed in some forms and unsigned in others.
            let width = field.width + u32::from(signed);
            let placed = places[..index]
                .iter()
                .enumerate()
                .filter(|(other, _)| neighbours >> other & 1 == 1);
            let taken = placed.fold(0, |taken, (_, other)| taken | other.field.mask());
            let mut candidates = (0..=64 - width).map(|start| Field::new(start, width));
            let free = candidates.find(|field| field.mask() & taken == 0);
            places[index].field =
                free.ok_or_else(|| Error(format!("no room for `{}`", names[index])))?;
        }
        Ok(Self(places))
    }

    /// The default values of these modifiers, each in its place.
    pub fn defaults(&self, modifiers: &[Modifier]) -> u128 {
        modifiers.iter().fold(0, |all, modifier| {
            all | self.0[usize::from(modifier.number)].field.place(modifier.default)
        })
    }

    pub fn start(&self, modifier: &Modifier) -> u32 {
        self.0[usize::from(modifier.number)].field.start
    }

    pub fn emit(&self) -> String {
        let places = list(self.0.iter().map(|Place { field, signed, .. }| {
            format!("Place {{ start: {}, width: {}, signed: {signed} }}", field.start, field.width)
        }));
        format!(
            "/// Where an instruction keeps each modifier.\npub const PLACES: &[Place] = &{places};\n"
        )
    }
}
