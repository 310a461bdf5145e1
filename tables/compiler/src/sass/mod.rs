//! The SASS spec: read for one architecture at a time, checked, and written out as tables.

mod check;
mod defaults;
mod definitions;
mod effect;
mod emit;
mod field;
mod form;
mod layout;
mod read;
#[cfg(test)]
mod tests;
pub mod vocabulary;

use std::collections::BTreeMap;

use crate::Shared;
use crate::source::{Line, Result};

pub use check::fault;
use defaults::Defaults;
pub use definitions::STATEMENTS;
use effect::Effect;
pub use field::{Bits, Field, MAX_RUNS, MAX_TABLE_BITS, Pattern, Table, is_reserved};
pub use form::{
    Alias, Control, File, Form, Format, Kind, Omit, Part, Slot, Space, Width, ZeroBase,
};
pub use layout::Layout;
pub use read::Spec;

/// The spec as one architecture sees it.
pub struct Architecture {
    /// Its name, such as `sm_90`.
    pub name: String,
    /// The fields that every instruction has.
    pub layout: Layout,
    /// Every named field.
    pub fields: Vec<(String, Bits)>,
    /// The name of each value of the variant field.
    pub encodings: BTreeMap<u128, String>,
    /// Whether arithmetic reads constant banks, so that the encodings after a `+` hold.
    pub has_constant_sources: bool,
    /// Every form.
    pub forms: Vec<Form>,
    defaults: Vec<Defaults>,
    effects: Vec<Effect>,
    /// By mnemonic or register file: the cycles until a result is there, or `None` if that varies.
    latencies: Vec<(String, Option<u8>)>,
    /// Where each form is stated.
    lines: Vec<Line>,
    /// The modifiers that stand for a whole field: name, mnemonic and bits.
    wholes: Vec<(String, String, Bits)>,
}

impl Architecture {
    /// Reads and checks every SASS architecture, oldest first.
    pub fn all(shared: &Shared, spec: &Spec) -> Result<Vec<Self>> {
        let isas = shared.targets.isas.iter().enumerate().filter(|(_, isa)| isa.vendor == "sass");
        isas.map(|(index, _)| Self::read(shared, spec, index)).collect()
    }

    fn read(shared: &Shared, spec: &Spec, isa: usize) -> Result<Self> {
        let architecture = spec.architecture(&shared.targets, isa)?;
        check::check(&architecture).map(|()| architecture)
    }

    /// The name of the encoding of `form`.
    pub fn encoding(&self, form: &Form) -> &str {
        self.encodings.get(&self.layout.variant.get(form.fixed.value)).map_or("", String::as_str)
    }
}

/// The kinds of address: a space, and whether it has a bank, a base and a uniform register.
const MODES: [(Space, [bool; 3]); 15] = [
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
enum Mode {
    /// A bank and an offset.
    Constant,
    /// An index in `MODES`.
    Address(usize),
}

fn mode(slot: &Slot) -> Option<Mode> {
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
fn is_far(slot: &Slot) -> bool {
    slot.kind == Kind::Address(Space::Memory)
        && slot.parts.keys().all(|part| matches!(part, Part::Value | Part::Uniform))
        && offset_bits(slot) > 32
}

fn operand_count(form: &Form) -> usize {
    form.slots.iter().map(|slot| 1 + usize::from(is_far(slot))).sum()
}

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<[String; 2]> {
    emit::tables(shared, features)
}
