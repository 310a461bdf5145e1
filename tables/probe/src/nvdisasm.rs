//! `nvdisasm` 13.5 as an oracle for SASS: one answer for each word, even where it refuses some.

use anyhow::{Result, ensure};

use crate::{normalize, tools};

/// One instruction's bytes.
pub type Word = [u8; 16];

/// Stands in for a refused word, so that the others keep their addresses.
const NOP: Word = 0x000f_c000_0000_0000_0000_0000_0000_7918_u128.to_le_bytes();

/// What `nvdisasm` makes of one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decoded {
    /// It printed this text, [normalised](normalize).
    Instruction(String),
    /// It refused the word with this message.
    Illegal(String),
    /// It took the word and printed nothing.
    Silent,
}

impl Decoded {
    /// The text, if it printed an instruction.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Instruction(text) => Some(text),
            _ => None,
        }
    }
}

/// Decodes `words` for a chip such as `sm_90a`. The word at index `i` has the address `16 * i`.
pub fn decode(chip: &str, words: &[Word]) -> Result<Vec<Decoded>> {
    let architecture = chip.replace("sm_", "SM");
    let mut results = vec![Decoded::Silent; words.len()];
    let mut words = words.to_vec();
    while !words.is_empty() {
        let file = tools::scratch_file(words.as_flattened())?;
        let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
        let finished = nvdisasm.args(["-b", &architecture]).arg(file.path()).output()?;
        if finished.status.success() {
            for (index, text) in String::from_utf8_lossy(&finished.stdout).lines().filter_map(row) {
                if let Some(result @ Decoded::Silent) = results.get_mut(index) {
                    *result = Decoded::Instruction(normalize(text));
                }
            }
            break;
        }
        // One illegal word suppresses all output, but each is named.
        let errors = String::from_utf8_lossy(&finished.stderr);
        let refused: Vec<_> =
            errors.lines().filter_map(refusal).filter(|(index, _)| words[*index] != NOP).collect();
        ensure!(!refused.is_empty(), "nvdisasm failed ({}): {errors}", finished.status);
        for (index, message) in refused.into_iter().rev() {
            results[index] = Decoded::Illegal(message.into());
            words[index] = NOP;
        }
    }
    Ok(results)
}

/// Reads `/*ADDRESS*/ TEXT`.
fn row(line: &str) -> Option<(usize, &str)> {
    let (address, text) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    Some((index_at(address)?, text))
}

/// Reads `nvdisasm error : MESSAGE at address 0xADDRESS`.
fn refusal(line: &str) -> Option<(usize, &str)> {
    let (message, rest) = line.split_once(": ")?.1.rsplit_once(" at address 0x")?;
    let address = rest.split(|letter: char| !letter.is_ascii_hexdigit()).next()?;
    Some((index_at(address)?, message))
}

fn index_at(address: &str) -> Option<usize> {
    usize::from_str_radix(address, 16).ok().map(|address| address / size_of::<Word>())
}
