//! The code of recent lines. About half of a compiler's lines repeat an earlier one.

use std::hash::BuildHasher;

use gpuisa::Instruction;
use rustc_hash::FxBuildHasher;

use super::predefined::RegisterCounts;

const MOST_ENTRIES: usize = 4096;
const TEXT_PER_ENTRY: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bytes: [u8; Instruction::MAX_LENGTH],
    /// How many of them count.
    pub length: u8,
    pub registers: RegisterCounts,
}

/// A line that names no symbol, and so gives the same code wherever it stands.
#[derive(Clone, Default)]
pub struct Recent {
    /// Counts the changes of the target, the wave size or the listing's version.
    pub mode: u32,
    pub text: String,
    pub code: Code,
}

pub struct RecentLines(Box<[Recent]>);

impl RecentLines {
    pub fn new(text: &str) -> Self {
        let count = (text.len() / TEXT_PER_ENTRY).next_power_of_two().min(MOST_ENTRIES);
        Self(vec![Recent::default(); count].into())
    }

    /// The one place for `text`, which may hold another line.
    #[inline]
    pub fn place(&mut self, text: &str) -> &mut Recent {
        &mut self.0[FxBuildHasher.hash_one(text.as_bytes()) as usize & (self.0.len() - 1)]
    }
}
