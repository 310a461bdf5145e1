//! Sets of bits within the 128 of an instruction, and the numbers and names that they hold.

use std::fmt::Write;

/// The most runs of consecutive bits that a field can have.
pub const MAX_RUNS: usize = 4;
/// The most bits that a table can have.
pub const MAX_TABLE_BITS: usize = 8;

/// Bit positions, from the one that holds a value's lowest bit.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bits(pub Vec<u8>);

impl Bits {
    /// The bits of `mask`, rising.
    pub fn of(mask: u128) -> Self {
        Self((0..128).filter(|bit| mask >> bit & 1 != 0).collect())
    }

    /// Reads `0..3,7`, ends included.
    pub fn parse(text: &str) -> Option<Self> {
        let mut bits = Vec::new();
        for run in text.split(',') {
            let (first, last) = run.split_once("..").unwrap_or((run, run));
            let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last && last < 128).then(|| bits.extend(first..=last))?;
        }
        Some(Self(bits)).filter(|bits| bits.mask().count_ones() as usize == bits.width())
    }

    /// How many there are.
    pub fn width(&self) -> usize {
        self.0.len()
    }

    /// A word with these bits set.
    pub fn mask(&self) -> u128 {
        self.0.iter().fold(0, |mask, bit| mask | 1 << bit)
    }

    /// Their value in `word`.
    pub fn get(&self, word: u128) -> u128 {
        self.0.iter().rev().fold(0, |value, bit| value << 1 | word >> bit & 1)
    }

    /// A word that holds only as much of `value` as fits.
    pub fn place(&self, value: u128) -> u128 {
        self.0.iter().enumerate().fold(0, |word, (index, bit)| word | (value >> index & 1) << bit)
    }

    /// The start and width of each run of consecutive bits.
    pub fn runs(&self) -> Vec<(u8, u8)> {
        self.0.chunk_by(|low, high| low + 1 == *high).map(|run| (run[0], run.len() as u8)).collect()
    }

    /// The text that [`parse`](Self::parse) reads.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (start, width) in self.runs() {
            let _ = write!(text, "{}{start}", if text.is_empty() { "" } else { "," });
            if width > 1 {
                let _ = write!(text, "..{}", start + width - 1);
            }
        }
        text
    }
}

/// The words that have `value` in the bits of `mask`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Pattern {
    pub mask: u128,
    pub value: u128,
}

impl Pattern {
    /// The words that equal `word` in the bits of `mask`.
    pub fn new(mask: u128, word: u128) -> Self {
        Self { mask, value: word & mask }
    }

    /// Whether `word` is one of them.
    pub fn matches(self, word: u128) -> bool {
        word & self.mask == self.value
    }

    /// The words that match both, if there are any.
    pub fn and(self, other: Self) -> Option<Self> {
        ((self.value ^ other.value) & self.mask & other.mask == 0)
            .then_some(Self { mask: self.mask | other.mask, value: self.value | other.value })
    }

    /// `word`, changed to match.
    pub fn apply(self, word: u128) -> u128 {
        word & !self.mask | self.value
    }
}

/// A number: its bits, shifted left, sign-extended, XORed with `flip`, plus `bias`. Without bits it is
/// the constant `flip`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Field {
    pub bits: Bits,
    pub shift: u8,
    pub signed: bool,
    pub flip: u16,
    pub bias: u8,
}

impl Field {
    /// Its value in `word`.
    pub fn get(&self, word: u128) -> i128 {
        let (raw, width) = (self.bits.get(word) as i128, self.bits.width());
        let negative = self.signed && width > 0 && raw >> (width - 1) != 0;
        let raw = if negative { raw - (1 << width) } else { raw };
        (raw << self.shift ^ i128::from(self.flip)) + i128::from(self.bias)
    }

    /// The words in which it has this value, if it can have it.
    pub fn holding(&self, value: i128) -> Option<Pattern> {
        let raw = ((value - i128::from(self.bias)) ^ i128::from(self.flip)) >> self.shift;
        let word = self.bits.place(raw as u128);
        (self.get(word) == value).then(|| Pattern::new(self.bits.mask(), word))
    }
}

/// A field whose values are spelled as names. Without bits it is one fixed name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Table {
    /// Where it is.
    pub bits: Bits,
    /// The spelling of each value: empty for the default, and `None` for one that the form lacks.
    pub entries: Vec<Option<String>>,
}

impl Table {
    /// One name that takes no bits.
    pub fn constant(name: &str) -> Self {
        Self { bits: Bits::default(), entries: vec![Some(name.to_owned())] }
    }

    /// The spelling of its value in `word`.
    pub fn get(&self, word: u128) -> Option<&str> {
        self.entries[self.bits.get(word) as usize].as_deref()
    }

    /// Each value that it allows, with its spelling.
    pub fn choices(&self) -> impl Iterator<Item = (Pattern, &str)> {
        let mask = self.bits.mask();
        self.entries.iter().enumerate().filter_map(move |(value, entry)| {
            Some((Pattern::new(mask, self.bits.place(value as u128)), entry.as_deref()?))
        })
    }

    /// Whether it allows every value.
    pub fn is_total(&self) -> bool {
        self.entries.iter().all(Option::is_some)
    }
}

/// Whether `text` has one of nvdisasm's spellings of a value without a meaning.
pub fn is_reserved(text: &str) -> bool {
    text.contains("???") || text.contains("INVALID")
}
