//! Consecutive registers, on a line that has all the files.

use core::ops::Range;

use gpuisa_tables::sass::timing::FILES;

use crate::sass::register::unchanging;
use crate::types::operand::tag;
use crate::{Operand, Register, RegisterFile};

const REGISTER_FILES: [(RegisterFile, File); FILES.len()] = [
    (RegisterFile::R, File::R),
    (RegisterFile::UR, File::Ur),
    (RegisterFile::P, File::P),
    (RegisterFile::UP, File::Up),
    (RegisterFile::B, File::B),
];

/// As in [`FILES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum File {
    #[default]
    R,
    Ur,
    P,
    Up,
    B,
}

/// The places from one file to the next. With 16 short of a round number, the files' first registers differ in their
/// low bits, which are all that a sketch or a cell has.
const STRIDE: u16 = 3 * 128 - 16;

/// By an operand's tag: the first register of its file, and how many can change. Any other operand has none.
static BY_TAG: [(Run, u32); 64] = {
    let (mut all, mut index) = ([(Run { start: 0, more: 0, file: File::R }, 0); _], 0);
    while index < FILES.len() {
        let (own, file) = REGISTER_FILES[index];
        let first = Run { start: STRIDE * file as u16, more: 0, file };
        all[tag::register(own.0) as usize] = (first, unchanging(own).0 as u32);
        index += 1;
    }
    all
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Run {
    start: u16,
    /// How many follow the first. So the optimiser knows that no run is empty.
    more: u8,
    pub file: File,
}

/// Sums up some runs, so that most instructions need no closer look at them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sketch {
    /// A bit is for four registers, so that a hundred in flight do not fill it.
    coarse: u64,
    /// This tells neighbours apart.
    fine: u64,
}

impl Sketch {
    #[inline]
    pub fn add(&mut self, run: Run) {
        *self = self.or(run.sketch());
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self { coarse: self.coarse | other.coarse, fine: self.fine | other.fine }
    }

    /// If not, no run of the one overlaps one of the other.
    #[inline]
    pub fn may_overlap(self, other: Self) -> bool {
        self.fine & other.fine != 0 && self.coarse & other.coarse != 0
    }
}

/// The register at a place on the line.
pub fn register_at(place: u16) -> Option<Register> {
    let (file, _) = REGISTER_FILES.get(usize::from(place / STRIDE))?;
    Some(Register::new(*file, place % STRIDE, 1))
}

impl Run {
    #[inline]
    pub fn new(Register { file, first, count }: Register) -> Self {
        let (zero, _) = BY_TAG[usize::from(tag::register(file.0) % 64)];
        Self { start: zero.start.wrapping_add(first), more: count.wrapping_sub(1), ..zero }
    }

    /// That of an operand which has one register at most, unless that never changes.
    #[inline]
    pub fn single(operand: Operand) -> Option<Self> {
        let (zero, count) = &BY_TAG[usize::from(operand.tag() % 64)];
        (operand.payload() < *count).then(|| Self {
            start: zero.start.wrapping_add(operand.payload() as u16),
            more: 0,
            file: zero.file,
        })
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

    #[inline]
    pub fn sketch(self) -> Sketch {
        let bits = |first: u16, more: u16| {
            2u64.wrapping_shl(more.min(63).into()).wrapping_sub(1).rotate_left(first.into())
        };
        let more = u16::from(self.more);
        Sketch {
            coarse: bits(self.start / 4, (self.start % 4 + more) / 4),
            fine: bits(self.start, more),
        }
    }

    pub fn is_predicate(self) -> bool {
        matches!(self.file, File::P | File::Up)
    }

    /// Whether an instruction of variable latency reads it later than it issues.
    #[inline]
    pub fn is_read_late(self) -> bool {
        matches!(self.file, File::R | File::Ur)
    }
}
