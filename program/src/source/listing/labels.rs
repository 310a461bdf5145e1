//! Numbers the places of some code that other code refers to. It takes a few bits for each word, however
//! many branches there are.

use std::ops::Range;

use crate::model::{References, Words};
use crate::source::statement::is_name;

/// What the name of every such label starts with.
pub const PREFIX: &str = ".L";

/// How many bytes of code share an entry of [`Labels::before`].
const BLOCK: u64 = 2048;

/// The addresses that get a label.
pub struct Labels {
    /// That of the first block.
    start: u64,
    words: Words,
    /// The number of the first label in each block.
    before: Vec<usize>,
    /// The number behind the last.
    pub end: usize,
}

impl Labels {
    /// Those of the branches' targets and of `others` that are in `range`. A place within an instruction
    /// has no line, and so gets no label.
    pub fn new(
        range: Range<u64>,
        references: &References,
        others: &[u64],
        first_number: usize,
    ) -> Self {
        let blocks = range.start - range.start % BLOCK..range.end;
        let mut words = Words::new(blocks.clone());
        let targets = references.branch_targets.within(range).chain(others.iter().copied());
        targets.filter(|&it| references.starts.contains(it)).for_each(|it| words.insert(it));
        let (mut before, mut end) = (Vec::new(), first_number);
        for start in blocks.clone().step_by(BLOCK as usize) {
            before.push(end);
            end += words.count(start..start.saturating_add(BLOCK));
        }
        Self { start: blocks.start, words, before, end }
    }

    #[inline]
    pub fn has(&self, address: u64) -> bool {
        self.words.contains(address)
    }

    pub fn number_at(&self, address: u64) -> Option<usize> {
        self.has(address).then(|| self.count_before(address))
    }

    /// For an address up to the last label's.
    pub fn count_before(&self, address: u64) -> usize {
        let block = (address - self.start) / BLOCK;
        self.before[block as usize] + self.words.count(address - address % BLOCK..address)
    }
}

/// Whether a symbol's name can be read back as a label.
pub fn is_label(name: &str) -> bool {
    is_name(name) && !name.starts_with(PREFIX)
}
