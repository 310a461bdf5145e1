//! The proof that no word decodes as two forms.

use std::collections::HashSet;
use std::rc::Rc;

use super::shape::{Codec, Shape, Slot, Usage};
use super::{Entry, Format, Isa};
use crate::source::Result;

pub fn one_form_for_each_word(isa: &Isa) -> Result<()> {
    // Rows share shapes, which need to be checked only once.
    let mut checked = HashSet::new();
    for (format, entries) in &isa.formats {
        for (&op, entry) in entries {
            no_other_format_takes(isa, format, op, entry)?;
            if !checked.insert(entry.shapes.iter().map(Rc::as_ptr).collect::<Vec<_>>()) {
                continue;
            }
            let mut shapes: Vec<_> =
                entry.shapes.iter().filter(|shape| shape.usage != Usage::Spelling).collect();
            shapes.sort_by_key(|shape| !shape.is_extended());
            for (index, earlier) in shapes.iter().enumerate() {
                if !shapes[index + 1..].iter().all(|later| are_apart(isa, earlier, later)) {
                    return Err(entry.line.error("a word could decode as two forms of this row"));
                }
            }
        }
    }
    Ok(())
}

/// The longest prefix wins, so a format's high opcodes can belong to another.
fn no_other_format_takes(isa: &Isa, format: &Format, op: u32, entry: &Entry) -> Result<()> {
    let word = format.prefix | format.op.place(op) as u32;
    let takes = |other: &Format| {
        other != format && other.prefix_width >= format.prefix_width && other.matches(word)
    };
    let mut displaced = isa
        .formats
        .iter()
        .filter(|(other, _)| takes(other))
        .flat_map(|(_, entries)| entries.values());
    match displaced.find(|other| other.starts_a_word() && entry.starts_a_word()) {
        Some(other) => {
            Err(entry.line.error(format!("this opcode is in the format of {}", other.line.place)))
        }
        None => Ok(()),
    }
}

impl Entry {
    pub(super) fn starts_a_word(&self) -> bool {
        self.shapes.iter().all(|shape| shape.usage != Usage::SecondHalf)
    }
}

/// Whether `later` can encode no word that selects `earlier`.
fn are_apart(isa: &Isa, earlier: &Shape, later: &Shape) -> bool {
    let both_select = earlier.select_mask & later.select_mask;
    (earlier.blank ^ later.blank) & both_select != 0
        // What one form ignores, another may take for its own.
        || earlier.select_mask & later.ignored != 0
        || (earlier.lacks_wave.iter().zip(later.lacks_wave)).all(|(&one, other)| one || other)
        || later.slots.iter().any(|slot| refuses_all(isa, slot, earlier))
}

/// Whether `slot` refuses every code that `other` has in its bits.
fn refuses_all(isa: &Isa, slot: &Slot, other: &Shape) -> bool {
    let common = slot.field.mask() & other.select_mask;
    if common == 0 || !matches!(slot.codec, Codec::Code | Codec::HalfCode) {
        return false;
    }
    let selects = |word: u128| (word ^ other.blank) & common == 0;
    let mut values = (0..1 << slot.field.width).filter(|&value| selects(slot.field.place(value)));
    values.all(|value| {
        let code = &isa.vocabulary.codes[(slot.base + (value << slot.scale)) as usize % 512];
        code.as_ref().is_none_or(|code| !slot.set.accepts.contains(&code.class))
    })
}
