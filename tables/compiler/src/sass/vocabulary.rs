//! The names in forms that have numbers which never change.

use super::{Form, Kind, Slot};
use crate::numbers::{self, Numbers};
use crate::source::{Line, Result};

/// `INVALID0` has this number, in the lists of modifiers and of keywords.
pub(super) const FIRST_INVALID: u16 = 0xfe00;
/// `???0` has this one.
pub(super) const FIRST_UNNAMED: u16 = 0xff00;

/// One of the append-only lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum List {
    Opcodes,
    Modifiers,
    Keywords,
    /// All that follows an operand has one number.
    Suffixes,
}

impl List {
    /// Every list.
    pub const ALL: [Self; 4] = [Self::Opcodes, Self::Modifiers, Self::Keywords, Self::Suffixes];

    /// The one with the names that `slot` can have.
    pub(super) fn for_operand(slot: &Slot) -> Self {
        if slot.kind == Kind::Keyword { Self::Keywords } else { Self::Suffixes }
    }

    /// Its names and numbers.
    pub fn of(self, numbers: &Numbers) -> &numbers::List {
        match self {
            Self::Opcodes => &numbers.sass.opcodes,
            Self::Modifiers => &numbers.sass.modifiers,
            Self::Keywords => &numbers.sass_keywords,
            Self::Suffixes => &numbers.sass_suffixes,
        }
    }

    /// The number of a name that only spells a reserved value, and so is in no list.
    fn reserved(self, name: &str) -> Option<u16> {
        let number =
            |prefix, first| Some(first + u16::from(name.strip_prefix(prefix)?.parse::<u8>().ok()?));
        let number = number("INVALID", FIRST_INVALID).or(number("???", FIRST_UNNAMED));
        number.filter(|_| matches!(self, Self::Modifiers | Self::Keywords))
    }

    /// The number of `name`, if it has one.
    pub(super) fn find(self, numbers: &Numbers, name: &str) -> Option<u16> {
        self.reserved(name).or_else(|| self.of(numbers).find(name))
    }

    pub(super) fn number(self, numbers: &Numbers, name: &str, line: &Line) -> Result<u16> {
        self.reserved(name).map_or_else(|| self.of(numbers).number(name, line), Ok)
    }
}

/// Each name in `form` that needs a number.
pub fn names(form: &Form) -> impl Iterator<Item = (List, &str)> {
    let phrases = form.modifiers.iter().flat_map(|table| table.entries.iter().flatten());
    let phrases = phrases.chain(form.aliases.iter().map(|alias| &alias.suffix));
    let modifiers =
        phrases.flat_map(|phrase| phrase.split('.')).map(|name| (List::Modifiers, name));
    let others = form.slots.iter().flat_map(|slot| {
        let list = List::for_operand(slot);
        let names = slot.names.iter().flat_map(|table| table.entries.iter().flatten());
        names.map(move |name| (list, name.as_str()))
    });
    let all = [(List::Opcodes, form.mnemonic.as_str())].into_iter().chain(modifiers).chain(others);
    all.filter(|(list, name)| !name.is_empty() && list.reserved(name).is_none())
}
