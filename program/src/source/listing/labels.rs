//! Numbers the places of some code that other code refers to. It takes a few bits for each word, however
//! many branches there are.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::model::References;
use crate::source::statement::is_name;

/// What the name of every such label starts with.
pub const PREFIX: &str = ".L";

const WORD: u64 = 4;
/// How many words share an entry of [`Labels::before`].
const BLOCK: usize = 512;

/// The addresses that get a label.
pub struct Labels {
    start: u64,
    /// A bit for each word from `start`.
    words: FixedBitSet,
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
        let start = range.start - range.start % WORD;
        let words = FixedBitSet::with_capacity((range.end - start).div_ceil(WORD) as usize);
        let mut labels = Self { start, words, before: Vec::new(), end: first_number };
        for target in references.branch_targets.within(range).chain(others.iter().copied()) {
            if let Some(word) = labels.word(target).filter(|_| references.starts.contains(target)) {
                labels.words.insert(word);
            }
        }
        for start in (0..labels.words.len()).step_by(BLOCK) {
            labels.before.push(labels.end);
            labels.end += labels.words.count_ones(start..labels.words.len().min(start + BLOCK));
        }
        labels
    }

    #[inline]
    pub fn has(&self, address: u64) -> bool {
        self.word(address).is_some_and(|word| self.words.contains(word))
    }

    pub fn number_at(&self, address: u64) -> Option<usize> {
        self.has(address).then(|| self.count_before(address))
    }

    /// For an address up to the last label's.
    pub fn count_before(&self, address: u64) -> usize {
        let word = (address - self.start).div_ceil(WORD) as usize;
        self.before[word / BLOCK] + self.words.count_ones(word - word % BLOCK..word)
    }

    #[inline]
    fn word(&self, address: u64) -> Option<usize> {
        let offset = Some(address.wrapping_sub(self.start)).filter(|it| it.is_multiple_of(WORD))?;
        usize::try_from(offset / WORD).ok().filter(|&word| word < self.words.len())
    }
}

/// Whether a symbol's name can be read back as a label.
pub fn is_label(name: &str) -> bool {
    is_name(name) && !name.starts_with(PREFIX)
}
