//! Brings each of AMD's branches within reach, and off the offset that gfx10.1 mishandles.

use std::ops::Range;

use super::gaps::{Layout, WORD};
use super::jumps::{Jump, jumps};
use crate::Result;
use crate::model::Side;
use crate::rewrite::amd::{self, ERRATUM_DISTANCE, REACH, Shore};

/// How far a hop is planned to go. The rest of a branch's reach is room for islands to come.
const HOP: Range<u64> = REACH / 2..REACH * 3 / 4;
const MOST_HOPS: usize = 1024;
const MOST_PASSES: usize = 64;

impl Layout<'_> {
    /// Adds hops and no-ops until no branch needs more.
    pub fn settle(&mut self) -> Result<()> {
        let mut culprit = 0;
        for _ in 0..MOST_PASSES {
            self.open_gaps();
            let mut far = Vec::new();
            for jump in jumps(self.known, self.section, self.draft, self.anchors).flatten() {
                let distance = self.span(jump);
                let had_erratum = || {
                    self.known.step_at(self.section.place(jump.near)).is_some_and(|old| {
                        self.draft.code[jump.site as usize..].starts_with(old.bytes)
                            && old.branch_target(self.target) == Some(old.end() + ERRATUM_DISTANCE)
                    })
                };
                let is_new_erratum = self.target.has_offset_3f_bug()
                    && distance == ERRATUM_DISTANCE as i64
                    && !had_erratum();
                far.extend(
                    (!amd::reaches(distance) || is_new_erratum).then_some((jump, is_new_erratum)),
                );
            }
            let mut far_hops = Vec::new();
            for (&island, filling) in &self.fillings {
                let is_far = |&(index, &(to, via)): &(usize, &(u64, _))| {
                    !amd::reaches(self.distance(self.hop(island, index) + WORD, to, via))
                };
                far_hops.extend(
                    filling
                        .hops
                        .iter()
                        .enumerate()
                        .filter(is_far)
                        .map(|(index, &(to, _))| (island, index, to)),
                );
            }
            if far.is_empty() && far_hops.is_empty() {
                return Ok(());
            }
            for (Jump { site, to, near }, is_erratum) in far {
                let end = site + WORD;
                culprit = near;
                match is_erratum {
                    true if self.draft.is_rigid_at(end) => {
                        return Err(self.refusal(
                            near,
                            "would have the offset 0x3f, and its text leaves no room for a no-op",
                        ));
                    }
                    true => self.fillings.entry(end).or_default().has_no_op = true,
                    false => {
                        let via = self.route(end, to, near)?;
                        self.vias.insert(site, via);
                    }
                }
            }
            for (island, index, to) in far_hops {
                let via = self.route(island, to, culprit)?;
                self.fillings.entry(island).or_default().hops[index].1 = Some(via);
            }
        }
        Err(self.refusal(culprit, "cannot be brought within reach of its target"))
    }

    /// Makes the hops from the draft's offset `from` to `to`, and gives the first one's island.
    fn route(&mut self, from: u64, to: u64, near: u64) -> Result<u64> {
        let (mut islands, mut here) = (Vec::new(), from);
        let mut goes_on = true;
        while goes_on {
            here = self.island(here, to).ok_or_else(|| {
                self.refusal(
                    near,
                    "does not reach its target, and there is no place for a branch on the way",
                )
            })?;
            islands.push(here);
            let is_known = self.fillings[&here].hops.iter().any(|&(bound, _)| bound == to);
            goes_on = !is_known
                && self.new_offset(here, Side::End).abs_diff(self.new_offset(to, Side::Label))
                    > HOP.end;
        }
        for (index, island) in islands.iter().enumerate() {
            let hops = &mut self.fillings.entry(*island).or_default().hops;
            if hops.iter().all(|&(bound, _)| bound != to) {
                hops.push((to, islands.get(index + 1).copied()));
            }
        }
        Ok(islands[0])
    }

    /// An island one hop from `from` towards `to`: one that is there, or else a new one at the best place.
    fn island(&mut self, from: u64, to: u64) -> Option<u64> {
        let (known, section, draft) = (self.known, self.section, &*self.draft);
        let shores =
            self.shores.get_or_insert_with(|| amd::shores(known.module.target, section, draft));
        let place = |offset| draft.moves.laid_out(offset, Side::End);
        let start = place(from);
        let window = match from < to {
            true => start + HOP.start..start + HOP.end,
            false => start.saturating_sub(HOP.end)..start.saturating_sub(HOP.start),
        };
        let [first, end] = [window.start, window.end]
            .map(|bound| shores.partition_point(|it| place(it.offset) < bound));
        let fillings = &self.fillings;
        let is_free = |shore: &&Shore| {
            let padded = fillings
                .range(..shore.offset)
                .next_back()
                .and_then(|(start, it)| Some(start + it.padding.as_ref()?.length));
            padded.is_none_or(|end| end < shore.offset)
                && fillings.get(&shore.offset).is_none_or(|it| it.hops.len() < MOST_HOPS)
        };
        let rank = |shore: &&Shore| {
            (
                fillings.get(&shore.offset).is_some_and(|it| !it.hops.is_empty()),
                shore.rank,
                place(shore.offset).abs_diff(start),
            )
        };
        let shore = *shores[first..end].iter().filter(is_free).max_by_key(rank)?;
        self.fillings.entry(shore.offset).or_default().is_in_the_way = shore.is_in_the_way();
        Some(shore.offset)
    }
}
