//! The symbols as one statement sees them.

mod names;

use std::cell::Cell;

use gpuisa::text::{ListingVersion, Parser, Symbol, Symbols};
use gpuisa::{ErrorKind, Target};

use super::limits::SYMBOL_DEPTH;
use super::symbols::{Here, Meaning, Miss, Step, SymbolTable};
use super::text::Span;
use super::value::{Fault, Reference, Value};
use crate::Diagnostic;
use crate::model::Place;
use crate::object::amd::directives::FUNCTIONS;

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
