//! Sets of bits within the 128 of an instruction.

use crate::source::{Line, Result};

/// A field, as the start and width of its low run and then of its high run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits([(u8, u8); 2]);

impl Bits {
    pub(super) fn parse(line: &Line, text: &str) -> Result<Self> {
        let bits = match runs(line, text)?[..] {
            [low] => Self([low, (0, 0)]),
            [low, high] => Self([low, high]),
            _ => return Err(line.error("a field has one or two runs of bits")),
        };
        if bits.width() > 32 || bits.width() != bits.mask().count_ones() {
            return Err(line.error("a field has up to 32 bits, each of them once"));
        }
        Ok(bits)
    }

    /// How many bits it has.
    pub fn width(self) -> u32 {
        self.0.iter().map(|run| u32::from(run.1)).sum()
    }

    /// Its bits in a word.
    pub fn mask(self) -> u128 {
        mask(&self.0)
    }

    /// A word that holds only `value`.
    pub fn place(self, value: u32) -> u128 {
        let ([low, high], value) = (self.0, u128::from(value));
        value << low.0 & mask(&[low]) | value >> low.1 << high.0 & mask(&[high])
    }
}

/// Reads `0..3,7`, ends included, as starts and widths.
pub(super) fn runs(line: &Line, text: &str) -> Result<Vec<(u8, u8)>> {
    let run = |run: &str| {
        let (first, last) = run.split_once("..").unwrap_or((run, run));
        match (line.number::<u8>(first)?, line.number::<u8>(last)?) {
            (first, last @ ..128) if first <= last => Ok((first, last - first + 1)),
            _ => Err(line.error(format!("`{run}` is not a rising run below 128"))),
        }
    };
    text.split(',').map(run).collect()
}

pub(super) fn mask(runs: &[(u8, u8)]) -> u128 {
    runs.iter()
        .flat_map(|&(start, width)| start..start + width)
        .fold(0, |mask, bit| mask | 1 << bit)
}
