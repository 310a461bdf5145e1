//! Gives each modifier a fixed place in an instruction's 64 bits of modifier values.

use crate::Shared;
use crate::amd::shape::Modifier;
use crate::amd::{Field, Isa};
use crate::emit::list;
use crate::source::{Error, Result};

#[derive(Clone, Copy, Default)]
struct Place {
    field: Field,
    signed: bool,
    /// A bit for each encoding in which some form has it. Another form of that encoding can then read
    /// it as zero.
    encodings: u128,
}

pub struct Places(Vec<Place>);

impl Places {
    pub fn assign(shared: &Shared, isas: &[Isa]) -> Result<Self> {
        let names = &shared.numbers.amd.modifiers.names;
        let mut places = vec![Place::default(); names.len()];
        for shape in isas.iter().flat_map(Isa::entries).flat_map(|entry| &entry.shapes) {
            for modifier in &shape.modifiers {
                let place = &mut places[usize::from(modifier.number)];
                place.field.width = place.field.width.max(modifier.field.total_width());
                place.signed |= modifier.format.sign == "Signed";
                place.encodings |= 1 << shape.encoding;
            }
        }
        for index in 0..places.len() {
            let Place { field, signed, encodings } = places[index];
            // One more bit lets a modifier be signed in some forms and unsigned in others.
            let width = field.width + u32::from(signed);
            let placed = places[..index].iter().filter(|other| other.encodings & encodings != 0);
            let taken = placed.fold(0, |taken, other| taken | other.field.mask());
            let mut candidates = (0..=64 - width).map(|start| Field::new(start, width));
            let free = candidates.find(|field| field.mask() & taken == 0);
            places[index].field =
                free.ok_or_else(|| Error(format!("no room for `{}`", names[index])))?;
        }
        Ok(Self(places))
    }

    /// The default values of these modifiers, each in its place.
    pub fn defaults<'a>(&self, modifiers: impl IntoIterator<Item = &'a Modifier>) -> u128 {
        modifiers.into_iter().fold(0, |all, modifier| {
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
