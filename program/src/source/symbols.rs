//! The labels and the assigned symbols of a text.

use std::cell::Cell;
use std::collections::HashMap;

use gpuisa::text::ListingVersion;

use super::text::Span;
use crate::Diagnostic;
use crate::model::Names;

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Defined once.
    Label,
    /// May be assigned again, as a numeric label may be defined again.
    Variable,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Constant(i64),
    Address {
        section: usize,
        address: u64,
    },
    /// A value that is made of addresses, and stays the same wherever the code is loaded.
    Distance(u64),
    /// An expression that names what was not known where it stands.
    Pending {
        value: Span<'a>,
        section: usize,
        address: u64,
    },
    Unusable(Miss),
}

/// Why a name has no value.
#[derive(Clone, Copy)]
pub enum Miss {
    Undefined,
    /// It is undefined, and its suffix asks for a relocation.
    External,
    LaterLabel,
    InData,
    InOtherSection,
    Repeated,
    Unsettled,
    UnknownSuffix,
    /// It has a suffix, and so has a value only as a probe.
    Suffixed,
}

pub struct Definition<'a> {
    /// Where in the text it is.
    pub position: usize,
    pub binding: Binding,
    pub meaning: Cell<Meaning<'a>>,
    /// From where in the text on its value is known.
    pub known_from: Cell<usize>,
}

/// Keeps every definition of each name in order, because a fix-up must see those of its own line.
pub struct SymbolTable<'a> {
    pub names: HashMap<&'a str, Vec<Definition<'a>>>,
    /// In a patch, the names of the file.
    pub file: Option<&'a Names<'a>>,
    /// Each `.style`: where in the text it is, and the version of the lines from there on.
    pub versions: Vec<(usize, ListingVersion)>,
    /// Whether the whole text has been read.
    pub is_complete: bool,
}

impl<'a> SymbolTable<'a> {
    pub fn new(file: Option<&'a Names<'a>>) -> Self {
        Self { names: HashMap::new(), file, versions: Vec::new(), is_complete: false }
    }

    pub fn state_version(&mut self, place: Span, version: ListingVersion) {
        self.versions.push((place.start, version));
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn define(
        &mut self,
        name: Span<'a>,
        binding: Binding,
        meaning: Meaning<'a>,
    ) -> Result<(), Diagnostic> {
        let definitions = self.names.entry(name.text).or_default();
        if definitions.last().is_some_and(|last| [last.binding, binding].contains(&Binding::Label))
        {
            return Err(Diagnostic::error(
                name,
                format_args!("`{}` is already defined", name.text),
            ));
        }
        let (position, meaning) = (name.start, meaning.into());
        definitions.push(Definition { position, binding, meaning, known_from: position.into() });
        Ok(())
    }

    /// A file can have several symbols of one name, which is a fault only if the text uses it.
    pub fn define_listed(&mut self, name: Span<'a>, meaning: Meaning<'a>) {
        if self.define(name, Binding::Label, meaning).is_err() {
            self.names[name.text][0].meaning.set(Meaning::Unusable(Miss::Repeated));
        }
    }
}
