//! What an edit has done, as a diff.

use std::ops::Range;

use gpuisa::Target;

use super::draft::{Draft, Drafted};
use super::edits::Known;
use crate::model::{Part, Place, Section, SectionMoves, Side};

/// An edited file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// All of it.
    pub bytes: Vec<u8>,
    /// The instructions that have come, gone or changed, but not those that only follow the others.
    pub changes: Vec<Change>,
    /// What else has changed that a person should know of, such as a kernel's registers.
    pub notes: Vec<String>,
}

/// Instructions in a row that others have taken the place of. Either side may be empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Where the old ones were.
    pub place: Place,
    target: Target,
    is_data: bool,
    old: Vec<u8>,
    new_address: u64,
    new: Vec<u8>,
}

impl Change {
    /// The old code.
    pub fn removed(&self) -> Part<'_> {
        Part { is_data: self.is_data, ..Part::new(self.target, self.place.address, &self.old) }
    }

    /// The new code, at its address in the new file.
    pub fn added(&self) -> Part<'_> {
        Part { is_data: self.is_data, ..Part::new(self.target, self.new_address, &self.new) }
    }
}

/// Those of one section, whose new bytes are `code`.
pub fn changes(
    known: &Known,
    section: &Section,
    draft: &Draft,
    moves: &SectionMoves,
    code: &[u8],
) -> Vec<Change> {
    let mut changes = Vec::new();
    for (passage, lines) in moves.passages.iter().zip(&draft.lines) {
        let mut add = |old: Range<u64>, lines: &[Drafted]| {
            let new_offset = |line: &Drafted| moves.laid_out(line.bytes.start, Side::Instruction);
            let bytes = |line: &Drafted| {
                code.iter().skip(new_offset(line) as usize).take(line.length() as usize)
            };
            let (place, new) =
                (section.place(old.start), Vec::from_iter(lines.iter().flat_map(bytes).copied()));
            if !old.is_empty() || !new.is_empty() {
                let (target, new_address) = (
                    known.module.target_at(place),
                    moves.new_address + lines.first().map_or(0, new_offset),
                );
                let is_data =
                    !old.is_empty() && section.part_at(old.start).is_some_and(|part| part.is_data);
                changes.push(Change {
                    place,
                    target,
                    is_data,
                    old: section.bytes_in(old).into(),
                    new_address,
                    new,
                });
            }
        };
        let (mut old_start, mut new_start) = (section.address + passage.old.start, 0);
        for (index, origin) in in_old_order(lines) {
            add(old_start..origin, &lines[new_start..index]);
            (old_start, new_start) = (origin + lines[index].length(), index + 1);
        }
        add(old_start..section.address + passage.old.end, &lines[new_start..]);
    }
    changes
}

/// As many kept lines as have their old order, each with its index and its old address.
fn in_old_order(lines: &[Drafted]) -> Vec<(usize, u64)> {
    // For each length, the line that ends the best run of that length so far.
    let (mut ends, mut before) = (Vec::<(usize, u64)>::new(), vec![None; lines.len()]);
    for (index, line) in lines.iter().enumerate() {
        let Some(origin) = line.origin.filter(|_| line.is_kept) else { continue };
        let length = ends.partition_point(|&(_, end)| end < origin);
        before[index] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = (index, origin),
            None => ends.push((index, origin)),
        }
    }
    let mut run =
        Vec::from_iter(std::iter::successors(ends.last().copied(), |&(index, _)| before[index]));
    run.reverse();
    // Two lines that have changed places read best as one change.
    let origin = |index: usize| lines.get(index).and_then(|line| line.origin);
    let follows = |first: usize, second: usize| {
        origin(first)
            .zip(origin(second))
            .is_some_and(|(start, next)| start + lines[first].length() == next)
    };
    run.retain(|&(index, _)| !follows(index, index.wrapping_sub(1)) && !follows(index + 1, index));
    run
}
