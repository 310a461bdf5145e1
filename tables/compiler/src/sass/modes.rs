//! How the library holds operands in square brackets.

use super::{Form, Kind, Part, Slot, Space};

/// The kinds of address: a space, and whether it has a bank, a base and a uniform register.
pub const MODES: [(Space, [bool; 3]); 15] = [
    (Space::Memory, [false, true, false]),
    (Space::Memory, [false, false, true]),
    (Space::Memory, [false, true, true]),
    (Space::Descriptor, [true, true, false]),
    (Space::Hidden, [true, true, false]),
    (Space::Constant, [true, true, false]),
    (Space::Constant, [true, false, true]),
    (Space::Bindless, [true, true, false]),
    (Space::Bindless, [true, false, true]),
    (Space::Attribute, [false, true, false]),
    (Space::Attribute, [false, false, true]),
    (Space::Tensor, [false, false, true]),
    (Space::Descriptor, [false, false, true]),
    (Space::Matrix, [false, false, true]),
    (Space::Instruction, [false, false, true]),
];

/// How the library holds an operand in square brackets.
pub enum Mode {
    /// A bank and an offset.
    Constant,
    /// An index in `MODES`.
    Address(usize),
}

pub fn mode(slot: &Slot) -> Option<Mode> {
    let Kind::Address(space) = slot.kind else { return None };
    let has = [Part::Bank, Part::Base, Part::Uniform].map(|part| slot.parts.contains_key(&part));
    // An operand has 40 bits for the offset and the other numbers.
    let fits = offset_bits(slot) + 8 * has.iter().filter(|&&has| has).count() <= 40 || is_far(slot);
    match (space, has) {
        _ if !fits => None,
        (Space::Constant | Space::Bindless, [true, false, false]) => Some(Mode::Constant),
        key => MODES.iter().position(|&mode| mode == key).map(Mode::Address),
    }
}

fn offset_bits(slot: &Slot) -> usize {
    slot.parts.get(&Part::Value).map_or(0, |field| field.bits.width() + usize::from(field.shift))
}

/// Whether it is `[UR+offset]` with an offset so wide that the library has it as an operand of its own.
pub fn is_far(slot: &Slot) -> bool {
    slot.kind == Kind::Address(Space::Memory)
        && slot.parts.keys().all(|part| matches!(part, Part::Value | Part::Uniform))
        && offset_bits(slot) > 32
}

pub fn operand_count(form: &Form) -> usize {
    form.slots.iter().map(|slot| 1 + usize::from(is_far(slot))).sum()
}
