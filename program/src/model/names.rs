//! Finds a module's symbols and sections by name.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use super::module::{Module, SymbolKind};
use super::reference::Place;
use crate::Result;
use crate::error::error;

pub(crate) struct Names<'a> {
    pub module: &'a Module<'a>,
    all: HashMap<Cow<'a, str>, Named>,
    /// The index of a symbol at each place that has one.
    by_place: OnceCell<HashMap<Place, usize>>,
}

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Named {
    /// `None` for a symbol of another file.
    pub place: Option<Place>,
    /// The index of its symbol. A section may have none.
    pub symbol: Option<usize>,
}

impl<'a> Names<'a> {
    /// Of several with one name, the first in the code counts, as it does in a listing.
    pub fn new(module: &'a Module<'a>) -> Self {
        let mut symbols =
            Vec::from_iter(module.symbols.iter().enumerate().filter(|(_, it)| !it.name.is_empty()));
        let is_code = |place: Place| module.sections[place.section].is_code();
        symbols.sort_by_key(|(_, it)| {
            (it.kind == SymbolKind::Section, !it.place.is_some_and(is_code), it.place)
        });
        let mut all = HashMap::with_capacity(symbols.len());
        for (index, symbol) in symbols {
            all.entry(Cow::from(&*symbol.name))
                .or_insert(Named { place: symbol.place, symbol: Some(index) });
        }
        for section in &module.sections {
            let Some(name) = section.name.as_deref() else { continue };
            let named = Named { place: Some(section.place(section.address)), symbol: None };
            all.entry(name.into()).or_insert(named);
            all.entry(name.as_bytes().escape_ascii().to_string().into()).or_insert(named);
        }
        Self { module, all, by_place: OnceCell::new() }
    }

    pub fn get(&self, name: &str) -> Option<Named> {
        self.all.get(name).copied()
    }

    /// The place of `name`, if that is in code.
    pub fn in_code(&self, name: &str) -> Option<Place> {
        let place = self.get(name)?.place?;
        let section = &self.module.sections[place.section];
        (section.is_code() && (section.address..=section.end()).contains(&place.address))
            .then_some(place)
    }

    pub fn symbol_at(&self, place: Place) -> Option<usize> {
        let symbols =
            self.module.symbols.iter().enumerate().filter(|(_, it)| it.kind != SymbolKind::Section);
        let all = || symbols.rev().filter_map(|(index, it)| Some((it.place?, index))).collect();
        self.by_place.get_or_init(all).get(&place).copied()
    }

    /// The place in code that a person means: `symbol`, `symbol+offset` or an address.
    pub fn place(&self, text: &str) -> Result<Place> {
        // llvm-objdump has `<name+0x8>`.
        let text =
            text.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(text).trim();
        let (start, offset) = match (self.in_code(text), text.rsplit_once('+')) {
            (Some(start), _) => (Some(start), 0),
            (None, Some((name, offset))) => {
                let (name, offset) = (name.trim(), offset.trim());
                let start = self
                    .in_code(name)
                    .ok_or_else(|| error!(NotFound, "the file has no function `{name}`"))?;
                (
                    Some(start),
                    number(offset).ok_or_else(|| {
                        error!(NotFound, "`{offset}` is not a number, such as 64 or 0x40")
                    })?,
                )
            }
            (None, None) => {
                let neither = || {
                    error!(
                        NotFound,
                        "`{text}` is neither a function of the file nor an address, such as 0x40"
                    )
                };
                (None, number(text).ok_or_else(neither)?)
            }
        };
        let address = start.map_or(0, |it| it.address).saturating_add(offset);
        let sections = start.map_or(&self.module.sections[..], |it| {
            std::slice::from_ref(&self.module.sections[it.section])
        });
        let holders =
            sections.iter().filter(|it| it.is_code() && (it.address..it.end()).contains(&address));
        match Vec::from_iter(holders.take(2).map(|section| section.place(address)))[..] {
            [place] => Ok(place),
            [first, second] => {
                let [first, second] = [first, second].map(|place| self.module.describe(place));
                Err(error!(
                    NotFound,
                    "several sections have the address {text}: write {first} or {second}"
                ))
            }
            _ => Err(error!(NotFound, "there is no code at {text}")),
        }
    }

    pub fn share_function(&self, one: Place, other: Place) -> bool {
        let function = |place: Place| {
            self.module.sections[place.section].part_at(place.address).map(|it| it.function)
        };
        one.section == other.section && function(one) == function(other)
    }
}

/// Decimal, or hex after `0x`. With zeros before it, a number is copied from a listing, and in hex.
fn number(text: &str) -> Option<u64> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).ok(),
        [b'0', _, ..] => u64::from_str_radix(text, 16).ok(),
        _ => text.parse().ok(),
    }
}
