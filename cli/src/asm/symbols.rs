//! Labels and assigned symbols, as each line of the text sees them.

use std::cell::Cell;
use std::collections::HashMap;

use gpuisa::text::{ListingVersion, Parser, Symbol, Symbols};
use gpuisa::{ErrorKind, Target};

use super::assembly::Location;
use super::statement::{is_name, is_number};
use crate::diagnostic::Diagnostic;
use crate::input::text::Span;
use crate::limits::SYMBOL_DEPTH;

/// Finds a function or a section of the patched file by its name.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<Location>;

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
    LaterLabel,
    InData,
    InOtherSection,
    Repeated,
    Unsettled,
}

struct Definition<'a> {
    /// Where in the text it is.
    position: usize,
    binding: Binding,
    meaning: Cell<Meaning<'a>>,
    /// From where in the text on its value is known.
    known_from: Cell<usize>,
}

/// Keeps every definition of each name in order, because a fix-up must see those of its own line.
pub struct SymbolTable<'a> {
    names: HashMap<&'a str, Vec<Definition<'a>>>,
    locate: Option<Locate<'a>>,
    /// Each `.style`: where in the text it is, and the version of the lines from there on.
    versions: Vec<(usize, ListingVersion)>,
    /// Whether the whole text has been read.
    pub is_complete: bool,
}

impl<'a> SymbolTable<'a> {
    pub fn new(locate: Option<Locate<'a>>) -> Self {
        Self { names: HashMap::new(), locate, versions: Vec::new(), is_complete: false }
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

    /// A value that names a later or an unknown symbol is worked out when it is used.
    pub fn assign(
        &mut self,
        name: Span<'a>,
        value: Span<'a>,
        section: usize,
        address: u64,
    ) -> Result<(), Diagnostic> {
        if !is_name(name.text) {
            return Err(Diagnostic::error(name, "expected a symbol's name"));
        }
        let scope = self.scope(name, section, address);
        let meaning = match scope.meaning_of(value) {
            Ok(meaning) => meaning,
            Err(_) if scope.missed() => Meaning::Pending { value, section, address },
            Err(fault) => return Err(fault),
        };
        self.define(name, Binding::Variable, meaning)
    }

    /// The symbols as the statement at `span` sees them, when its code goes to `address`.
    #[inline]
    pub fn scope(&self, span: Span, section: usize, address: u64) -> Scope<'_, 'a> {
        let (position, miss) = (span.start, Cell::new(None));
        Scope {
            table: self,
            position,
            user: position,
            section,
            address,
            depth: 0,
            stand_in: None,
            shift: 0,
            names_label: Cell::new(false),
            miss,
        }
    }
}

#[derive(Clone)]
pub struct Scope<'table, 'a> {
    table: &'table SymbolTable<'a>,
    position: usize,
    /// Where the statement is that needs the value, however many assignments lie between.
    user: usize,
    section: usize,
    pub address: u64,
    depth: usize,
    stand_in: Option<Symbol>,
    /// What is added to the address of every label.
    shift: u64,
    names_label: Cell<bool>,
    miss: Cell<Option<Miss>>,
}

impl<'a> Scope<'_, 'a> {
    /// The version of the listing that this statement is in.
    #[inline]
    pub fn version(&self) -> ListingVersion {
        let versions = &self.table.versions;
        let stated = versions[..versions.partition_point(|&(start, _)| start < self.user)].last();
        stated.map_or(ListingVersion::CURRENT, |&(_, version)| version)
    }

    /// The parser for this statement.
    #[inline]
    pub fn parser(&self, target: Target) -> Parser<'_> {
        let parser = Parser::new(target).in_stream().listing_version(self.version());
        parser.address(self.address).symbols(self)
    }

    /// Whether it was asked for a name that has no value.
    pub fn missed(&self) -> bool {
        self.miss.get().is_some()
    }

    /// Whether the last such name was that of a local label, which may yet come.
    pub fn awaits_local_label(&self) -> bool {
        matches!(self.miss.get(), Some(Miss::LaterLabel)) && self.stand_in.is_none()
    }

    /// Takes each such name for a label here, which any branch can reach.
    pub fn with_stand_ins(self) -> Self {
        Self { stand_in: Some(Symbol::Address(self.address)), ..self }
    }

    /// The same symbols, if the code were loaded `distance` bytes further on.
    pub fn moved(&self, distance: u64) -> Self {
        let [shift, address] = [self.shift, self.address].map(|it| it.wrapping_add(distance));
        Self { shift, address, ..self.clone() }
    }

    /// Whether `value`, which `work_out` has given in this scope, depends on where the code is loaded.
    pub fn is_absolute<T: PartialEq>(
        &self,
        value: T,
        work_out: impl Fn(&Self) -> Option<T>,
    ) -> bool {
        const ELSEWHERE: u64 = 0x100;
        self.names_label.get()
            && self.stand_in.is_none()
            && work_out(&self.moved(ELSEWHERE)) != Some(value)
    }

    fn meaning_of(&self, value: Span) -> Result<Meaning<'a>, Diagnostic> {
        let evaluate = |scope: &Self| super::reference::evaluate(value, scope);
        Ok(match evaluate(self)? {
            Symbol::Constant(value) => Meaning::Constant(value),
            symbol @ Symbol::Address(address) => {
                match self.is_absolute(symbol, |it| evaluate(it).ok()) {
                    true => Meaning::Address { section: self.section, address },
                    false => Meaning::Distance(address),
                }
            }
            _ => Meaning::Unusable(Miss::Unsettled),
        })
    }

    /// Whether `name` has no value, and will get none.
    pub fn lacks(&self, name: &str) -> bool {
        self.table.is_complete && self.look_up(name).is_err()
    }

    /// The library's complaint about the text of `span`, with the reason for an unknown symbol.
    pub fn explain(&self, span: Span, error: gpuisa::Error) -> Diagnostic {
        let reason = match self.miss.get().filter(|_| error.kind() == ErrorKind::UnknownSymbol) {
            None | Some(Miss::Undefined | Miss::LaterLabel) => {
                return Diagnostic::within(span, error);
            }
            Some(Miss::InData) => "is in a data section, which is left out: this needs a linker",
            Some(Miss::InOtherSection) => "is in another section: this needs a linker",
            Some(Miss::Repeated) => "stands at several places of the listing",
            Some(Miss::Unsettled) => &format!(
                "is assigned from itself, from one that has no value, or through more than {SYMBOL_DEPTH} later ones"
            ),
        };
        Diagnostic { message: format!("this symbol {reason}"), ..Diagnostic::within(span, error) }
    }

    fn look_up(&self, name: &str) -> Result<Symbol, Miss> {
        let in_section = |section, address: u64| {
            self.names_label.set(true);
            let is_here = section == self.section;
            is_here
                .then(|| Symbol::Address(address.wrapping_add(self.shift)))
                .ok_or(Miss::InOtherSection)
        };
        if name == "." {
            return in_section(self.section, self.address.wrapping_sub(self.shift));
        }
        let Some(definition) = self.definition(name) else {
            if name.starts_with(".L") && !self.table.is_complete {
                return Err(Miss::LaterLabel);
            }
            let outside = self.table.locate.and_then(|locate| locate(name));
            return outside
                .ok_or(Miss::Undefined)
                .and_then(|it| in_section(it.section, it.address));
        };
        match self.settle(definition) {
            // Room was kept for an address, so even a small constant must take a literal.
            Meaning::Constant(value)
                if self.depth == 0 && definition.known_from.get() > self.position =>
            {
                Ok(Symbol::Address(value as u64))
            }
            Meaning::Constant(value) => Ok(Symbol::Constant(value)),
            Meaning::Address { section, address } => in_section(section, address),
            Meaning::Distance(distance) => Ok(Symbol::Address(distance)),
            Meaning::Pending { .. } => Err(Miss::Unsettled),
            Meaning::Unusable(miss) => Err(miss),
        }
    }

    /// The latest definition, or else the first. `1b` is the latest label `1`, and `1f` the next.
    fn definition(&self, name: &str) -> Option<&Definition<'a>> {
        let number = name.strip_suffix(['b', 'B', 'f', 'F']).filter(|digits| is_number(digits));
        let all = self.table.names.get(number.unwrap_or(name))?;
        let (earlier, later) = all.split_at(all.partition_point(|it| it.position < self.position));
        match number {
            None => earlier.last().or(later.first()),
            Some(_) if name.ends_with(['b', 'B']) => earlier.last(),
            Some(_) => later.first(),
        }
    }

    fn settle(&self, definition: &Definition<'a>) -> Meaning<'a> {
        let meaning = definition.meaning.get();
        let Meaning::Pending { value, section, address } = meaning else { return meaning };
        if self.depth == SYMBOL_DEPTH {
            return meaning;
        }
        let (position, depth, miss) = (definition.position, self.depth + 1, Cell::new(None));
        let scope = Self {
            position,
            section,
            address,
            depth,
            stand_in: None,
            shift: 0,
            miss,
            ..self.clone()
        };
        // While it is being worked out it has no value, which ends a cycle.
        definition.meaning.set(Meaning::Unusable(Miss::Unsettled));
        match scope.meaning_of(value) {
            Ok(meaning) => {
                definition.meaning.set(meaning);
                definition.known_from.set(if self.table.is_complete {
                    usize::MAX
                } else {
                    self.user
                });
            }
            Err(_) => definition.meaning.set(meaning),
        }
        definition.meaning.get()
    }
}

impl Symbols for Scope<'_, '_> {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        self.look_up(name).inspect_err(|&miss| self.miss.set(Some(miss))).ok().or(self.stand_in)
    }
}
