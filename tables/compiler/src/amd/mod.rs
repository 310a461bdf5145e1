//! The AMD spec: `docs/spec.md` describes its notation.

mod check;
mod condition;
mod emit;
mod expand;
mod field;
mod hazards;
mod isa;
mod layout;
mod rows;
mod sample;
mod shape;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::BTreeMap;

use crate::Shared;
use crate::source::Result;
use condition::Facts;
use expand::Templates;
pub use field::Field;
pub use isa::{Entry, Isa};
pub use layout::Format;
use layout::Layouts;
pub use rows::Alias;
use rows::{Names, Row};
pub use sample::Sample;
pub use vocabulary::Code;
use vocabulary::Vocabulary;

impl Isa {
    /// Reads and checks the spec for the instruction set at `index` in the targets.
    pub fn parse(shared: &Shared, index: usize) -> Result<Self> {
        let known = condition::known_words(shared)?;
        let facts = Facts::new(shared, index, &known);
        let vocabulary = Vocabulary::parse(&facts)?;
        let layouts = Layouts::parse(&facts)?;
        let mut templates = Templates::parse(&facts)?;
        let rows = Row::parse_all(&facts, &vocabulary)?;
        let names = Names::parse(&facts, &rows)?;
        let mut formats: BTreeMap<Format, BTreeMap<u32, Entry>> = BTreeMap::new();
        for row in rows {
            let opcode = shared.numbers.amd.opcodes.number(&row.name, &row.line)?;
            for (op, shape) in templates.expand(&facts, &vocabulary, &layouts, &row)? {
                let entries = formats.entry(shape.format.clone()).or_default();
                let entry = entries.entry(op).or_insert_with(|| Entry {
                    mnemonic: names.mnemonic(&row.name).to_owned(),
                    opcode,
                    number: (row.table.clone(), row.op),
                    line: row.line.clone(),
                    shapes: Vec::new(),
                });
                if entry.line.place != row.line.place {
                    return Err(row
                        .line
                        .error(format!("{} has the same opcode", entry.line.place)));
                }
                entry.shapes.push(shape);
            }
        }
        for entry in formats.values_mut().flat_map(BTreeMap::values_mut) {
            entry.shapes.sort_by_key(|shape| shape.rank());
        }
        let isa = Self { index, vocabulary, names, formats };
        check::one_form_for_each_word(&isa)?;
        Ok(isa)
    }
}

/// The compact tables, the fast ones, the hazards' and the reference's. Every instruction set is checked,
/// whether or not its feature is on.
pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<[String; 4]> {
    let amd = shared.targets.isas.iter().enumerate().filter(|(_, isa)| isa.vendor == "amd");
    let isas = amd.map(|(index, _)| Isa::parse(shared, index)).collect::<Result<Vec<_>>>()?;
    let [compact, fast] = emit::tables(shared, &isas, features)?;
    let described = if features.contains(&"text") { &isas[..] } else { &[] };
    Ok([
        compact,
        fast,
        hazards::compile(shared, &isas, features)?,
        emit::reference::source(shared, described),
    ])
}
