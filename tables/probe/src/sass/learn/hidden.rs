//! Finds the descriptors that nvdisasm hides: those that it prints only when one more bit is set.

use std::rc::Rc;

use gpuisa_spec_compiler::sass::{Form, Kind, Layout, Part, Slot, Space};

/// Gives a hidden descriptor to each address that ignores the bits in which its twin has one.
pub fn reveal(layout: &Layout, mut forms: Vec<Form>) -> Vec<Form> {
    for index in 0..forms.len() {
        let form = &forms[index];
        let is_twin = |other: &&Form| {
            ((other.fixed.value ^ form.fixed.value) & other.fixed.mask & form.fixed.mask)
                .count_ones()
                == 1
        };
        let mut pairs = forms
            .iter()
            .filter(is_twin)
            .flat_map(|twin| form.slots.iter().zip(&twin.slots).enumerate());
        let found = pairs.find_map(|(at, (slot, shown))| {
            let descriptor = shown.parts.get(&Part::Bank)?;
            let is_hidden = (slot.kind, shown.kind)
                == (Kind::Address(Space::Memory), Kind::Address(Space::Descriptor))
                && descriptor.bits.width() > 0
                && descriptor.bits.mask() & !layout.ignored(form) == 0
                && !slot.parts.contains_key(&Part::Uniform);
            is_hidden.then(|| (at, descriptor.clone()))
        });
        if let Some((at, descriptor)) = found {
            let slot: &mut Slot = Rc::make_mut(&mut forms[index].slots[at]);
            slot.kind = Kind::Address(Space::Hidden);
            slot.parts.insert(Part::Bank, descriptor);
        }
    }
    forms
}
