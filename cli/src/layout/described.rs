//! What the spec says in words: the meaning of a SASS instruction, and the names of fields.

use std::collections::HashMap;
use std::sync::LazyLock;

use gpuisa::inspect::{OperandPart, Role};
use gpuisa::{Instruction, Target};
use gpuisa_tables::CHIP_NAMES;
use gpuisa_tables::reference::{self, AMD_LAYOUTS, ISA_OF_CHIP, ISAS, SASS};

/// The name of the instruction set that `target` runs.
pub fn isa(target: Target) -> &'static str {
    static BY_CHIP: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| CHIP_NAMES.into_iter().zip(ISA_OF_CHIP.iter().copied()).collect());
    BY_CHIP[target.name()]
}

/// A chip for each instruction set, oldest first: the one of its name, or else the first that runs it.
pub fn one_chip_each() -> impl Iterator<Item = Target> {
    static CHIPS: LazyLock<Vec<Target>> = LazyLock::new(|| {
        let chips = |name| Target::all().filter(move |chip| isa(*chip) == name);
        ISAS.iter().filter_map(|name| chips(*name).min_by_key(|it| it.name() != *name)).collect()
    });
    CHIPS.iter().copied()
}

pub fn block(mnemonic: &str) -> Option<&'static reference::Instruction> {
    SASS.binary_search_by_key(&mnemonic, |block| block.mnemonic).ok().map(|at| &SASS[at])
}

pub fn edition(mnemonic: &str, target: Target) -> Option<&'static reference::Edition> {
    let isa = isa(target);
    block(mnemonic)?.editions.iter().find(|edition| edition.architectures.contains(&isa))
}

/// The field of a SASS block that has the bits of `mask`. Of several, it is the one that spells most of
/// `spellings`, and then the smallest.
pub(super) fn sass_field(
    mnemonic: &str,
    mask: u128,
    spellings: impl FnOnce() -> Vec<String>,
) -> Option<&'static reference::Field> {
    let fields = Vec::from_iter(block(mnemonic)?.fields.iter().filter(|it| mask & !it.mask == 0));
    let spellings = if fields.len() > 1 { spellings() } else { Vec::new() };
    fields.into_iter().min_by_key(|field| {
        let lacks =
            |text: &&String| !field.values.split(' ').any(|it| it == text.trim_start_matches('.'));
        (spellings.iter().filter(lacks).count(), field.mask.count_ones(), field.values.len())
    })
}

/// The manual's name for the field that holds an AMD operand.
pub(super) fn amd_field(instruction: &Instruction, index: usize) -> Option<&'static str> {
    let own =
        instruction.fields().filter(|run| run.role == Role::Operand(index, OperandPart::Value));
    let mask = mask(own.flat_map(|run| run.bits));
    let (isa, encoding) = (isa(instruction.target()), instruction.form().encoding().number());
    let layouts = AMD_LAYOUTS.iter().filter(|it| it.encoding == encoding && it.isas.contains(&isa));
    // A half register's field lacks its top bit.
    let fits = |bits: u128| mask != 0 && mask & !bits == 0 && (bits ^ mask).count_ones() <= 1;
    let fields = layouts.flat_map(|layout| layout.fields).filter(|(_, bits)| fits(*bits));
    fields.min_by_key(|(_, bits)| bits.count_ones()).map(|(name, _)| *name)
}

/// Only a literal or an address list lies past bit 127.
pub(super) fn mask(bits: impl Iterator<Item = usize>) -> u128 {
    bits.fold(0, |mask, bit| mask | 1u128.unbounded_shl(bit as u32))
}
