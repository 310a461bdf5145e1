//! The symbols as one statement sees them.

use std::cell::Cell;

use gpuisa::text::{ListingVersion, Parser, Symbol, Symbols};
use gpuisa::{ErrorKind, Target};

use super::limits::SYMBOL_DEPTH;
use super::statement::{is_name, is_number};
use super::symbols::{Binding, Definition, Meaning, Miss, SymbolTable};
use super::text::Span;
use crate::Diagnostic;
use crate::model::{Named, Place};
use crate::object::amd::RelocationKind;

/// A place that a statement names.
#[derive(Clone, Copy, PartialEq)]
pub enum Referent {
    /// A label of the text, in the section of its chunk.
    Label(Place),
    /// What the patched file has under that name.
    InFile(Named),
}

/// The places that a statement has named.
#[derive(Clone, Copy, PartialEq)]
pub enum Mentions {
    None,
    /// With the kind that a suffix such as `@rel32@lo` gives.
    One(Referent, Option<RelocationKind>),
    Several,
}

impl<'a> SymbolTable<'a> {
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
            probe: None,
            mentions: Cell::new(Mentions::None),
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
    /// The address that every place is taken to have.
    probe: Option<u64>,
    mentions: Cell<Mentions>,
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
        let probe = self.table.file.map(|_| self.address);
        Self { stand_in: Some(Symbol::Address(self.address)), probe, ..self }
    }

    /// Takes every place to be at `address`, wherever it is, to learn what a statement makes of it.
    pub fn probing(&self, address: u64) -> Self {
        Self { probe: Some(address), mentions: Cell::new(Mentions::None), ..self.clone() }
    }

    /// The places that it has been asked for.
    pub fn mentions(&self) -> Mentions {
        self.mentions.get()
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
        self.mentions() != Mentions::None
            && self.stand_in.is_none()
            && self.probe.is_none()
            && work_out(&self.moved(ELSEWHERE)) != Some(value)
    }

    /// The value of the expression that fills `span`.
    fn evaluate(&self, span: Span) -> Result<Symbol, Diagnostic> {
        let evaluated = gpuisa::text::evaluate(span.text, self);
        let (value, rest) = evaluated.map_err(|error| self.explain(span, error))?;
        match span.split_at(span.text.len() - rest.len()).1 {
            rest if rest.is_at_end() => Ok(value),
            rest => {
                Err(Diagnostic::error(rest.without_comment(), "expected the value to end here"))
            }
        }
    }

    /// The same as a number.
    pub fn number(&self, span: Span) -> Result<i64, Diagnostic> {
        match self.evaluate(span)? {
            Symbol::Constant(value) => Ok(value),
            Symbol::Address(address) => Ok(address as i64),
            _ => Err(Diagnostic::error(span, "expected a number or an address")),
        }
    }

    fn meaning_of(&self, value: Span) -> Result<Meaning<'a>, Diagnostic> {
        let evaluate = |scope: &Self| scope.evaluate(value);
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
        let is_in_file = self.table.file.and_then(|file| file.get(name)?.place).is_some();
        self.table.is_complete && !is_in_file && self.clone().look_up(name).is_err()
    }

    /// The library's complaint about the text of `span`, with the reason for an unknown symbol.
    pub fn explain(&self, span: Span, error: gpuisa::Error) -> Diagnostic {
        let reason = match self.miss.get().filter(|_| error.kind() == ErrorKind::UnknownSymbol) {
            None | Some(Miss::Undefined | Miss::LaterLabel) => {
                return Diagnostic::within(span, error);
            }
            Some(Miss::InData) => "is in a data section, which is left out: this needs a linker",
            Some(Miss::InOtherSection) => "is in another section: this needs a linker",
            Some(Miss::UnknownSuffix) => "has a suffix that names no kind of relocation",
            Some(Miss::Suffixed) => "can stand only alone in an instruction, with a number added",
            Some(Miss::External) => "is not defined here: this needs a linker",
            Some(Miss::Repeated) => "stands at several places of the listing",
            Some(Miss::Unsettled) => &format!(
                "is assigned from itself, from one that has no value, or through more than {SYMBOL_DEPTH} later ones"
            ),
        };
        Diagnostic { message: format!("this symbol {reason}"), ..Diagnostic::within(span, error) }
    }

    fn look_up(&self, name: &str) -> Result<Symbol, Miss> {
        let (name, kind) = match name.find('@').filter(|_| !self.table.names.contains_key(name)) {
            Some(at) => (
                &name[..at],
                Some(RelocationKind::spelled(&name[at..]).ok_or(Miss::UnknownSuffix)?),
            ),
            None => (name, None),
        };
        let in_section =
            |section, address| self.value_of(Referent::Label(Place { section, address }), kind);
        if name == "." {
            return in_section(self.section, self.address.wrapping_sub(self.shift));
        }
        let definition = self.definition(name);
        // A listing tells `asm` with `.set` how far away the rest of its file is.
        let is_label = definition.is_some_and(|it| it.binding == Binding::Label);
        if let Some(named) = self.table.file.and_then(|file| file.get(name))
            && (definition.is_none() || kind.is_some() && !is_label)
        {
            return self.value_of(Referent::InFile(named), kind);
        }
        let Some(definition) = definition else {
            let may_come = name.starts_with(".L") && !self.table.is_complete;
            return Err(match kind {
                _ if may_come => Miss::LaterLabel,
                Some(_) => Miss::External,
                None => Miss::Undefined,
            });
        };
        match self.settle(definition) {
            Meaning::Constant(_) | Meaning::Distance(_) if kind.is_some() => Err(Miss::Suffixed),
            // Room was kept for an address, so even a small constant must take a literal.
            Meaning::Constant(value)
                if self.depth == 0 && definition.known_from.get() > self.position =>
            {
                Ok(Symbol::Address(value as u64))
            }
            Meaning::Constant(value) => Ok(Symbol::Constant(value)),
            Meaning::Address { section, address } => in_section(section, address),
            Meaning::Distance(distance) => {
                self.mentions.set(Mentions::Several);
                Ok(Symbol::Address(distance))
            }
            Meaning::Pending { .. } => Err(Miss::Unsettled),
            Meaning::Unusable(miss) => Err(miss),
        }
    }

    fn value_of(&self, referent: Referent, kind: Option<RelocationKind>) -> Result<Symbol, Miss> {
        // The parser may ask for the name by itself too, to tell it from a register's.
        self.mentions.set(match self.mentions() {
            Mentions::None => Mentions::One(referent, kind),
            Mentions::One(same, earlier) if same == referent => {
                Mentions::One(referent, kind.or(earlier))
            }
            _ => Mentions::Several,
        });
        match (self.probe, referent) {
            (Some(address), _) => Ok(Symbol::Address(address)),
            _ if kind.is_some() => Err(Miss::Suffixed),
            (_, Referent::Label(label)) if label.section == self.section => {
                Ok(Symbol::Address(label.address.wrapping_add(self.shift)))
            }
            _ => Err(Miss::InOtherSection),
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
            probe: None,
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
