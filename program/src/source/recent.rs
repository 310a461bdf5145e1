//! The code of recent lines. About half of a compiler's lines repeat an earlier one.

use std::hash::BuildHasher;

use gpuisa::Instruction;
use rustc_hash::FxBuildHasher;

use super::predefined::RegisterCounts;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Code {
    pub bytes: [u8; Instruction::MAX_LENGTH],
    /// How many of them count.
    pub length: u8,
    pub registers: RegisterCounts,
}

/// A line that names no symbol, and so gives the same code wherever it stands.
#[derive(Default)]
pub struct Recent {
    /// Counts the changes of the target, the wave size or the listing's version.
    pub mode: u32,
    pub text: String,
    pub code: Code,
}

pub struct RecentLines(Box<[Recent]>);

impl RecentLines {
    pub fn new(entries: usize) -> Self {
        Self(table(entries))
    }

    /// The one place for `text`, which may hold another line.
    #[inline]
    pub fn place(&mut self, text: &str) -> &mut Recent {
        &mut self.0[FxBuildHasher.hash_one(text.as_bytes()) as usize & (self.0.len() - 1)]
    }
}

/// `entries` is a power of 2.
pub fn table<T: Default>(entries: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(entries).collect()
}
