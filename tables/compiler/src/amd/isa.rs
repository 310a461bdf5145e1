//! One instruction set, once its spec is read.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::rows::Names;
use super::shape::Shape;
use super::vocabulary::Vocabulary;
use super::{Alias, Code, Format};
use crate::source::Line;

/// The spec as it holds for one instruction set.
pub struct Isa {
    /// Its index in the targets.
    pub(super) index: usize,
    pub(super) vocabulary: Vocabulary,
    pub(super) names: Names,
    /// Each format's instructions, by the value of its opcode field.
    pub formats: BTreeMap<Format, BTreeMap<u32, Entry>>,
}

/// One value of a format's opcode field.
pub struct Entry {
    /// How this instruction set spells it.
    pub mnemonic: String,
    pub(super) opcode: u16,
    /// Its row's table, and the number there, which is the manual's.
    pub(super) number: (String, u32),
    /// The row that it comes from.
    pub(super) line: Line,
    /// By rank.
    pub(super) shapes: Vec<Rc<Shape>>,
}

impl Entry {
    /// The file and line of its row.
    pub fn place(&self) -> &str {
        &self.line.place
    }
}

impl Isa {
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.formats.values().flat_map(BTreeMap::values)
    }

    /// What each value of a 9-bit source field means, if anything.
    pub fn codes(&self) -> &[Option<Code>] {
        &self.vocabulary.codes[..512]
    }

    /// Each `synonym` line of `codes.txt`.
    pub fn register_synonyms(&self) -> &[Line] {
        &self.vocabulary.synonyms
    }

    /// The names that the parser takes besides the mnemonics.
    pub fn aliases(&self) -> &[Alias] {
        &self.names.parsed
    }
}
