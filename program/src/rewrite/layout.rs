//! Spaces a draft out: kernels keep their alignment, and every branch gets within reach of its target.
//!
//! One that is too far hops through `s_branch` instructions, which stand in *islands* between other code.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use gpuisa::patch::Patcher;
use gpuisa::{Target, Vendor};

use super::amd::{self, ERRATUM_DISTANCE, REACH, Shore};
use super::draft::Draft;
use super::edits::Known;
use super::passage::{Goal, Tie};
use crate::Result;
use crate::error::error;
use crate::model::{Format, Gap, Section, Side, spell};

const WORD: u64 = 4;
/// What a kernel's first instruction needs.
const ALIGNMENT: u64 = 256;
/// How far a hop is planned to go. The rest of a branch's reach is room for islands to come.
const HOP: Range<u64> = REACH / 2..REACH * 3 / 4;
const MOST_HOPS: usize = 1024;
const MOST_PASSES: usize = 64;

/// A branch within the section. Places are offsets in the draft.
#[derive(Clone, Copy)]
struct Jump {
    site: u64,
    to: u64,
    /// Its old address, or that of a neighbour.
    near: u64,
}

/// What a gap holds, in this order.
#[derive(Default)]
struct Filling {
    /// For gfx10.1's erratum, in the branch before it.
    has_no_op: bool,
    /// Whether code runs into its hops, and so must branch over them.
    is_in_the_way: bool,
    /// Where each hop is bound, and the island that it goes through next.
    hops: Vec<(u64, Option<u64>)>,
    padding: Option<Padding>,
}

/// The room before aligned code.
struct Padding {
    /// How much the draft has.
    length: u64,
    /// Where that code was, which it keeps if it can.
    old_offset: u64,
    alignment: u64,
}

pub struct Layout<'a> {
    known: &'a Known<'a>,
    section: &'a Section<'a>,
    target: Target,
    draft: &'a mut Draft,
    jumps: Vec<Jump>,
    /// By its site, the island that a jump goes through first.
    vias: HashMap<u64, u64>,
    fillings: BTreeMap<u64, Filling>,
    /// Found when the first island is needed.
    shores: Option<Vec<Shore>>,
}

/// Opens the gaps of `draft`, and aims its branches. Those that lead out of the section are left, as ties.
pub fn lay_out(
    known: &Known,
    section: &Section,
    draft: &mut Draft,
    anchors: &[(usize, u64)],
) -> Result<()> {
    let (jumps, target) = (jumps(known, section, draft, anchors), known.module.target);
    let mut layout = Layout {
        known,
        section,
        target,
        draft,
        jumps,
        vias: HashMap::new(),
        fillings: BTreeMap::new(),
        shores: None,
    };
    if target.vendor() == Vendor::Amd {
        layout.align();
        layout.align_behind_prologues();
        layout.settle()?;
    }
    layout.fill()
}

fn jumps(
    known: &Known,
    section: &Section,
    draft: &mut Draft,
    anchors: &[(usize, u64)],
) -> Vec<Jump> {
    let (target, mut jumps, ties) =
        (known.module.target, Vec::new(), std::mem::take(&mut draft.ties));
    let tied = HashSet::<u64>::from_iter(ties.iter().map(|(bytes, ..)| bytes.start));
    let mut add = |draft: &mut Draft, bytes: Range<u64>, near, tie| {
        let to = match tie {
            Tie::Branch(Goal::Anchor(number)) if anchors[number].0 == section.index => {
                anchors[number].1
            }
            Tie::Branch(Goal::Old(to))
                if to.section == section.index
                    && (section.address..=section.end()).contains(&to.address) =>
            {
                // What LEPC aims at is a return address.
                let is_return = target.vendor() == Vendor::Nvidia
                    && gpuisa::decode(target, &draft.code[bytes.start as usize..])
                        .is_ok_and(|it| it.reads_pc());
                let behind = is_return
                    .then(|| draft.moves.in_draft(to.address - section.address, Side::Behind));
                behind.flatten().unwrap_or_else(|| draft.label(to.address))
            }
            tie => return draft.ties.push((bytes, near, tie)),
        };
        jumps.push(Jump { site: bytes.start, to, near });
    };
    for step in known.steps(section.index, section.address..section.end()) {
        if let Some(address) = step.branch_target(target)
            && let Some(site) =
                draft.moves.in_draft(step.address - section.address, Side::Instruction)
            && !tied.contains(&site)
            && known.relocations_in(section.index, &step).next().is_none()
        {
            let tie = Tie::Branch(Goal::Old(section.place(address)));
            add(draft, site..site + step.bytes.len() as u64, step.address, tie);
        }
    }
    ties.into_iter().for_each(|(bytes, near, tie)| add(draft, bytes, near, tie));
    jumps
}

impl Filling {
    /// In words: the no-op, the branch over the hops, and those.
    fn words(&self, target: Target) -> [u64; 3] {
        let hops = self.hops.len() as u64;
        let has_erratum =
            self.is_in_the_way && hops * WORD == ERRATUM_DISTANCE && target.has_offset_3f_bug();
        [
            self.has_no_op.into(),
            (self.is_in_the_way && hops != 0).into(),
            hops + u64::from(has_erratum),
        ]
    }
}

impl Layout<'_> {
    /// Kernels and data stay aligned, and take their growth from the padding before them.
    fn align(&mut self) {
        let (section, mut declared_end) = (self.section, None);
        for part in section.parts.iter().filter(|it| it.starts_function || it.is_data) {
            let old_offset = part.address - section.address;
            let alignment = 1 << (part.address | ALIGNMENT).trailing_zeros();
            if old_offset != 0
                && (alignment == ALIGNMENT || part.is_data)
                && self.known.module.format != Format::Raw
            {
                let at = self.draft.label(part.address);
                let start = declared_end
                    .filter(|&end| end <= part.address)
                    .map_or(at, |end| self.draft.label(end).min(at));
                let is_named = section
                    .part_at(part.address - 1)
                    .is_some_and(|it| Some(it.address) >= declared_end);
                let is_spare = !is_named
                    && amd::is_padding(self.target, &self.draft.code[start as usize..at as usize]);
                let start = if is_spare { start } else { at };
                let padding = Padding { length: at - start, old_offset, alignment };
                self.fillings.entry(start).or_default().padding.get_or_insert(padding);
            }
            declared_end =
                (part.symbol_size != 0).then(|| part.address.saturating_add(part.symbol_size));
        }
    }

    /// So does the second entry of a kernel whose arguments are preloaded.
    fn align_behind_prologues(&mut self) {
        let (section, entries) = (self.section, &self.known.preloading);
        let first = entries.partition_point(|entry| entry.section < section.index);
        for &entry in entries[first..].iter().take_while(|entry| entry.section == section.index) {
            let old = amd::preload::padding(self.known.module, entry);
            let [start, at] = [old.start, old.end].map(|address| self.draft.label(address));
            let spare = self.draft.code.get(start as usize..at as usize);
            if spare.is_some_and(|spare| amd::is_padding(self.target, spare)) {
                let old_offset = old.end - section.address;
                let padding = Padding { length: at - start, old_offset, alignment: ALIGNMENT };
                self.fillings.entry(start).or_default().padding.get_or_insert(padding);
            }
        }
    }

    /// Adds hops and no-ops until no branch needs more.
    fn settle(&mut self) -> Result<()> {
        let mut culprit = 0;
        for _ in 0..MOST_PASSES {
            self.open_gaps();
            let mut far = Vec::new();
            for &jump in &self.jumps {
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

    fn open_gaps(&mut self) {
        let (mut gaps, mut shift) = (Vec::new(), 0u64);
        for (&at, filling) in &self.fillings {
            let start = at.wrapping_add(shift);
            let end = start + WORD * filling.words(self.target).iter().sum::<u64>();
            let (draft_end, end) = match &filling.padding {
                Some(padding) => (
                    at + padding.length,
                    end.next_multiple_of(padding.alignment).max(padding.old_offset),
                ),
                None => (at, end),
            };
            shift = end.wrapping_sub(draft_end);
            gaps.push(Gap { draft: at..draft_end, new: start..end });
        }
        self.draft.moves.gaps = gaps;
    }

    /// Turns the draft's code into the new code.
    fn fill(self) -> Result<()> {
        let (no_op, gaps) = (spell::padding(self.target), &self.draft.moves.gaps);
        let mut code =
            Vec::with_capacity(self.new_offset(self.draft.code.len() as u64, Side::Label) as usize);
        let mut passed = 0;
        for (Gap { draft, new }, (&island, filling)) in gaps.iter().zip(&self.fillings) {
            code.extend(&self.draft.code[passed..draft.start as usize]);
            let [no_ops, skips, hops] = filling.words(self.target);
            code.extend(no_op.repeat(no_ops as usize));
            if skips != 0 {
                code.extend(amd::branch(self.target, (hops * WORD) as i64)?);
            }
            for (index, &(to, via)) in filling.hops.iter().enumerate() {
                code.extend(amd::branch(
                    self.target,
                    self.distance(self.hop(island, index) + WORD, to, via),
                )?);
            }
            // The old padding keeps its place before the code that it aligns.
            let (padding, room) = (
                &self.draft.code[draft.start as usize..draft.end as usize],
                new.end as usize - code.len(),
            );
            code.extend(no_op.iter().cycle().take(room.saturating_sub(padding.len())));
            code.extend(&padding[padding.len().saturating_sub(room)..]);
            passed = draft.end as usize;
        }
        code.extend(&self.draft.code[passed..]);

        let mut patcher = Patcher::new(self.target, &mut code);
        for &jump in &self.jumps {
            let site = self.new_offset(jump.site, Side::Instruction);
            let to = (site + self.target.instruction_alignment() as u64)
                .wrapping_add_signed(self.span(jump));
            if patcher.branch_target(site as usize) != Ok(Some(to)) {
                let aimed = patcher.set_branch_target(site as usize, to);
                aimed.map_err(|why| {
                    self.refusal(jump.near, &format!("cannot follow its target: {why}"))
                })?;
            }
        }
        self.draft.code = code;
        Ok(())
    }

    fn new_offset(&self, offset: u64, side: Side) -> u64 {
        self.draft.moves.laid_out(offset, side)
    }

    /// The distance that a jump is to hold. A branch is as short as an instruction can be.
    fn span(&self, jump: Jump) -> i64 {
        let end = self.new_offset(jump.site, Side::Instruction)
            + self.target.instruction_alignment() as u64;
        self.distance(end, jump.to, self.vias.get(&jump.site).copied())
    }

    /// The new offset of one hop of an island.
    fn hop(&self, island: u64, index: usize) -> u64 {
        let [no_ops, skips, _] = self.fillings[&island].words(self.target);
        self.new_offset(island, Side::End) + WORD * (no_ops + skips + index as u64)
    }

    /// From the new offset `start` to the draft's `to`, or to its hop in the island `via`.
    fn distance(&self, start: u64, to: u64, via: Option<u64>) -> i64 {
        let hop = via.and_then(|via| {
            Some(self.hop(via, self.fillings[&via].hops.iter().position(|hop| hop.0 == to)?))
        });
        hop.unwrap_or_else(|| self.new_offset(to, Side::Label)).wrapping_sub(start) as i64
    }

    fn refusal(&self, near: u64, why: &str) -> crate::Error {
        error!(
            Refused,
            "the branch at {} {why}",
            self.known.module.describe(self.section.place(near))
        )
    }
}
