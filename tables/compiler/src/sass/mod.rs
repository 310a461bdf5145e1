//! The SASS spec: read for one architecture at a time, checked, and written out as tables.

mod architecture;
mod check;
mod defaults;
mod effect;
mod emit;
mod field;
mod form;
mod layout;
mod modes;
mod read;
mod spec;
#[cfg(test)]
mod tests;
mod timing;
pub mod vocabulary;

use crate::Shared;
use crate::source::Result;

pub use architecture::{Architecture, Facts, NamedField};
pub use check::fault;
use defaults::Defaults;
use effect::Effect;
pub use field::{Bits, Field, MAX_RUNS, MAX_TABLE_BITS, Pattern, Table, is_reserved};
pub use form::{
    Alias, Control, File, Form, Format, Kind, Omit, Part, Slot, Space, Width, ZeroBase,
};
pub use layout::Layout;
use modes::*;
pub use read::{architecture as read_unchecked, control_name, plain_operands};
pub use spec::{Family, Instruction, ODDITIES, Section, Spec, split_ranges};

impl Architecture {
    /// Reads and checks every SASS architecture, oldest first.
    pub fn all(shared: &Shared, spec: &Spec) -> Result<Vec<Self>> {
        let isas = shared.targets.isas.iter().enumerate().filter(|(_, isa)| isa.vendor == "sass");
        let all =
            isas.map(|(index, _)| Self::read(shared, spec, index)).collect::<Result<Vec<_>>>()?;
        check::each_line_counts(spec, &all).map(|()| all)
    }

    /// Reads and checks the instruction set at this index of the targets.
    pub fn read(shared: &Shared, spec: &Spec, isa: usize) -> Result<Self> {
        let architecture = read_unchecked((spec, &shared.targets, isa), &spec.families)?;
        check::check(&architecture).map(|()| architecture)
    }
}

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<[String; 3]> {
    emit::tables(shared, features)
}
