//! New code for one function.

use std::collections::HashMap;

use super::functions::Function;
use crate::input::program::{Item, Part};

pub struct Change<'a> {
    pub function: Function<'a>,
    pub old: &'a Part<'a>,
    /// As long as the old code.
    pub code: Vec<u8>,
    /// By a line's new address, the one that its comment gives.
    pub origins: HashMap<u64, u64>,
}

impl<'a> Change<'a> {
    /// One that changes nothing yet.
    pub fn new(function: Function<'a>) -> Self {
        Self {
            function,
            old: function.part,
            code: function.part.code.into(),
            origins: HashMap::new(),
        }
    }

    pub fn new_items(&self) -> impl Iterator<Item = Item<'_>> {
        Part { symbol: None, code: &self.code, ..*self.old }.items()
    }

    /// The new instructions that were not at their address before.
    pub fn changed_items(&self) -> impl Iterator<Item = Item<'_>> {
        self.new_items().filter(|item| !self.keeps(item))
    }

    /// Whether the old and the new code agree in the bytes of `item`.
    pub fn keeps(&self, item: &Item) -> bool {
        let start = (item.address - self.old.address) as usize;
        let range = start..start + item.bytes.len();
        self.code[range.clone()] == self.old.code[range]
    }

    pub fn place(&self, address: u64) -> String {
        self.function.place(address)
    }
}
