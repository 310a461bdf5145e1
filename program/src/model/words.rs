//! Sets of addresses in code, at one bit for each word, however many they have.

use std::ops::Range;

use fixedbitset::FixedBitSet;

const WORD: u64 = 4;

/// A set of addresses within one section, or at its end.
#[derive(Clone, Debug, Default)]
pub struct Words {
    start: u64,
    bits: FixedBitSet,
}

impl Words {
    pub(crate) fn new(section: Range<u64>) -> Self {
        let count = (section.end - section.start) / WORD + 1;
        Self { start: section.start, bits: FixedBitSet::with_capacity(count as usize) }
    }

    /// It ignores an address outside the section, or one that is not a word's.
    #[inline]
    pub(crate) fn insert(&mut self, address: u64) {
        if let Some(word) = self.word(address) {
            self.bits.insert(word);
        }
    }

    /// Whether it has `address`.
    #[inline]
    pub fn contains(&self, address: u64) -> bool {
        self.word(address).is_some_and(|word| self.bits.contains(word))
    }

    /// Those within `range`, in order. The time is linear in its size.
    #[inline]
    pub fn within(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = u64> {
        let words = self.words(range).filter(|&word| self.bits.contains(word));
        words.map(|word| self.start + word as u64 * WORD)
    }

    /// How many it has within `range`.
    pub(crate) fn count(&self, range: Range<u64>) -> usize {
        self.bits.count_ones(self.words(range))
    }

    /// The first of the few words behind `address` that it has.
    #[inline]
    pub(crate) fn next_after(&self, address: u64) -> Option<u64> {
        const BLOCK: usize = usize::BITS as usize;
        let word = ((address - self.start) / WORD) as usize + 1;
        let block = |index| self.bits.as_slice().get(index).map_or(0, |&bits| bits as u128);
        let ahead = (block(word / BLOCK + 1) << BLOCK | block(word / BLOCK)) >> (word % BLOCK);
        (ahead != 0).then(|| self.start + (word as u64 + u64::from(ahead.trailing_zeros())) * WORD)
    }

    #[inline]
    fn words(&self, range: Range<u64>) -> Range<usize> {
        let word = |address: u64| {
            (address.saturating_sub(self.start).div_ceil(WORD) as usize).min(self.bits.len())
        };
        word(range.start)..word(range.end)
    }

    #[inline]
    fn word(&self, address: u64) -> Option<usize> {
        let offset = Some(address.wrapping_sub(self.start)).filter(|it| it.is_multiple_of(WORD))?;
        usize::try_from(offset / WORD).ok().filter(|&word| word < self.bits.len())
    }
}
