//! The SASS spec: read for one architecture at a time, checked, and written out as tables.

mod architecture;
mod check;
mod defaults;
mod definitions;
mod effect;
mod emit;
mod field;
mod form;
mod layout;
mod modes;
mod read;
#[cfg(test)]
mod tests;
pub mod vocabulary;

use crate::Shared;
use crate::source::Result;

pub use architecture::Architecture;
pub use check::fault;
use defaults::Defaults;
pub use definitions::STATEMENTS;
use effect::Effect;
pub use field::{Bits, Field, MAX_RUNS, MAX_TABLE_BITS, Pattern, Table, is_reserved};
pub use form::{
    Alias, Control, File, Form, Format, Kind, Omit, Part, Slot, Space, Width, ZeroBase,
};
pub use layout::Layout;
use modes::*;
pub use read::Spec;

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
}

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<[String; 2]> {
    emit::tables(shared, features)
}
