//! The SASS spec: read for one architecture at a time, checked, and written out as tables.

mod bits;
mod check;
mod definitions;
mod emit;
mod expand;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use crate::Shared;
use crate::source::{Line, Result};

pub use bits::Bits;

/// The spec as one architecture sees it.
pub struct Architecture {
    /// Its name, such as `sm_90`.
    pub name: String,
    /// The fields that every instruction has, by name.
    pub common: Vec<(&'static str, Bits)>,
    /// The bounds that the rules of the control bits refer to, by name.
    pub limits: Vec<(&'static str, RangeInclusive<u8>)>,
    /// Every form, by the value of its opcode field.
    pub forms: Vec<Form>,
}

/// One way to encode one opcode.
pub struct Form {
    /// The line that states it.
    pub line: Line,
    /// The opcode's name.
    pub mnemonic: String,
    /// The value of the opcode field.
    pub code: u16,
    /// The encoding's name.
    pub encoding: String,
    /// The value of the variant field.
    pub variant: u32,
    /// The modifiers, in the order of the text.
    pub groups: Vec<Group>,
    /// The operands, in the order of the text.
    pub slots: Vec<Slot>,
    /// The bits that nvdisasm accepts and does not print.
    pub ignored: u128,
}

/// A field whose value is spelled as a suffix of the mnemonic.
pub struct Group {
    /// The field's name.
    pub field: String,
    /// Where it is.
    pub bits: Bits,
    /// Each value that it may have, with its suffix. The default's is empty.
    pub choices: Vec<(u32, String)>,
}

/// One operand.
#[derive(Default)]
#[allow(missing_docs, reason = "the members are those of the tables' `Slot`")]
pub struct Slot {
    /// A register file, `immediate`, `c` or `cx`.
    pub kind: String,
    pub value: Bits,
    pub bank: Bits,
    pub not: Bits,
    pub high: Bits,
    pub reuse: Bits,
    pub float: bool,
    pub spaced: bool,
}

impl Architecture {
    /// Reads and checks the spec of every SASS architecture.
    pub fn all(shared: &Shared) -> Result<Vec<Self>> {
        let isas = shared.targets.isas.iter().enumerate().filter(|(_, isa)| isa.vendor == "sass");
        let read = |(index, _)| {
            let architecture = expand::architecture(shared, index)?;
            check::check(&architecture).map(|()| architecture)
        };
        isas.map(read).collect()
    }

    /// The common field `name`, which has no bits if there is none.
    pub fn field(&self, name: &str) -> Bits {
        self.common.iter().find(|field| field.0 == name).map(|field| field.1).unwrap_or_default()
    }

    /// The bits that all words of `form` have in common, and their values.
    pub fn fixed(&self, form: &Form) -> (u128, u128) {
        let (opcode, variant) = (self.field("opcode"), self.field("variant"));
        let mut mask = opcode.mask() | variant.mask();
        let mut value = opcode.place(form.code.into()) | variant.place(form.variant);
        for group in &form.groups {
            let words = group.choices.iter().map(|(value, _)| group.bits.place(*value));
            let always = words.clone().fold(group.bits.mask(), |all, word| all & word);
            let ever = words.fold(0, |any, word| any | word);
            mask |= group.bits.mask() & !(always ^ ever);
            value |= always;
        }
        (mask, value)
    }

    /// The mask of each field of `form`.
    fn owners(&self, form: &Form) -> Vec<u128> {
        // The reuse field is only a view of bits that the operands own.
        let common = self.common.iter().filter(|field| field.0 != "reuse").map(|field| field.1);
        let groups = form.groups.iter().map(|group| group.bits);
        let slots = form.slots.iter().flat_map(Slot::fields);
        common.chain(groups).chain(slots).map(Bits::mask).collect()
    }
}

impl Slot {
    /// Its fields. Those that it lacks have no bits.
    pub fn fields(&self) -> [Bits; 5] {
        [self.value, self.bank, self.not, self.high, self.reuse]
    }
}

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<String> {
    emit::tables(shared, &Architecture::all(shared)?, features)
}
