//! Finds the branch targets of a section, and numbers them. It takes a few bits for each word, however
//! many branches there are.

use fixedbitset::FixedBitSet;
use gpuisa::{Vendor, decode, scan};

use crate::input::program::Section;

/// What the name of every label for a branch target starts with.
pub const PREFIX: &str = ".L";

const WORD: u64 = 4;
const SASS_LENGTH: usize = 16;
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
    /// A target outside the section or within an instruction has no line, and so gets no label.
    pub fn find(section: &Section, first_number: usize) -> Self {
        let words = FixedBitSet::with_capacity(section.size.div_ceil(WORD as usize));
        let mut line_starts = words.clone();
        let mut labels =
            Self { start: section.address, words, before: Vec::new(), end: first_number };
        let mut line = |address: u64, target: Option<u64>| {
            labels.word(address).into_iter().for_each(|word| line_starts.insert(word));
            target
                .and_then(|it| labels.word(it))
                .into_iter()
                .for_each(|it| labels.words.insert(it));
        };
        for part in &section.parts {
            if part.target.vendor() == Vendor::Nvidia {
                // Every word starts a line, and few need decoding.
                for (index, word) in part.code.chunks(SASS_LENGTH).enumerate() {
                    let address = part.address + (index * SASS_LENGTH) as u64;
                    let target = match scan(part.target, word) {
                        Ok(found) if found.may_have_target => decode(part.target, word).ok(),
                        _ => None,
                    };
                    line(address, target.and_then(|it| it.branch_target(address)));
                }
                continue;
            }
            let mut instructions = gpuisa::instructions(part.target, part.code);
            // By reference, so that no instruction is copied.
            while let Some((offset, decoded)) = &instructions.next() {
                let address = part.address + *offset as u64;
                line(address, decoded.as_ref().ok().and_then(|it| it.branch_target(address)));
            }
        }
        labels.words.intersect_with(&line_starts);
        for start in (0..labels.words.len()).step_by(BLOCK) {
            labels.before.push(labels.end);
            labels.end += labels.words.count_ones(start..labels.words.len().min(start + BLOCK));
        }
        labels
    }

    #[inline]
    pub fn number_at(&self, address: u64) -> Option<usize> {
        let word = self.word(address).filter(|&word| self.words.contains(word))?;
        Some(self.before[word / BLOCK] + self.words.count_ones(word - word % BLOCK..word))
    }

    #[inline]
    fn word(&self, address: u64) -> Option<usize> {
        let offset = Some(address.wrapping_sub(self.start)).filter(|it| it.is_multiple_of(WORD))?;
        usize::try_from(offset / WORD).ok().filter(|&word| word < self.words.len())
    }
}
