//! `nvdisasm` 13.5 as an oracle for SASS: one answer for each word, even where it refuses some.

mod fatal;

use std::process::Output;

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
    let mut results = vec![Decoded::Silent; words.len()];
    let mut words = words.to_vec();
    while !words.is_empty() {
        match run(chip, &words)? {
            Ok(lines) => {
                for (index, text) in lines {
                    if let result @ Decoded::Silent = &mut results[index] {
                        *result = Decoded::Instruction(text);
                    }
                }
                break;
            }
            Err(refused) => {
                for (index, message) in refused.into_iter().rev() {
                    results[index] = Decoded::Illegal(message);
                    words[index] = NOP;
                }
            }
        }
    }
    Ok(results)
}

/// The address at which each word stood and its text, or `None` where it has none. It is quicker than
/// [`decode`] where many are illegal, since it leaves those out of the second run.
pub fn decode_legal(chip: &str, words: &[Word]) -> Result<Vec<Option<(u32, String)>>> {
    let mut results = vec![None; words.len()];
    let mut left: Vec<usize> = (0..words.len()).collect();
    while !left.is_empty() {
        match run(chip, &left.iter().map(|&index| words[index]).collect::<Vec<_>>())? {
            Ok(lines) => {
                for (at, text) in lines {
                    results[left[at]] = Some(((at * size_of::<Word>()) as u32, text));
                }
                break;
            }
            Err(refused) => {
                refused.into_iter().for_each(|(at, _)| left[at] = usize::MAX);
                left.retain(|&index| index != usize::MAX);
            }
        }
    }
    Ok(results)
}

/// Texts, each with the index of its word.
type Lines = Vec<(usize, String)>;

/// One run: the listing, or else the complaints. One illegal word suppresses all output, but each is named.
fn run(chip: &str, words: &[Word]) -> Result<Result<Lines, Lines>> {
    let known = fatal::known(chip, words);
    if !known.is_empty() {
        return Ok(Err(known));
    }
    let finished = start(chip, words)?;
    if finished.status.success() {
        let listing = String::from_utf8_lossy(&finished.stdout);
        let rows = listing.lines().filter_map(row).filter(|(index, _)| *index < words.len());
        return Ok(Ok(rows.map(|(index, text)| (index, normalize(text))).collect()));
    }
    let errors = String::from_utf8_lossy(&finished.stderr);
    let refused = errors.lines().filter_map(refusal).filter(|(index, _)| words[*index] != NOP);
    let mut refused: Lines = refused.map(|(index, message)| (index, message.into())).collect();
    if fatal::has_stopped(&errors) {
        fatal::find(chip, words, refused.last().map_or(0, |(index, _)| *index))?;
        refused.extend(fatal::known(chip, words));
    }
    ensure!(!refused.is_empty(), "nvdisasm failed ({}): {errors}", finished.status);
    Ok(Err(refused))
}

fn start(chip: &str, words: &[Word]) -> Result<Output> {
    let file = tools::scratch_file(words.as_flattened())?;
    let mut nvdisasm = tools::cuda("nvdisasm", "nvdisasm")?;
    Ok(nvdisasm.args(["-b", &chip.replace("sm_", "SM")]).arg(file.path()).output()?)
}

/// Reads `/*ADDRESS*/ TEXT`.
fn row(line: &str) -> Option<(usize, &str)> {
    let (address, text) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    Some((index_at(address)?, text))
}

/// Reads `nvdisasm error : MESSAGE at address 0xADDRESS`.
fn refusal(line: &str) -> Option<(usize, &str)> {
    let (message, rest) = line.split_once("error   : ")?.1.rsplit_once(" at address 0x")?;
    let address = rest.split(|letter: char| !letter.is_ascii_hexdigit()).next()?;
    Some((index_at(address)?, message))
}

fn index_at(address: &str) -> Option<usize> {
    usize::from_str_radix(address, 16).ok().map(|address| address / size_of::<Word>())
}
