//! Labels and assigned symbols, as each line of the text sees them.

use std::cell::Cell;
use std::collections::HashMap;

use gpuisa::text::{Symbol, Symbols};

use super::statement::is_name;
use crate::diagnostic::Diagnostic;
use crate::input::text::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Defined once.
    Label,
    /// May be assigned again.
    Variable,
}

struct Definition {
    /// Where in the text it is.
    position: usize,
    binding: Binding,
    value: Symbol,
}

/// Keeps every definition of each name in order, because a fix-up must see those of its own line.
#[derive(Default)]
pub struct SymbolTable<'a>(HashMap<&'a str, Vec<Definition>>);

impl<'a> SymbolTable<'a> {
    pub fn define(
        &mut self,
        name: Span<'a>,
        binding: Binding,
        value: Symbol,
    ) -> Result<(), Diagnostic> {
        if !is_name(name.text) {
            return Err(Diagnostic::error(name, "expected a symbol's name"));
        }
        let definitions = self.0.entry(name.text).or_default();
        if definitions.last().is_some_and(|last| [last.binding, binding].contains(&Binding::Label))
        {
            return Err(Diagnostic::error(
                name,
                format_args!("`{}` is already defined", name.text),
            ));
        }
        definitions.push(Definition { position: name.start, binding, value });
        Ok(())
    }

    /// The symbols as the statement at `span` sees them, when its code goes to `address`.
    pub fn scope(&self, span: Span, address: u64) -> Scope<'_> {
        let position = span.start;
        Scope { table: self, position, address, stand_in: None, missed: Cell::new(false) }
    }
}

pub struct Scope<'a> {
    table: &'a SymbolTable<'a>,
    position: usize,
    pub address: u64,
    stand_in: Option<Symbol>,
    missed: Cell<bool>,
}

impl Scope<'_> {
    /// Whether it was asked for a name that is not defined.
    pub fn missed(&self) -> bool {
        self.missed.get()
    }

    /// Takes each name that is not defined for a label here, which any branch can reach.
    pub fn with_stand_ins(self) -> Self {
        Self { stand_in: Some(Symbol::Address(self.address)), ..self }
    }
}

impl Symbols for Scope<'_> {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        if name == "." {
            return Some(Symbol::Address(self.address));
        }
        let Some(definitions) = self.table.0.get(name) else {
            self.missed.set(true);
            return self.stand_in;
        };
        let earlier = definitions.partition_point(|definition| definition.position < self.position);
        match (definitions[..earlier].last(), definitions.first()?.value) {
            (Some(latest), _) => Some(latest.value),
            // Room was kept for an address, so even a small constant must take a literal.
            (None, Symbol::Constant(value)) => Some(Symbol::Address(value as u64)),
            (None, value) => Some(value),
        }
    }
}
