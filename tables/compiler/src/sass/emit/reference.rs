//! Writes what the reference and `explain` tell of each SASS instruction.

use std::collections::{BTreeMap, BTreeSet};

use super::super::{Architecture, NamedField, Spec, is_reserved};
use crate::emit::list;

#[derive(Default)]
struct Entry {
    /// For each example and class of latency, the architectures that have both.
    editions: BTreeMap<(String, String), Vec<String>>,
    /// For each name, mask and note, the spellings on any architecture.
    fields: BTreeMap<(String, u128, String), BTreeSet<String>>,
}

#[derive(Default)]
pub struct Reference(BTreeMap<String, Entry>);

impl Reference {
    pub fn add(&mut self, architecture: &Architecture) {
        for (mnemonic, facts) in &architecture.facts {
            let entry = self.0.entry(mnemonic.clone()).or_default();
            let edition = entry.editions.entry((facts.example.clone(), facts.latency.clone()));
            edition.or_default().push(architecture.name.clone());
            for NamedField { name, table, note } in &facts.fields {
                let named = table.choices().filter(|it| !it.1.is_empty() && !is_reserved(it.1));
                let values = entry.fields.entry((name.clone(), table.bits.mask(), note.clone()));
                values.or_default().extend(named.map(|(_, spelling)| spelling.to_owned()));
            }
        }
    }

    pub fn source(&self, spec: &Spec) -> String {
        let blocks = BTreeMap::from_iter(spec.instructions().map(|it| (&it.mnemonic, it)));
        let entries = self.0.iter().map(|(mnemonic, Entry { editions, fields })| {
            let editions = list(editions.iter().map(|((example, latency), names)| {
                format!("Edition {{ architectures: &{names:?}, example: {example:?}, latency: {latency:?} }}")
            }));
            let fields = list(fields.iter().map(|((name, mask, note), values)| {
                let values = Vec::from_iter(values.iter().map(String::as_str)).join(" ");
                format!("Field {{ name: {name:?}, mask: {mask:#x}, values: {values:?}, note: {note:?} }}")
            }));
            let (family, meaning) = (&blocks[mnemonic].family, &blocks[mnemonic].meaning);
            format!(
                "Instruction {{ mnemonic: {mnemonic:?}, family: {family:?}, meaning: {meaning:?}, \
                 editions: &{editions}, fields: &{fields} }}"
            )
        });
        format!("/// By mnemonic.\npub static SASS: &[Instruction] = &{};\n", list(entries))
    }
}
