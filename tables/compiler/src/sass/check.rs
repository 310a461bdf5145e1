//! What must hold for decoding and encoding to be inverses.

use super::{Architecture, Form};
use crate::source::Result;

/// What an `Instruction` has room for.
const MAX_OPERANDS: usize = 8;
const MAX_GROUPS: usize = 16;

pub(super) fn check(architecture: &Architecture) -> Result<()> {
    for siblings in architecture.forms.chunk_by(|one, other| one.code == other.code) {
        for (index, form) in siblings.iter().enumerate() {
            let fail = |fault| {
                form.line.error(format!("{} on {}: {fault}", form.encoding, architecture.name))
            };
            check_room(architecture, form)
                .and_then(|()| check_owners(architecture, form))
                .map_err(fail)?;
            if let Some(other) =
                siblings[..index].iter().find(|other| overlap(architecture, form, other))
            {
                let (encoding, place) = (&other.encoding, &other.line.place);
                return Err(fail(format!("a word could also decode as {encoding} of {place}")));
            }
        }
    }
    Ok(())
}

type Verdict = std::result::Result<(), String>;

fn check_room(architecture: &Architecture, form: &Form) -> Verdict {
    let fits = |field, value: u32| u64::from(value) >> architecture.field(field).width() == 0;
    if !fits("opcode", form.code.into()) || !fits("variant", form.variant) {
        return Err("the opcode or the variant does not fit its field".into());
    }
    if form.slots.len() > MAX_OPERANDS || form.groups.len() > MAX_GROUPS {
        return Err(format!(
            "there is room for {MAX_OPERANDS} operands and {MAX_GROUPS} modifiers"
        ));
    }
    Ok(())
}

fn check_owners(architecture: &Architecture, form: &Form) -> Verdict {
    let mut owned = form.ignored;
    for mask in architecture.owners(form) {
        if owned & mask != 0 {
            return Err(format!("bit {} has two owners", (owned & mask).trailing_zeros()));
        }
        owned |= mask;
    }
    match owned {
        u128::MAX => Ok(()),
        _ => Err(format!("bit {} has no owner", owned.trailing_ones())),
    }
}

fn overlap(architecture: &Architecture, one: &Form, other: &Form) -> bool {
    let ((mask, value), (other_mask, other_value)) =
        (architecture.fixed(one), architecture.fixed(other));
    (value ^ other_value) & mask & other_mask == 0
}
