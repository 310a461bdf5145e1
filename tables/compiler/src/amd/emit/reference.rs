//! Writes the names of AMD's fields and the numbers of its opcodes, for the reference and `explain`.

use std::collections::BTreeMap;

use super::super::Isa;
use crate::Shared;
use crate::emit::{intern, list};

pub fn source(shared: &Shared, isas: &[Isa]) -> String {
    layouts(shared, isas) + &numbers(isas)
}

fn numbers(isas: &[Isa]) -> String {
    let (mut all, mut tables) = (BTreeMap::<_, u64>::new(), Vec::new());
    for isa in isas {
        for entry in isa.entries() {
            let (table, number) = &entry.number;
            let table = intern(&mut tables, table);
            *all.entry((entry.opcode, table, number)).or_default() |= 1 << isa.index;
        }
    }
    let all = list(all.iter().map(|((opcode, table, number), isas)| {
        format!("Number {{ opcode: {opcode}, table: {table}, number: {number}, isas: {isas:#x} }}")
    }));
    format!(
        "/// By opcode.\npub static AMD_NUMBERS: &[Number] = &{all};\n\
         /// The names of the tables that they are in.\npub static AMD_TABLES: &[&str] = &{tables:?};\n"
    )
}

fn layouts(shared: &Shared, isas: &[Isa]) -> String {
    let mut all: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for isa in isas {
        let name = shared.targets.isas[isa.index].name.as_str();
        for shape in isa.entries().flat_map(|entry| &entry.shapes) {
            let names =
                all.entry((shape.encoding, shape.paired.is_none(), &shape.fields)).or_default();
            names.extend((names.last() != Some(&name)).then_some(name));
        }
    }
    let layouts = all.into_iter().map(|((encoding, _, fields), isas)| {
        format!("Layout {{ isas: &{isas:?}, encoding: {encoding}, fields: &{fields:?} }}")
    });
    format!("/// Every layout.\npub static AMD_LAYOUTS: &[Layout] = &{};\n", list(layouts))
}
