//! The labels and the assigned symbols of a text.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gpuisa::text::ListingVersion;
use gpuisa::{Target, WaveSize};
use rustc_hash::FxHashMap;

use super::predefined::RegisterCounts;
use super::text::{Kept, Span};
use super::value::Value;
use crate::Diagnostic;
use crate::model::unit::Home;
use crate::model::{Declaration, Names, Place};

/// Counts the statements, in the order in which macros give them.
pub type Step = u32;

/// When a statement is read, and where its bytes go.
#[derive(Clone, Copy)]
pub struct Here {
    pub step: Step,
    pub place: Place,
    /// Whether its section is left out, so that `place` is not its own.
    pub is_left_out: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Defined once.
    Label,
    /// May be assigned again, as a numeric label may be defined again.
    Variable,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Known(Value),
    /// One of [`SymbolTable::pending`], which names what was not known where it stands.
    Pending(usize),
    Unusable(Miss),
}

/// Why a name has no value.
#[derive(Clone, Copy, PartialEq)]
pub enum Miss {
    Undefined,
    /// It is undefined, and its suffix asks for a relocation.
    External,
    LaterLabel,
    InData,
    Repeated,
    Unsettled,
    UnknownSuffix,
    /// It has a suffix, and is no address.
    Suffixed,
}

pub struct Definition {
    pub step: Step,
    pub binding: Binding,
    pub meaning: Cell<Meaning>,
    /// From which step on its value is known.
    pub known_from: Cell<Step>,
}

pub struct Entry {
    pub name: Rc<str>,
    /// In order, because a fix-up must see those of its own line.
    pub definitions: Vec<Definition>,
    pub attributes: Attributes,
}

/// What a file tells of a symbol beside its value, in ELF's numbers.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Attributes {
    pub binding: Option<u8>,
    pub kind: u8,
    pub visibility: u8,
    pub size: Option<u64>,
    /// For one that a linker places: where, and its alignment.
    pub allocation: Option<(Home, u64)>,
    /// That in which the code behind its label was read.
    pub wave_size: Option<WaveSize>,
}

#[derive(Default)]
pub struct SymbolTable<'a> {
    numbers: FxHashMap<Rc<str>, usize>,
    pub entries: Vec<Entry>,
    old_definitions: usize,
    pub pending: Vec<(Kept, Here)>,
    /// The start of each section, by its name.
    pub sections: FxHashMap<String, Place>,
    externals: RefCell<Externals>,
    /// In a patch, the names of the file.
    pub file: Option<&'a Names<'a>>,
    /// The chip, in the wave size of the current line.
    pub target: Option<Target>,
    pub register_counts: History<RegisterCounts>,
    /// The version of the listing, as `.style` states it.
    pub versions: History<ListingVersion>,
    /// The `.kernel` whose code the text is in.
    pub kernels: History<Option<(Target, Declaration)>>,
    /// The latest step whose statement will be read again.
    pub deferred: Step,
    /// Whether the whole text has been read.
    pub is_complete: bool,
}

/// Each name that the text uses and does not define.
#[derive(Default)]
struct Externals {
    names: Vec<Rc<str>>,
    numbers: FxHashMap<Rc<str>, usize>,
}

/// Something that changes as the text goes on.
pub struct History<T>(Vec<(Step, T)>);

impl<T> Default for History<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> History<T> {
    pub fn set(&mut self, step: Step, value: T) {
        self.0.push((step, value));
    }

    #[inline]
    pub fn last(&self) -> Option<&T> {
        self.0.last().map(|(_, value)| value)
    }

    /// As it was before `step`.
    #[inline]
    pub fn at(&self, step: Step) -> Option<&T> {
        self.0[..self.0.partition_point(|&(start, _)| start < step)].last().map(|(_, value)| value)
    }
}

impl SymbolTable<'_> {
    #[inline]
    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// The number of `name`, which gets an entry if it has none.
    pub fn enter(&mut self, name: &str) -> usize {
        self.number(name).unwrap_or_else(|| {
            let (name, definitions) = (Rc::<str>::from(name), Vec::with_capacity(1));
            self.numbers.insert(name.clone(), self.entries.len());
            self.entries.push(Entry { name, definitions, attributes: Attributes::default() });
            self.entries.len() - 1
        })
    }

    /// How many things it keeps in memory.
    pub fn kept(&self) -> usize {
        self.entries.len()
            + self.old_definitions
            + self.pending.len()
            + self.register_counts.0.len()
            + self.versions.0.len()
    }

    pub fn external_number(&self, name: &str) -> usize {
        let Externals { names, numbers } = &mut *self.externals.borrow_mut();
        *numbers.entry(name.into()).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() - 1
        })
    }

    pub fn external(&self, number: usize) -> Rc<str> {
        self.externals.borrow().names[number].clone()
    }

    pub fn attributes(&mut self, name: &str) -> &mut Attributes {
        let number = self.enter(name);
        &mut self.entries[number].attributes
    }

    /// Gives the symbol's number.
    pub fn define(
        &mut self,
        name: Span,
        step: Step,
        binding: Binding,
        meaning: Meaning,
    ) -> Result<usize, Diagnostic> {
        let number = self.enter(name.text);
        let Entry { definitions, attributes, .. } = &mut self.entries[number];
        let is_label = |last: &Definition| [last.binding, binding].contains(&Binding::Label);
        if definitions.last().is_some_and(is_label) || attributes.allocation.is_some() {
            let message = format_args!("`{}` is already defined", name.text.escape_debug());
            return Err(Diagnostic::error(name, message));
        }
        // Only a statement that is read again can still ask for an old value, or for the next after its own.
        if let [.., before, _] = &definitions[..]
            && before.step > self.deferred
        {
            definitions.pop();
        } else if !definitions.is_empty() {
            self.old_definitions += 1;
        }
        definitions.push(Definition {
            step,
            binding,
            meaning: meaning.into(),
            known_from: step.into(),
        });
        Ok(number)
    }

    /// A file can have several symbols of one name, which is a fault only if the text uses it.
    pub fn define_listed(&mut self, name: Span, step: Step, meaning: Meaning) {
        if self.define(name, step, Binding::Label, meaning).is_err()
            && let Some(first) = self.entries[self.numbers[name.text]].definitions.first()
        {
            first.meaning.set(Meaning::Unusable(Miss::Repeated));
        }
    }
}
