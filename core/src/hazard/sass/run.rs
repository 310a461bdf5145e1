//! Consecutive registers, on a line that has all the files.

use core::ops::Range;

use gpuisa_tables::sass::timing::FILES;

use crate::{Register, RegisterFile};

const REGISTER_FILES: [RegisterFile; FILES.len()] =
    [RegisterFile::R, RegisterFile::UR, RegisterFile::P, RegisterFile::UP, RegisterFile::B];
/// Indices in [`FILES`].
pub const R: u8 = 0;
pub const UR: u8 = 1;
pub const B: u8 = 4;

/// The places from one file to the next. With 16 short of a round number, the files' first registers differ in their
/// low bits, which are all that a sketch or a cell has.
const STRIDE: u16 = 3 * 128 - 16;

/// By the number of a file, its first register.
static STARTS: [Run; 32] = {
    let (mut all, mut file) = ([Run { start: 0, more: 0, file: R }; _], 0);
    while file < FILES.len() {
        let start = STRIDE * file as u16;
        all[REGISTER_FILES[file].0 as usize] = Run { start, more: 0, file: file as u8 };
        file += 1;
    }
    all
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    start: u16,
    /// How many follow the first. So the optimiser knows that no run is empty.
    more: u8,
    /// Its index in [`FILES`].
    pub file: u8,
}

/// The register at a place on the line.
pub fn register_at(place: u16) -> Option<Register> {
    let file = REGISTER_FILES.get(usize::from(place / STRIDE))?;
    Some(Register::new(*file, place % STRIDE, 1))
}

impl Run {
    #[inline]
    pub fn new(Register { file, first, count }: Register) -> Self {
        let zero = STARTS.get(usize::from(file.0 % 32)).copied().unwrap_or_default();
        Self { start: zero.start.wrapping_add(first), more: count.wrapping_sub(1), ..zero }
    }

    #[inline]
    pub fn start(self) -> u16 {
        self.start
    }

    #[inline]
    pub fn count(self) -> u8 {
        self.more.saturating_add(1)
    }

    #[inline]
    pub fn places(self) -> Range<usize> {
        self.start.into()..usize::from(self.start) + usize::from(self.more) + 1
    }

    #[inline]
    pub fn has(self, place: u16) -> bool {
        place.wrapping_sub(self.start) <= self.more.into()
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.has(other.start) | other.has(self.start)
    }

    /// What it has in common with `other`.
    pub fn register(self, other: Self) -> Option<Register> {
        let (start, end) = (self.start.max(other.start), self.places().end.min(other.places().end));
        Some(register_at(start)?.span(end.saturating_sub(start.into()) as u8))
    }

    /// Runs that overlap have a bit in common here, so most instructions need no closer look. A bit is for four
    /// registers, so that a hundred in flight do not fill it.
    #[inline]
    pub fn sketch(self) -> u64 {
        let more = (self.start % 4 + u16::from(self.more)) / 4;
        2u64.wrapping_shl(more.into()).wrapping_sub(1).rotate_left((self.start / 4).into())
    }

    pub fn is_predicate(self) -> bool {
        !matches!(self.file, R | UR | B)
    }

    /// Whether an instruction of variable latency reads it later than it issues.
    #[inline]
    pub fn is_read_late(self) -> bool {
        matches!(self.file, R | UR)
    }
}
