//! The few words that stop nvdisasm at once, without their address: two of its own patterns match them.
//!
//! Finding one costs a run. So a word counts as one of them, unasked, if it has all the bits that those
//! found so far for its opcode have in common.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::{Lines, Word, refusal, start};

const MESSAGE: &str = "More than one pattern matched";
/// The opcode and the variant.
const CODE: u128 = 0xfff | 1 << 91;
/// No architecture has this opcode, and nvdisasm says so with its address.
const MARKER: Word = 0x000f_e200_0000_0000_0000_0000_0000_71ff_u128.to_le_bytes();

/// By chip and code: one such word, and the bits in which others differ from it.
static FOUND: Mutex<BTreeMap<(String, u128), (u128, u128)>> = Mutex::new(BTreeMap::new());

pub fn has_stopped(errors: &str) -> bool {
    errors.contains(MESSAGE)
}

/// Those of `words` that are like one that has been found.
pub fn known(chip: &str, words: &[Word]) -> Lines {
    let found = FOUND.lock().expect("no holder panics");
    let own: Vec<_> =
        found.iter().filter(|((known, _), _)| known == chip).map(|(_, hull)| *hull).collect();
    let is_like =
        |word: &Word| own.iter().any(|(one, free)| (u128::from_le_bytes(*word) ^ one) & !free == 0);
    words
        .iter()
        .enumerate()
        .filter(|(_, word)| is_like(word))
        .map(|(index, _)| (index, MESSAGE.into()))
        .collect()
}

/// Finds the first such word from `from` on, and then all others with its opcode.
pub fn find(chip: &str, words: &[Word], from: usize) -> Result<()> {
    let first = next(chip, &words[from..])?.context("nvdisasm stops, but not at any one word")?;
    let code = |word: &Word| u128::from_le_bytes(*word) & CODE;
    let mut left: Vec<Word> = words[from + first..]
        .iter()
        .copied()
        .filter(|word| code(word) == code(&words[from + first]))
        .collect();
    let mut at = Some(0);
    while let Some(index) = at {
        let word = u128::from_le_bytes(left[index]);
        let mut found = FOUND.lock().expect("no holder panics");
        let (one, free) = found.entry((chip.into(), word & CODE)).or_insert((word, 0));
        *free |= *one ^ word;
        left.drain(..=index);
        left.retain(|word| (u128::from_le_bytes(*word) ^ *one) & !*free != 0);
        drop(found);
        at = if left.is_empty() { None } else { next(chip, &left)? };
    }
    Ok(())
}

/// The index of the first such word. It follows the last marker that nvdisasm complains of.
fn next(chip: &str, words: &[Word]) -> Result<Option<usize>> {
    let marked: Vec<Word> = words.iter().flat_map(|word| [MARKER, *word]).collect();
    let errors = String::from_utf8_lossy(&start(chip, &marked)?.stderr).into_owned();
    let last = errors.lines().filter_map(refusal).map(|(index, _)| index / 2).max();
    Ok(last.filter(|_| has_stopped(&errors)))
}
