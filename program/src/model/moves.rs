//! Where an edit has put everything.
//!
//! It moves code in two steps. The *draft* has the edited passages in place of the old ones. Layout then
//! opens *gaps* in the draft, for padding and for the branches that others hop through.

use std::ops::Range;

use super::reference::{Point, Side};

/// Turns the addresses of a module into those of its edited file.
pub(crate) struct Moves {
    /// By index.
    pub sections: Vec<SectionMoves>,
}

/// The same for one section. Offsets count from its start.
#[derive(Default)]
pub(crate) struct SectionMoves {
    pub old_address: u64,
    pub new_address: u64,
    /// In order.
    pub passages: Vec<PassageMoves>,
    /// In order.
    pub gaps: Vec<Gap>,
}

/// A run of the old code that was edited.
pub(crate) struct PassageMoves {
    pub old: Range<u64>,
    /// The end of what the draft has in its place.
    pub end: u64,
    /// Each old instruction, in order.
    pub stops: Vec<Stop>,
}

/// An old instruction, and its places in the draft.
#[derive(Clone)]
pub(crate) struct Stop {
    pub old: u64,
    /// Where a branch to it goes.
    pub label: u64,
    /// Its bytes, unless it is gone.
    pub instruction: Option<Range<u64>>,
}

/// Bytes that layout puts into the draft.
pub(crate) struct Gap {
    /// The padding of the draft that they replace, which may be empty.
    pub draft: Range<u64>,
    pub new: Range<u64>,
}

impl Moves {
    /// The new address of `point`. Only [`Side::Instruction`] can have none: it is gone, or has another opcode.
    pub fn find(&self, Point { place, side }: Point) -> Option<u64> {
        let section = &self.sections[place.section];
        let offset = match place.address.checked_sub(section.old_address) {
            Some(offset) => section.laid_out(section.in_draft(offset, side)?, side),
            None => place.address.wrapping_sub(section.old_address),
        };
        Some(section.new_address.wrapping_add(offset))
    }

    /// The same, where what is gone gives the place that it had.
    pub fn address(&self, point: Point) -> u64 {
        self.find(point).unwrap_or_else(|| self.address(point.place.on(Side::Label)))
    }

    /// How far `point` has moved.
    pub fn distance(&self, point: Point) -> i64 {
        self.address(point).wrapping_sub(point.place.address) as i64
    }

    /// Whether anything has moved within the section at `index`.
    pub fn within(&self, index: usize) -> bool {
        !self.sections[index].is_rigid(0..u64::MAX)
    }
}

impl SectionMoves {
    pub fn in_draft(&self, offset: u64, side: Side) -> Option<u64> {
        let is_begun = |start| start < offset || start == offset && side != Side::Behind;
        let begun = &self.passages[..self.passages.partition_point(|it| is_begun(it.old.start))];
        let Some(passage) = begun.last() else { return Some(offset) };
        let beyond = || passage.end.wrapping_add(offset - passage.old.end);
        if !is_begun(passage.old.end) {
            let index = passage.stops.partition_point(|stop| is_begun(stop.old)) - 1;
            let (stop, next) = (&passage.stops[index], passage.stops.get(index + 1));
            let is_at_next = offset == next.map_or(passage.old.end, |next| next.old);
            return match (&stop.instruction, side) {
                (Some(bytes), _) if is_at_next => Some(bytes.end),
                (None, _) if is_at_next => Some(next.map_or(passage.end, |next| next.label)),
                (_, Side::Label | Side::End) if offset == stop.old => Some(stop.label),
                (Some(bytes), _) => Some(bytes.start + (offset - stop.old)),
                (None, Side::Instruction) => None,
                (None, _) => Some(stop.label),
            };
        }
        Some(beyond())
    }

    /// Where the draft's `offset` ends up.
    pub fn laid_out(&self, offset: u64, side: Side) -> u64 {
        let is_late = matches!(side, Side::Label | Side::Instruction);
        let passed = self
            .gaps
            .partition_point(|it| it.draft.start < offset || it.draft.start == offset && is_late);
        match self.gaps[..passed].last() {
            Some(gap) if offset < gap.draft.end => {
                gap.new.end.saturating_sub(gap.draft.end - offset).max(gap.new.start)
            }
            Some(gap) => gap.new.end.wrapping_add(offset - gap.draft.end),
            None => offset,
        }
    }

    /// Whether all instructions and labels at these old offsets are as far from each other as they were.
    pub fn is_rigid(&self, offsets: Range<u64>) -> bool {
        let draft = |offset| self.in_draft(offset, Side::Label).unwrap_or(offset);
        let (start, shift) =
            (draft(offsets.start), draft(offsets.start).wrapping_sub(offsets.start));
        let keeps = |old: u64, new: u64| !offsets.contains(&old) || new.wrapping_sub(old) == shift;
        let passages =
            &self.passages[self.passages.partition_point(|it| it.old.end < offsets.start)..];
        let is_kept = |passage: &PassageMoves| {
            let stays = |stop: &Stop| {
                keeps(stop.old, stop.label)
                    && stop.instruction.as_ref().is_none_or(|it| keeps(stop.old, it.start))
            };
            keeps(passage.old.end, passage.end) && passage.stops.iter().all(stays)
        };
        let gaps = &self.gaps[self.gaps.partition_point(|gap| gap.draft.start <= start)..];
        let mut inner =
            gaps.iter().take_while(|gap| gap.draft.start - start < offsets.end - offsets.start);
        passages.iter().take_while(|it| it.old.start < offsets.end).all(is_kept)
            && inner.all(|gap| gap.new.end - gap.new.start == gap.draft.end - gap.draft.start)
    }
}
