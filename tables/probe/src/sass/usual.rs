//! Learns which ignored bits NVIDIA's compiler sets. nvdisasm does not read them, but a GPU may: in many
//! of them the compiler keeps `PT` or `RZ` for an operand that the form lacks.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use gpuisa_probe::cubins;
use gpuisa_spec_compiler::sass::{Architecture, Bits};

const HEADING: &str = "\
# For each opcode, the bits that NVIDIA's compiler usually sets where a form ignores them. Text without a note
# gets them. `cargo probe sass --usual` writes this file, from cuRAND, cuSPARSELt and tests/kernels.

";

/// For each bit: how many words set it, less how many clear it.
type Votes = [i64; 128];

pub fn write(folder: &Path, all: &[Architecture]) -> Result<()> {
    let votes = all.iter().map(count).collect::<Result<Vec<_>>>()?;
    let mut rows: BTreeMap<(&str, u128, u128), u32> = BTreeMap::new();
    for (index, Architecture { layout, forms, .. }) in all.iter().enumerate() {
        let mut opcodes: BTreeMap<u128, (&str, u128)> = BTreeMap::new();
        for form in forms {
            let entry =
                opcodes.entry(layout.opcode.get(form.fixed.value)).or_insert((&form.mnemonic, 0));
            entry.1 |= layout.ignored(form) & !layout.reuse.mask();
        }
        // Where an architecture's own code does not tell, the nearest one with the same registers does.
        let mut nearest: Vec<usize> = (0..all.len())
            .filter(|&other| all[other].layout.uniform_bits == layout.uniform_bits)
            .collect();
        nearest.sort_by_key(|other| other.abs_diff(index));
        for (opcode, (mnemonic, ignored)) in opcodes {
            let vote = |bit: usize| {
                nearest
                    .iter()
                    .filter_map(|&other| Some(votes[other].get(&opcode)?[bit]))
                    .find(|&vote| vote != 0)
            };
            let set = (0..128)
                .filter(|&bit| vote(bit).is_some_and(|vote| vote > 0))
                .fold(0, |mask, bit| mask | 1 << bit);
            *rows.entry((mnemonic, opcode, set & ignored)).or_default() |= 1 << index;
        }
    }
    let mut text = String::from(HEADING);
    for ((mnemonic, opcode, bits), set) in rows.into_iter().filter(|((.., bits), _)| *bits != 0) {
        writeln!(
            text,
            "usual {mnemonic:12} {opcode:#05x}  {:32} {}",
            Bits::of(bits).text(),
            super::write::ranges(all, set)
        )?;
    }
    Ok(fs::write(folder.join("sass/usual.txt"), text)?)
}

/// The votes of an architecture's distinct words, by opcode.
fn count(Architecture { name, layout, forms, .. }: &Architecture) -> Result<BTreeMap<u128, Votes>> {
    if forms.is_empty() {
        return Ok(BTreeMap::new());
    }
    let mut words: Vec<u128> =
        cubins::distinct_words(name)?.iter().map(|word| word & !layout.control_mask()).collect();
    words.sort_unstable();
    words.dedup();
    let mut siblings: BTreeMap<u128, Vec<_>> = BTreeMap::new();
    for form in forms {
        siblings
            .entry(form.fixed.value & layout.code_mask())
            .or_default()
            .push((form, Bits::of(layout.ignored(form))));
    }
    let (mut votes, code_mask) = (BTreeMap::new(), layout.code_mask());
    for word in words {
        let mut candidates = siblings.get(&(word & code_mask)).into_iter().flatten();
        let Some((_, ignored)) = candidates.find(|(form, _)| form.matches(word)) else { continue };
        let votes: &mut Votes = votes.entry(layout.opcode.get(word)).or_insert([0; 128]);
        ignored
            .0
            .iter()
            .for_each(|&bit| votes[usize::from(bit)] += if word >> bit & 1 != 0 { 1 } else { -1 });
    }
    Ok(votes)
}
