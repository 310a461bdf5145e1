//! gfx10.1 mishandles a branch of 0x3f words. As in llvm-mc, a no-op goes behind such a branch. That shows
//! only when its label is bound, so the code in between has to move.

use super::Assembler;
use super::slot::State;
use crate::types::instruction::ERRATUM_DISTANCE;
use crate::verbs::output::Output;
use crate::{Error, Instruction, Label, decode};

/// The size of a branch, and of a no-op.
const WORD: usize = 4;

/// In the history: whether a no-op may have lengthened another branch to 0x3f.
const MAY_BE_SPOILED: usize = 0;
/// The largest alignment's logarithm, and above its `ALIGNMENT_BITS` the last one's offset in words.
const ALIGNMENT: usize = 1;
const ALIGNMENT_BITS: u32 = 5;
/// An assembler that only measures has no code in which to look for branches. It keeps the place of the
/// newest forward branch, and a bit for each of the 64 words up to it that waits for a label.
const NEWEST: usize = 2;
const RECENT_LOW: usize = 3;
const RECENT_HIGH: usize = 4;
/// It cannot follow a chain of spoiled branches either, so it keeps how many bytes one could add.
const RESERVE: usize = 5;

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Makes room so that no branch has the offset 0x3f, once `label` is bound here.
    pub(super) fn avoid_erratum(&mut self, label: Label, latest: usize) -> Result<(), Error> {
        let branch = self.length().checked_sub(WORD + ERRATUM_DISTANCE);
        if self.output.code.is_none() {
            let branch = branch.filter(|&it| it == latest || it < latest && self.may_wait(it));
            self.set_recent(self.recent() & !self.bit_of(latest));
            let Some(branch) = branch else { return Ok(()) };
            // Only a branch to a label in between can be lengthened and have been short before.
            let is_crossed = self.states().any(|(_, it)| it.bound().is_some_and(|at| at > branch));
            self.insert_no_ops(branch + WORD)?;
            self.history[MAY_BE_SPOILED] |= u32::from(is_crossed);
            return self.reserve(0);
        }
        if let Some(branch) = branch.filter(|&it| self.waiting(label).any(|other| other == it)) {
            self.insert_no_ops(branch + WORD)?;
            self.history[MAY_BE_SPOILED] = true.into();
        }
        // The no-op may lengthen another branch to 0x3f. If there is no room to mend that one, the flag
        // stays, and the label is never bound.
        while self.history[MAY_BE_SPOILED] != 0 {
            let spoiled = self.aimed_branches().find(|(_, branch)| branch.has_offset_erratum());
            match spoiled.map(|(offset, _)| offset) {
                Some(offset) => self.insert_no_ops(offset + WORD)?,
                None => self.history[MAY_BE_SPOILED] = false.into(),
            }
        }
        Ok(())
    }

    /// Notes that the code from here on must stay at a multiple of `alignment`.
    pub(super) fn note_alignment(&mut self, alignment: usize) -> Result<(), Error> {
        let record = &mut self.history[ALIGNMENT];
        let logarithm = alignment.trailing_zeros().max(*record % (1 << ALIGNMENT_BITS));
        let words = (self.output.length / WORD).min((u32::MAX >> ALIGNMENT_BITS) as usize) as u32;
        *record = words << ALIGNMENT_BITS | logarithm.min((1 << ALIGNMENT_BITS) - 1);
        // Each branch across it may get as many no-ops as keep it, and so may one that is bound.
        let crossing = self.recent().unbounded_shl(words.wrapping_sub(self.history[NEWEST]));
        self.reserve(1u32.wrapping_shl(logarithm).saturating_mul(crossing.count_ones() + 1))
    }

    /// Puts in one no-op at `at`, or as many as keep later code aligned.
    fn insert_no_ops(&mut self, at: usize) -> Result<(), Error> {
        let record = self.history[ALIGNMENT];
        let moves_aligned = (record >> ALIGNMENT_BITS) as usize * WORD >= at;
        let size = if moves_aligned {
            WORD.max(1usize.wrapping_shl(record % (1 << ALIGNMENT_BITS)))
        } else {
            WORD
        };
        let (length, end) = (self.length(), self.output.end_after(size)?);
        let moved = |offset: usize| if offset >= at { offset.saturating_add(size) } else { offset };
        self.stretch_branches(at, &moved, false)?;
        self.stretch_branches(at, &moved, true)?;
        if let Some(tail) = self.output.code.as_mut().and_then(|code| code.get_mut(at..end)) {
            (size..tail.len()).rev().for_each(|index| copy_back(tail, index, size));
        }
        self.move_labels(&moved);
        self.output.length = at;
        let padded = self.output.pad(size);
        self.output.length = moved(length);
        if moves_aligned {
            self.history[ALIGNMENT] =
                record.saturating_add(((size / WORD) as u32) << ALIGNMENT_BITS);
        }
        padded
    }

    /// Gives each branch across `at` the distance that it will need.
    fn stretch_branches(
        &mut self,
        at: usize,
        moved: &dyn Fn(usize) -> usize,
        writes: bool,
    ) -> Result<(), Error> {
        let mut walk = Walk::default();
        while let Some((offset, mut branch)) = walk.next(self) {
            let to = branch.branch_target(offset as u64).unwrap_or(0) as usize;
            if (offset < at) != (to < at) {
                let (target, address) = (self.target(), moved(offset).wrapping_sub(offset) as u64);
                let code = self.output.code.as_deref_mut().filter(|_| writes);
                Output { target, code, length: offset, address }
                    .branch(&mut branch, moved(to) as u64)?;
            }
        }
        Ok(())
    }

    fn aimed_branches(&self) -> impl Iterator<Item = (usize, Instruction)> {
        let mut walk = Walk::default();
        core::iter::from_fn(move || walk.next(self))
    }

    pub(super) fn note_waiting_branch(&mut self, offset: usize) -> Result<(), Error> {
        let word = (offset / WORD) as u32;
        self.set_recent(self.recent().unbounded_shl(word.wrapping_sub(self.history[NEWEST])) | 1);
        self.history[NEWEST] = word;
        self.reserve(WORD as u32)
    }

    /// Adds to the reserve. Once a branch may be spoiled, an assembler that measures counts all of it.
    fn reserve(&mut self, bytes: u32) -> Result<(), Error> {
        self.history[RESERVE] = self.history[RESERVE].saturating_add(bytes);
        if self.output.code.is_none() && self.history[MAY_BE_SPOILED] != 0 {
            self.output.length = self.output.end_after(self.history[RESERVE] as usize)?;
            self.history[RESERVE] = 0;
        }
        Ok(())
    }

    fn recent(&self) -> u64 {
        u64::from(self.history[RECENT_HIGH]) << 32 | u64::from(self.history[RECENT_LOW])
    }

    fn set_recent(&mut self, bits: u64) {
        (self.history[RECENT_LOW], self.history[RECENT_HIGH]) = (bits as u32, (bits >> 32) as u32);
    }

    fn bit_of(&self, offset: usize) -> u64 {
        1u64.unbounded_shl(self.history[NEWEST].wrapping_sub((offset / WORD) as u32))
    }

    /// Whether a branch at `offset` has waited for a label, and is not known to wait for another.
    fn may_wait(&self, offset: usize) -> bool {
        self.recent() & self.bit_of(offset) != 0
            && !self.states().any(|(_, state)| state == State::Awaited(offset))
    }
}

/// `copy_within` could panic.
fn copy_back(bytes: &mut [u8], index: usize, distance: usize) {
    let byte = bytes.get(index.wrapping_sub(distance)).copied();
    if let (Some(place), Some(byte)) = (bytes.get_mut(index), byte) {
        *place = byte;
    }
}

/// Finds the branches that aim at a label or wait for one. Data that only
/// reads as a branch does neither.
#[derive(Default)]
struct Walk {
    offset: usize,
    /// The next bound label, at which an instruction starts whatever came before.
    next_label: usize,
}

impl Walk {
    fn next<const N: usize>(&mut self, asm: &Assembler<N>) -> Option<(usize, Instruction)> {
        let code = asm.output.code.as_deref()?.get(..asm.length())?;
        let bound = || asm.states().filter_map(|(_, state)| state.bound());
        while self.offset < code.len() {
            let offset = self.offset;
            if offset >= self.next_label {
                self.next_label = bound().filter(|&it| it > offset).min().unwrap_or(usize::MAX);
            }
            let decoded = decode(asm.target(), code.get(offset..)?).ok();
            let length = decoded.map_or(WORD, |it| it.length());
            self.offset = offset.saturating_add(length).min(self.next_label);
            let Some(to) = decoded.and_then(|it| it.branch_target(offset as u64)) else { continue };
            let is_waiting =
                || asm.states().any(|(label, _)| asm.waiting(label).any(|it| it == offset));
            if bound().any(|it| it as u64 == to) || is_waiting() {
                return Some((offset, decoded?));
            }
        }
        None
    }
}
