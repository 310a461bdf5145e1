//! The gaps of a draft: what each holds, how large that makes it, and the new code.

use std::collections::{BTreeMap, HashMap};

use gpuisa::Target;
use gpuisa::patch::Patcher;

use super::jumps::{Exit, Jump, jumps};
use crate::Result;
use crate::error::error;
use crate::model::{Format, Gap, Section, Side, spell};
use crate::rewrite::amd::{self, ERRATUM_DISTANCE, Shore};
use crate::rewrite::draft::Draft;
use crate::rewrite::edits::Known;
use crate::rewrite::passage::Tie;

pub const WORD: u64 = 4;
const LONGEST_BRANCH: usize = 16;
/// What a kernel's first instruction needs.
const ALIGNMENT: u64 = 256;

/// What a gap holds, in this order.
#[derive(Default)]
pub struct Filling {
    /// For gfx10.1's erratum, in the branch before it.
    pub has_no_op: bool,
    /// Whether code runs into its hops, and so must branch over them.
    pub is_in_the_way: bool,
    /// Where each hop is bound, and the island that it goes through next.
    pub hops: Vec<(u64, Option<u64>)>,
    pub padding: Option<Padding>,
}

/// The room before aligned code.
pub struct Padding {
    /// How much the draft has.
    pub length: u64,
    /// Where that code was, which it keeps if it can.
    pub old_offset: u64,
    pub alignment: u64,
}

pub struct Layout<'a> {
    pub known: &'a Known<'a>,
    pub section: &'a Section<'a>,
    pub target: Target,
    pub draft: &'a mut Draft,
    /// The section and the offset of each.
    pub anchors: &'a [(usize, u64)],
    /// By its site, the island that a jump goes through first.
    pub vias: HashMap<u64, u64>,
    pub fillings: BTreeMap<u64, Filling>,
    /// Found when the first island is needed.
    pub shores: Option<Vec<Shore>>,
}

impl Filling {
    /// In words: the no-op, the branch over the hops, and those.
    pub fn words(&self, target: Target) -> [u64; 3] {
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
    pub fn align(&mut self) {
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
    pub fn align_behind_prologues(&mut self) {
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

    pub fn open_gaps(&mut self) {
        let (mut gaps, mut shift) = (Vec::new(), 0u64);
        let starts = self.fillings.keys().skip(1).copied().chain([u64::MAX]);
        for ((&at, filling), next) in self.fillings.iter().zip(starts) {
            let start = at.wrapping_add(shift);
            let end = start + WORD * filling.words(self.target).iter().sum::<u64>();
            let (draft_end, end) = match &filling.padding {
                Some(padding) => (
                    next.min(at + padding.length),
                    end.next_multiple_of(padding.alignment).max(padding.old_offset),
                ),
                None => (at, end),
            };
            shift = end.wrapping_sub(draft_end);
            gaps.push(Gap { draft: at..draft_end, new: start..end });
        }
        self.draft.moves.gaps = gaps;
    }

    /// Turns the draft's code into the new code, in its place.
    pub fn fill(self) -> Result<()> {
        let fillings = self.draft.moves.gaps.iter().zip(&self.fillings);
        let contents = fillings
            .map(|(gap, (&island, filling))| self.contents(gap, island, filling))
            .collect::<Result<Vec<_>>>()?;
        let (mut words, mut exits) = (Vec::new(), Vec::new());
        let length = self.target.instruction_alignment();
        for jump in jumps(self.known, self.section, self.draft, self.anchors) {
            match jump {
                Ok(jump) => words.extend(self.aimed(jump)?.map(|word| (jump.site, word))),
                Err(Exit(site, near, goal)) => {
                    exits.push((site..site + length as u64, near, Tie::Exit(goal)))
                }
            }
        }
        let Draft { code, moves, ties, .. } = self.draft;
        ties.extend(exits);
        words.into_iter().for_each(|(site, word)| {
            code[site as usize..][..length].copy_from_slice(&word[..length])
        });

        // The runs of the draft behind each gap, and where they go. Those that move up wait for the others.
        let ends =
            moves.gaps.iter().skip(1).map(|next| next.draft.start as usize).chain([code.len()]);
        let runs = Vec::from_iter(
            moves
                .gaps
                .iter()
                .zip(ends)
                .map(|(gap, end)| (gap.draft.end as usize..end, gap.new.end as usize)),
        );
        let size = runs.last().map_or(code.len(), |(run, start)| start + run.len());
        code.reserve_exact(size.saturating_sub(code.len()));
        code.resize(size.max(code.len()), 0);
        let (down, up) = (
            runs.iter().filter(|(run, start)| *start < run.start),
            runs.iter().filter(|(run, start)| *start > run.start),
        );
        down.chain(up.rev()).for_each(|(run, start)| code.copy_within(run.clone(), *start));
        code.truncate(size);
        for (gap, bytes) in moves.gaps.iter().zip(contents) {
            code[gap.new.start as usize..gap.new.end as usize].copy_from_slice(&bytes);
        }
        Ok(())
    }

    /// The bytes of a jump, unless the draft has them.
    fn aimed(&self, jump: Jump) -> Result<Option<[u8; LONGEST_BRANCH]>> {
        let (length, mut word) = (self.target.instruction_alignment(), [0; LONGEST_BRANCH]);
        word[..length].copy_from_slice(&self.draft.code[jump.site as usize..][..length]);
        let (mut patcher, to) = (
            Patcher::new(self.target, &mut word[..length]),
            (length as u64).wrapping_add_signed(self.span(jump)),
        );
        if patcher.branch_target(0) == Ok(Some(to)) {
            return Ok(None);
        }
        patcher
            .set_branch_target(0, to)
            .map_err(|why| self.refusal(jump.near, &format!("cannot follow its target: {why}")))?;
        Ok(Some(word))
    }

    fn contents(
        &self,
        Gap { draft, new }: &Gap,
        island: u64,
        filling: &Filling,
    ) -> Result<Vec<u8>> {
        let (no_op, [no_ops, skips, hops]) =
            (spell::padding(self.target), filling.words(self.target));
        let mut code = no_op.repeat(no_ops as usize);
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
            (new.end - new.start) as usize - code.len(),
        );
        code.extend(no_op.iter().cycle().take(room.saturating_sub(padding.len())));
        code.extend(&padding[padding.len().saturating_sub(room)..]);
        Ok(code)
    }

    pub fn new_offset(&self, offset: u64, side: Side) -> u64 {
        self.draft.moves.laid_out(offset, side)
    }

    /// The distance that a jump is to hold. A branch is as short as an instruction can be.
    pub fn span(&self, jump: Jump) -> i64 {
        let end = self.new_offset(jump.site, Side::Instruction)
            + self.target.instruction_alignment() as u64;
        self.distance(end, jump.to, self.vias.get(&jump.site).copied())
    }

    /// The new offset of one hop of an island.
    pub fn hop(&self, island: u64, index: usize) -> u64 {
        let [no_ops, skips, _] = self.fillings[&island].words(self.target);
        self.new_offset(island, Side::End) + WORD * (no_ops + skips + index as u64)
    }

    /// From the new offset `start` to the draft's `to`, or to its hop in the island `via`.
    pub fn distance(&self, start: u64, to: u64, via: Option<u64>) -> i64 {
        let hop = via.and_then(|via| {
            Some(self.hop(via, self.fillings[&via].hops.iter().position(|hop| hop.0 == to)?))
        });
        hop.unwrap_or_else(|| self.new_offset(to, Side::Label)).wrapping_sub(start) as i64
    }

    pub fn refusal(&self, near: u64, why: &str) -> crate::Error {
        error!(
            Refused,
            "the branch at {} {why}",
            self.known.module.describe(self.section.place(near))
        )
    }
}
