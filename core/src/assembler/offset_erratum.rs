//! gfx10.1 mishandles a branch of 0x3f words. As in llvm-mc, a no-op goes behind such a branch. That shows
//! only when its label is bound, so the code in between has to move.

use super::Assembler;
use super::labels::State;
use crate::instruction::ERRATUM_DISTANCE;
use crate::output::Output;
use crate::{Error, Instruction, Label, decode};

/// The size of a branch, and of a no-op.
const WORD: usize = 4;
/// The low bits of the record of an alignment hold its logarithm, and the others its offset in words.
const ALIGNMENT_BITS: u32 = 5;

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Makes room so that no branch has the offset 0x3f, once `label` is bound here.
    #[inline(never)]
    pub(super) fn avoid_erratum(&mut self, label: Label, latest: usize) -> Result<(), Error> {
        let branch = self.length().checked_sub(WORD + ERRATUM_DISTANCE);
        if self.output.code.is_none() {
            let branch = branch.filter(|&it| it == latest || it < latest && self.may_wait(it));
            self.forget_branch(latest);
            return branch.map_or(Ok(()), |branch| self.insert_no_ops(branch + WORD));
        }
        if let Some(branch) = branch.filter(|&it| self.waiting(label).any(|other| other == it)) {
            self.insert_no_ops(branch + WORD)?;
            self.history[0] = true.into();
        }
        // The no-op may lengthen another branch to 0x3f. If there is no room to mend that one, the flag
        // stays, and the label is never bound.
        while self.history[0] != 0 {
            let spoiled = self.aimed_branches().find(|(_, branch)| branch.has_offset_erratum());
            match spoiled.map(|(offset, _)| offset) {
                Some(offset) => self.insert_no_ops(offset + WORD)?,
                None => self.history[0] = false.into(),
            }
        }
        Ok(())
    }

    /// Notes that the code from here on must stay at a multiple of `alignment`.
    pub(super) fn note_alignment(&mut self, alignment: usize) {
        let [.., record] = &mut self.history;
        let logarithm = alignment.trailing_zeros().max(*record % (1 << ALIGNMENT_BITS));
        let words = (self.output.length / WORD).min((u32::MAX >> ALIGNMENT_BITS) as usize) as u32;
        *record = words << ALIGNMENT_BITS | logarithm.min((1 << ALIGNMENT_BITS) - 1);
    }

    /// Puts in one no-op at `at`, or as many as keep later code aligned.
    fn insert_no_ops(&mut self, at: usize) -> Result<(), Error> {
        let [.., record] = self.history;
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
            self.history[3] = record.saturating_add(((size / WORD) as u32) << ALIGNMENT_BITS);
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

    /// An assembler that only measures has no code in which to look for branches. It keeps a bit for each
    /// of the 64 words up to the newest one that waits for a label.
    pub(super) fn note_waiting_branch(&mut self, offset: usize) {
        let [low, high, newest, _] = &mut self.history;
        let word = (offset / WORD) as u32;
        let older =
            (u64::from(*high) << 32 | u64::from(*low)).unbounded_shl(word.wrapping_sub(*newest));
        (*low, *high, *newest) = (older as u32 | 1, (older >> 32) as u32, word);
    }

    fn forget_branch(&mut self, offset: usize) {
        let bit = self.bit_of(offset);
        let [low, high, ..] = &mut self.history;
        (*low, *high) = (*low & !bit as u32, *high & !(bit >> 32) as u32);
    }

    fn bit_of(&self, offset: usize) -> u64 {
        1u64.unbounded_shl(self.history[2].wrapping_sub((offset / WORD) as u32))
    }

    /// Whether a branch at `offset` has waited for a label, and is not known to wait for another.
    fn may_wait(&self, offset: usize) -> bool {
        let [low, high, ..] = self.history;
        (u64::from(high) << 32 | u64::from(low)) & self.bit_of(offset) != 0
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
