//! The instructions of an edit that may need something of the file.

use std::collections::BTreeMap;

use gpuisa::Instruction;

use crate::Error;
use crate::error::error;
use crate::model::{Added, Edited, Function, Module, spell};
use crate::object::cubin::LENGTH;

/// An instruction that is new, or differs from the old one in more than its guard and control bits.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub module: &'a Module<'a>,
    pub function: Function<'a>,
    pub added: &'a Added,
    pub old: Option<Instruction>,
}

impl<'a> Change<'a> {
    /// By section. Each that is edited has a list, which may be empty.
    pub fn all(module: &'a Module, edited: &'a [Edited]) -> BTreeMap<usize, Vec<Self>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for &Edited { function, ref added } in edited {
            let changes = added.iter().filter_map(|added| {
                let word =
                    module.bytes_at(added.near, LENGTH as usize).filter(|_| added.is_changed);
                let old = word.and_then(|word| gpuisa::decode(module.target, word).ok());
                let is_same = old.is_some_and(|old| does_the_same(&old, &added.instruction));
                (!is_same).then_some(Self { module, function, added, old })
            });
            all.entry(function.section).or_default().extend(changes);
        }
        all
    }

    pub fn instruction(&self) -> &'a Instruction {
        &self.added.instruction
    }

    pub fn name(&self) -> String {
        spell::mnemonic(self.instruction())
    }

    /// `why` completes "the STL at blur+0x10 …".
    pub fn refusal(&self, why: impl std::fmt::Display) -> Error {
        let (name, place) = (self.name(), self.module.describe(self.added.near));
        error!(Refused, "the {name} at {place} {why}")
    }
}

fn does_the_same(old: &Instruction, new: &Instruction) -> bool {
    let [old_values, new_values] = [old, new].map(|it| it.operands().iter().map(|it| it.value()));
    old.opcode() == new.opcode() && old_values.eq(new_values) && old.modifiers().eq(new.modifiers())
}

/// Those that decode, with their offsets.
pub fn instructions<'a>(
    module: &Module,
    code: &'a [u8],
) -> impl Iterator<Item = (u64, Instruction)> + use<'a> {
    let all = gpuisa::instructions(module.target, code);
    all.filter_map(|(offset, decoded)| Some((offset as u64, decoded.ok()?)))
}
