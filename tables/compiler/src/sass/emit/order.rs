//! The orders in which both builds number and try an architecture's forms.

use super::super::{Architecture, File, Form, Kind};
use crate::numbers::Numbers;
use crate::source::Line;

/// The forms by row: by the value of their opcode field, and then of their variant field.
pub fn rows(architecture: &Architecture) -> Vec<(&Form, &Line)> {
    let Architecture { layout, forms, lines, .. } = architecture;
    let mut rows = Vec::from_iter(forms.iter().zip(lines));
    rows.sort_by_key(|(form, _)| {
        [&layout.opcode, &layout.variant].map(|field| field.get(form.fixed.value))
    });
    rows
}

/// The indices of the rows by opcode number, and then in the order in which a builder tries them.
pub fn by_opcode(rows: &[(&Form, &Line)], numbers: &Numbers) -> Vec<u16> {
    // Where text could leave out either `RZ` or an immediate, NVIDIA's compiler takes the immediate.
    let omits_register = |form: &Form| {
        form.slots.iter().any(|slot| slot.omit.is_some() && slot.kind == Kind::Register(File::R))
    };
    let mut indices = Vec::from_iter(0..rows.len() as u16);
    indices.sort_by_cached_key(|&index| {
        let (form, _) = rows[usize::from(index)];
        (numbers.sass.opcodes.find(&form.mnemonic), omits_register(form))
    });
    indices
}
