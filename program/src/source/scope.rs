//! The symbols as one statement sees them.

use std::cell::Cell;

use gpuisa::text::{ListingVersion, Parser, Symbol, Symbols};
use gpuisa::{ErrorKind, Target};

use super::limits::SYMBOL_DEPTH;
use super::predefined::Predefined;
use super::start::start_symbol;
use super::statement::{is_number, is_temporary};
use super::symbols::{Binding, Definition, Here, Meaning, Miss, Step, SymbolTable};
use super::text::Span;
use super::value::{Anchor, Fault, Reference, Value};
use crate::Diagnostic;
use crate::model::Place;
use crate::object::amd::RelocationKind;
use crate::object::amd::directives::{FUNCTIONS, function};

const UNLINKABLE: &str =
    "only a number can be added to an address, or another address of its section taken from it";

#[derive(Clone)]
pub struct Scope<'a> {
    table: &'a SymbolTable<'a>,
    here: Here,
    /// The step of the statement that needs the value, however many assignments lie between.
    user: Step,
    depth: usize,
    unknown: Unknown,
    /// The address that every reference is taken to have.
    stand_in: Option<u64>,
    miss: Cell<Option<Miss>>,
    found: Cell<Found>,
}

/// What becomes of a name that has no value.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    Fails,
    /// It is a label here, which any branch can reach.
    IsGuessed,
    /// It is another file's.
    IsExternal,
}

/// What the parser has handed back of an instruction's operands. Each address is that of the text.
#[derive(Clone, Copy)]
pub enum Found {
    Numbers,
    Distance,
    Reference(Reference, *const str),
    Unlinkable(&'static str, *const str),
    Guess,
}

impl SymbolTable<'_> {
    #[inline]
    pub fn scope(&self, here: Here) -> Scope<'_> {
        let (miss, found) = (None.into(), Found::Numbers.into());
        // In a patch, layout has the last word on every address.
        let stand_in = self.file.map(|_| here.place.address);
        Scope {
            table: self,
            here,
            user: here.step,
            depth: 0,
            unknown: Unknown::Fails,
            stand_in,
            miss,
            found,
        }
    }
}

impl Scope<'_> {
    pub fn place(&self) -> Place {
        self.here.place
    }

    #[inline]
    pub fn address(&self) -> u64 {
        self.here.place.address
    }

    /// The version of the listing that this statement is in.
    #[inline]
    pub fn version(&self) -> ListingVersion {
        self.table.versions.at(self.user).copied().unwrap_or(ListingVersion::CURRENT)
    }

    /// The parser for this statement.
    #[inline]
    pub fn parser(&self, target: Target) -> Parser<'_> {
        let parser = Parser::new(target).in_stream().listing_version(self.version());
        parser.address(self.address()).symbols(self)
    }

    /// Whether it was asked for a name that has no value.
    pub fn missed(&self) -> bool {
        self.miss.get().is_some()
    }

    #[inline]
    pub fn found(&self) -> Found {
        self.found.get()
    }

    /// A fresh one for the same statement.
    pub fn where_unknown(&self, unknown: Unknown) -> Self {
        Self { unknown, miss: None.into(), found: Found::Numbers.into(), ..*self }
    }

    /// A fresh one in which every reference is to `address`, to learn what a statement makes of it.
    pub fn probing(&self, address: u64) -> Self {
        Self { stand_in: Some(address), ..self.where_unknown(self.unknown) }
    }

    /// The value of the expression that `span` starts with, and the rest.
    pub fn leading_value<'s>(&self, span: Span<'s>) -> Result<(Value, Span<'s>), Diagnostic> {
        match Value::of(span.text, |name| self.noted(name).map(|(value, _)| value)) {
            Ok((value, rest)) => Ok((value, span.split_at(span.text.len() - rest.len()).1)),
            Err(Fault::Syntax(error)) => Err(self.explain(span, error)),
            Err(Fault::Unlinkable) => Err(Diagnostic::error(span, UNLINKABLE)),
        }
    }

    /// The value of the expression that fills `span`.
    pub fn value(&self, span: Span) -> Result<Value, Diagnostic> {
        match self.leading_value(span)? {
            (value, rest) if rest.is_at_end() => Ok(value),
            (_, rest) => {
                Err(Diagnostic::error(rest.without_comment(), "expected the value to end here"))
            }
        }
    }

    /// The same, which must not depend on where the code is loaded.
    pub fn number(&self, span: Span) -> Result<i64, Diagnostic> {
        as_number(self.value(span)?, span)
    }

    /// The same, or an address in this section.
    pub fn address_or_number(&self, span: Span) -> Result<u64, Diagnostic> {
        match self.value(span)? {
            Value::Reference(it) if let Some(address) = it.within(self.place().section) => {
                Ok(address)
            }
            value => as_number(value, span).map(|number| number as u64),
        }
    }

    /// What a symbol stands for, whatever its name looks like.
    pub fn named(&self, name: &str) -> Option<Value> {
        self.value_of(name, self.definition(name), None).ok().map(|(value, _)| value)
    }

    /// Whether `name` has no value, and will get none.
    pub fn lacks(&self, name: &str) -> bool {
        let is_in_file = self.table.file.and_then(|file| file.get(name)?.place).is_some();
        self.table.is_complete && !is_in_file && self.look_up(name).is_err()
    }

    /// Whether the text has given `name` a value so far.
    pub fn defines(&self, name: &str) -> bool {
        let definition = self.definition(name);
        let definition = definition.filter(|(_, it)| it.step < self.here.step);
        definition.is_some_and(|(_, it)| !matches!(self.settle(it), Meaning::Pending(_)))
            || self.start(name).is_some()
    }

    /// The library's complaint about the text of `span`, with the reason for an unknown symbol.
    pub fn explain(&self, span: Span, error: gpuisa::Error) -> Diagnostic {
        let reason = match self.miss.get().filter(|_| error.kind() == ErrorKind::UnknownSymbol) {
            None | Some(Miss::Undefined | Miss::LaterLabel) => {
                return Diagnostic::within(span, error);
            }
            Some(Miss::InData) => "is in a data section, which is left out: this needs a linker",
            Some(Miss::UnknownSuffix) => "has a suffix that names no kind of relocation",
            Some(Miss::Suffixed) => "is no address, and so takes no suffix",
            Some(Miss::External) => "is not defined here: this needs a linker",
            Some(Miss::Repeated) => "stands at several places of the listing",
            Some(Miss::Unsettled) => &format!(
                "is assigned from itself, from one that has no value, or through more than {SYMBOL_DEPTH} later ones"
            ),
        };
        Diagnostic { message: format!("this symbol {reason}"), ..Diagnostic::within(span, error) }
    }

    #[inline]
    fn noted(&self, name: &str) -> Option<(Value, Step)> {
        self.look_up(name).inspect_err(|&miss| self.miss.set(Some(miss))).ok()
    }

    /// With the step from which it is known.
    fn look_up(&self, name: &str) -> Result<(Value, Step), Miss> {
        let found = self.definition(name);
        let Some(at) = found.is_none().then(|| name.find(['@', '('])).flatten() else {
            return self.value_of(name, found, None);
        };
        let (name, rest) = name.split_at(at);
        if let Some(arguments) = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            return Ok((Value::Constant(self.call(name, arguments).ok_or(Miss::Undefined)?), 0));
        }
        let kind = RelocationKind::spelled(rest).ok_or(Miss::UnknownSuffix)?;
        self.value_of(name, self.definition(name), Some(kind))
    }

    #[inline]
    fn value_of(
        &self,
        name: &str,
        found: Option<(usize, &Definition)>,
        kind: Option<RelocationKind>,
    ) -> Result<(Value, Step), Miss> {
        let reference = |anchor| Ok((Value::Reference(Reference::to(anchor, kind)), 0));
        // A listing tells `asm` with `.set` how far away the rest of its file is.
        let yields = |(_, it): (_, &Definition)| kind.is_some() && it.binding != Binding::Label;
        if let Some(named) = self.table.file.and_then(|file| file.get(name))
            && found.is_none_or(yields)
        {
            return reference(Anchor::InFile(named));
        }
        let Some((number, definition)) = found else {
            let is_local = is_temporary(name);
            return match self.predefined(name) {
                _ if name == "." && self.here.is_left_out => Err(Miss::InData),
                _ if name == "." => reference(Anchor::Label(self.here.place, None)),
                Some(value) if kind.is_none() => Ok((Value::Constant(value), 0)),
                // A label of that name may yet come.
                _ if let Some(&start) =
                    self.table.sections.get(name).filter(|_| self.table.is_complete) =>
                {
                    reference(Anchor::Label(start, None))
                }
                _ if (is_local || kind.is_some()) && !self.table.is_complete => {
                    Err(Miss::LaterLabel)
                }
                _ if self.unknown == Unknown::IsExternal
                    && !is_local
                    && !name.starts_with('.')
                    && !FUNCTIONS.contains(&name) =>
                {
                    reference(Anchor::External(self.table.external_number(name)))
                }
                _ => Err(if kind.is_some() { Miss::External } else { Miss::Undefined }),
            };
        };
        match self.settle(definition) {
            Meaning::Known(Value::Reference(it)) => match it.place() {
                Some(place) => reference(Anchor::Label(place, Some(number))),
                None if it.kind.and(kind).is_some() => Err(Miss::Suffixed),
                None => Ok((Value::Reference(Reference { kind: it.kind.or(kind), ..it }), 0)),
            },
            Meaning::Known(_) if kind.is_some() => Err(Miss::Suffixed),
            Meaning::Known(value) => Ok((value, definition.known_from.get())),
            Meaning::Pending(_) => Err(Miss::Unsettled),
            Meaning::Unusable(miss) => Err(miss),
        }
    }

    /// What the kernel that the statement is in starts with.
    fn start(&self, name: &str) -> Option<Symbol> {
        let (target, kernel) = self.table.kernels.at(self.here.step)?.as_ref()?;
        start_symbol(*target, kernel, name)
    }

    pub fn predefined(&self, name: &str) -> Option<i64> {
        if let Some(Symbol::Constant(value)) = self.start(name) {
            return Some(value);
        }
        let counts = || self.table.register_counts.at(self.here.step).copied().unwrap_or_default();
        Predefined::named(name)?.0.value(self.table.target?, counts())
    }

    /// One of the functions that clang writes, and whose value depends on the chip.
    fn call(&self, name: &str, arguments: &str) -> Option<i64> {
        let inner =
            (self.depth < SYMBOL_DEPTH).then(|| Self { depth: self.depth + 1, ..self.clone() })?;
        let numbers = Span::new(arguments).arguments().map(|it| inner.number(it).ok());
        function(self.table.target?, name, &numbers.collect::<Option<Vec<_>>>()?)
    }

    /// The latest definition, or else the first. `1b` is the latest label `1`, and `1f` the next.
    #[inline]
    fn definition(&self, name: &str) -> Option<(usize, &Definition)> {
        let is_numeric = name.starts_with(|first: char| first.is_ascii_digit());
        let digits =
            name.strip_suffix(['b', 'B', 'f', 'F']).filter(|it| is_numeric && is_number(it));
        let number = self.table.number(digits.unwrap_or(name))?;
        let all = &self.table.entries[number].definitions;
        let (earlier, later) = all.split_at(all.partition_point(|it| it.step < self.here.step));
        let definition = match digits {
            None => earlier.last().or(later.first()),
            Some(_) if name.ends_with(['b', 'B']) => earlier.last(),
            Some(_) => later.first(),
        };
        Some((number, definition?))
    }

    /// Works out a pending value, if it can.
    #[inline]
    pub fn settle(&self, definition: &Definition) -> Meaning {
        let meaning = definition.meaning.get();
        let Meaning::Pending(index) = meaning else { return meaning };
        if self.depth == SYMBOL_DEPTH {
            return meaning;
        }
        let (text, here) = &self.table.pending[index];
        let scope = Self { here: *here, depth: self.depth + 1, ..self.where_unknown(self.unknown) };
        // While it is being worked out it has no value, which ends a cycle.
        definition.meaning.set(Meaning::Unusable(Miss::Unsettled));
        definition.meaning.set(scope.value(text.span()).map_or(meaning, Meaning::Known));
        definition.known_from.set(if self.table.is_complete { Step::MAX } else { self.user });
        definition.meaning.get()
    }
}

impl Symbols for Scope<'_> {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        if name.starts_with('.')
            && let Some(register @ Symbol::Register(_)) = self.start(name)
        {
            return Some(register);
        }
        match self.noted(name) {
            // Room was kept for an address, so even a small constant from further down takes a literal.
            Some((Value::Constant(value), known_from)) if known_from <= self.here.step => {
                Some(Symbol::Constant(value))
            }
            Some((Value::Constant(value) | Value::Distance(value), _)) => {
                Some(Symbol::Address(value as u64))
            }
            Some((Value::Reference(reference), _)) => Some(Symbol::Address(reference.number())),
            None if FUNCTIONS.contains(&name) => None,
            None if self.unknown == Unknown::IsGuessed
                || self.miss.get() == Some(Miss::LaterLabel) =>
            {
                self.found.set(Found::Guess);
                Some(Symbol::Address(self.address()))
            }
            None => None,
        }
    }

    fn refer(&self, expression: &str, _: u64) -> u64 {
        let (earlier, stand_in) = (self.found(), self.stand_in.unwrap_or(self.address()));
        if let Found::Guess | Found::Unlinkable(..) = earlier {
            return stand_in;
        }
        let (found, value) = match (self.value(Span::new(expression)), earlier) {
            (Ok(Value::Constant(value)), _) => (earlier, value as u64),
            (Ok(Value::Distance(value)), Found::Numbers | Found::Distance) => {
                (Found::Distance, value as u64)
            }
            (Ok(Value::Reference(reference)), _)
                if matches!(earlier, Found::Numbers)
                    || matches!(earlier, Found::Reference(same, _) if same == reference) =>
            {
                let known =
                    reference.within(self.here.place.section).filter(|_| self.stand_in.is_none());
                (Found::Reference(reference, expression), known.unwrap_or(stand_in))
            }
            (Ok(_), _) => (
                Found::Unlinkable("an instruction can name only one address", expression),
                stand_in,
            ),
            (Err(_), _) => (Found::Unlinkable(UNLINKABLE, expression), stand_in),
        };
        self.found.set(found);
        value
    }
}

pub fn as_number(value: Value, span: Span) -> Result<i64, Diagnostic> {
    match value {
        Value::Constant(number) | Value::Distance(number) => Ok(number),
        Value::Reference(_) => {
            Err(Diagnostic::error(span, "expected a number, and not an address"))
        }
    }
}
