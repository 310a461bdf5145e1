//! The options at the end of a statement: `optional`, `scale=4`.

use std::collections::BTreeMap;

use crate::source::{Line, Result};

pub struct Options<'a> {
    line: &'a Line,
    unread: BTreeMap<&'a str, &'a str>,
}

impl<'a> Options<'a> {
    pub fn new(line: &'a Line, words: &'a [String]) -> Self {
        let unread = words.iter().map(|word| word.split_once('=').unwrap_or((word, ""))).collect();
        Self { line, unread }
    }

    pub fn text(&mut self, name: &str) -> Option<&'a str> {
        self.unread.remove(name)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.text(name).is_some()
    }

    pub fn number(&mut self, name: &str) -> Result<Option<u32>> {
        self.text(name).map(|text| self.line.number(text)).transpose()
    }

    /// A mask such as `0xfff`.
    pub fn low_bits(&mut self, name: &str) -> Result<Option<u32>> {
        match self.number(name)? {
            Some(mask) if mask & (mask + 1) != 0 => {
                Err(self.line.error("expected a mask of low bits"))
            }
            mask => Ok(mask),
        }
    }

    /// Fails on an option that nothing asked for.
    pub fn finish(self) -> Result<()> {
        match self.unread.keys().next() {
            Some(name) => Err(self.line.error(format!("`{name}` means nothing here"))),
            None => Ok(()),
        }
    }
}
