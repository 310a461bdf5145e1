//! Consecutive registers, on a line that has all the files.

use gpuisa_tables::sass::timing::FILES;

use crate::{Register, RegisterFile};

const REGISTER_FILES: [RegisterFile; FILES.len()] =
    [RegisterFile::R, RegisterFile::UR, RegisterFile::P, RegisterFile::UP, RegisterFile::B];
/// Indices in [`FILES`].
pub const R: u8 = 0;
pub const UR: u8 = 1;
pub const B: u8 = 4;

/// The inverse of [`REGISTER_FILES`].
static INDICES: [u8; 32] = {
    let (mut all, mut index) = ([0; _], 0);
    while index < FILES.len() {
        (all[REGISTER_FILES[index].0 as usize], index) = (index as u8, index + 1);
    }
    all
};

/// A register's place has the index of its file in the high byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    start: u16,
    end: u16,
}

impl Run {
    #[inline]
    pub fn new(Register { file, first, count }: Register) -> Self {
        let file = INDICES.get(usize::from(file.0 % 32)).copied().unwrap_or(R);
        let start = u16::from_le_bytes([first as u8, file]);
        Self { start, end: start.wrapping_add(count.into()) }
    }

    #[inline]
    pub fn file(self) -> u8 {
        (self.start >> u8::BITS) as u8
    }

    #[inline]
    pub fn count(self) -> u8 {
        self.end.wrapping_sub(self.start) as u8
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.start < other.end) & (other.start < self.end)
    }

    /// A bit for each of its first eight registers that `other` has too.
    #[inline]
    pub fn shared(self, other: Self) -> u8 {
        let below = |end: u16| (1u32 << end.saturating_sub(self.start).min(8)) - 1;
        (below(self.end.min(other.end)) & !below(other.start)) as u8
    }

    /// What it has in common with `other`.
    pub fn register(self, other: Self) -> Option<Register> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        let file = REGISTER_FILES.get(usize::from(self.file()))?;
        Some(Register::new(*file, start % 256, end.saturating_sub(start) as u8))
    }

    /// Runs that overlap have a bit in common here, so most instructions need no closer look.
    #[inline]
    pub fn sketch(self) -> u64 {
        let place = u32::from(self.start) + 23 * u32::from(self.file());
        (!u64::MAX.unbounded_shl(self.count().into())).rotate_left(place)
    }

    /// The same with a bit for four registers, so that a hundred in flight do not fill it.
    #[inline]
    pub fn coarse_sketch(self) -> u64 {
        let (first, last) = (self.start / 4, self.end.wrapping_sub(1) / 4);
        let place = first.wrapping_sub(13 * u16::from(self.file()));
        2u64.wrapping_shl(last.wrapping_sub(first).into()).wrapping_sub(1).rotate_left(place.into())
    }

    pub fn is_predicate(self) -> bool {
        !matches!(self.file(), R | UR | B)
    }

    /// Whether an instruction of variable latency reads it later than it issues.
    #[inline]
    pub fn is_read_late(self) -> bool {
        matches!(self.file(), R | UR)
    }
}
