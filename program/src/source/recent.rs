//! The code of recent lines. About half of a compiler's lines repeat an earlier one.

use std::hash::BuildHasher;

use gpuisa::Target;
use gpuisa::text::ListingVersion;
use rustc_hash::FxBuildHasher;

const MOST_ENTRIES: usize = 4096;
const TEXT_PER_ENTRY: usize = 32;

/// An instruction's bytes, and how many of them count.
pub type Code = ([u8; gpuisa::Instruction::MAX_LENGTH], u8);

/// A line that names no symbol, and so gives the same code wherever it stands.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub target: Target,
    pub version: ListingVersion,
    pub text: &'a str,
    pub code: Code,
}

pub struct RecentLines<'a>(Box<[Option<Line<'a>>]>);

impl<'a> RecentLines<'a> {
    pub fn new(text: &str) -> Self {
        Self(vec![None; (text.len() / TEXT_PER_ENTRY).next_power_of_two().min(MOST_ENTRIES)].into())
    }

    /// The one place for `text`, which may hold another line.
    #[inline]
    pub fn place(&mut self, text: &str) -> &mut Option<Line<'a>> {
        &mut self.0[FxBuildHasher.hash_one(text.as_bytes()) as usize & (self.0.len() - 1)]
    }
}
