//! What a text comes to.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use gpuisa::Target;

use crate::diagnostic::Diagnostic;
use crate::limits::{OUTPUT_SIZE, too_much_code};

/// The code is of use only if no diagnostic is an error.
pub struct Assembly {
    pub chunks: Vec<Chunk>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Code at consecutive addresses: a section or, in a patch, a function.
#[derive(Default)]
pub struct Chunk {
    /// The bytes of the text that start it.
    pub place: Range<usize>,
    /// Chunks of one section have the same number, and can name each other's labels.
    pub section: usize,
    pub address: u64,
    /// Whether the text tells the address. If not, it is 0 or that of a listing's first line.
    pub is_addressed: bool,
    /// Which of the patched file's functions it is.
    pub function: Option<usize>,
    /// What its start must be a multiple of, when it follows other sections.
    pub alignment: usize,
    pub code: Vec<u8>,
    /// One for each statement that made code, in order.
    pub placed: Vec<Placed>,
}

/// A statement and its code. It is small, because there is one for each line.
#[derive(Clone, Copy)]
pub struct Placed {
    position: u32,
    offset: u32,
    /// One more than the address, or 0.
    origin: u64,
}

impl Placed {
    #[inline]
    pub fn new(position: usize, offset: usize, origin: Option<u64>) -> Self {
        let [position, offset] = [position, offset].map(|it| it.try_into().unwrap_or(u32::MAX));
        Self { position, offset, origin: origin.map_or(0, |it| it.wrapping_add(1)) }
    }

    /// Where the statement starts in the text.
    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// Where its code starts in the chunk.
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    /// The address that its comment gives.
    pub fn origin(&self) -> Option<u64> {
        self.origin.checked_sub(1)
    }
}

/// Where a function or a section of the patched file is.
#[derive(Clone, Copy)]
pub struct Location {
    pub function: usize,
    pub section: usize,
    pub address: u64,
    pub target: Target,
}

/// A listing's branch that has a number for its target, and so cannot follow that line.
pub struct NumberedBranch {
    pub place: Range<usize>,
    pub chunk: usize,
    pub listed_target: u64,
    pub target: u64,
}

impl Assembly {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
    }
}

impl Chunk {
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.code.len() as u64)
    }

    /// Each statement with its bytes.
    pub fn lines(&self) -> impl Iterator<Item = (&Placed, &[u8])> {
        let ends = self.placed.iter().skip(1).map(|next| next.offset()).chain([self.code.len()]);
        self.placed.iter().zip(ends).map(|(it, end)| (it, &self.code[it.offset()..end]))
    }

    /// Where the code of the statement at `position` starts.
    pub fn offset_of(&self, position: usize) -> Option<usize> {
        let index = self.placed.partition_point(|it| it.position() < position);
        self.placed.get(index).map(Placed::offset)
    }

    /// Where `other`, which is made of the same text, has what this chunk has at `address`.
    pub fn address_in(&self, other: &Self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.wrapping_sub(self.address)).ok()?;
        if offset >= self.code.len() {
            return (offset == self.code.len()).then(|| other.end());
        }
        let statement =
            self.placed[..self.placed.partition_point(|it| it.offset() <= offset)].last()?;
        let moved = other.offset_of(statement.position())? + offset - statement.offset();
        Some(other.address.wrapping_add(moved as u64))
    }

    fn origin_at(&self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.wrapping_sub(self.address)).ok()?;
        self.placed[self.placed.binary_search_by_key(&offset, |it| it.offset()).ok()?].origin()
    }
}

/// Warns of the branches whose target's line is still there, but not where they aim.
pub fn stale_branches(chunks: &[Chunk], branches: Vec<NumberedBranch>) -> Vec<Diagnostic> {
    const MESSAGE: &str = "the line that this branch aimed at is elsewhere now: give it a label for the branch to follow";
    let mut origins: Vec<Option<HashSet<u64>>> = vec![None; chunks.len()];
    let is_stale = |branch: &NumberedBranch| {
        let chunk = &chunks[branch.chunk];
        let all = || chunk.placed.iter().filter_map(|it| it.origin()).collect();
        chunk.origin_at(branch.target) != Some(branch.listed_target)
            && origins[branch.chunk].get_or_insert_with(all).contains(&branch.listed_target)
    };
    let stale = branches.into_iter().filter(is_stale);
    stale
        .map(|it| Diagnostic { is_error: false, message: MESSAGE.into(), place: it.place })
        .collect()
}

/// Each chunk that has code, behind the zeros that align it.
pub fn aligned(chunks: &[Chunk]) -> Result<Vec<(Vec<u8>, &Chunk)>> {
    let mut size = 0usize;
    let align = |chunk: &Chunk| {
        let gap = size.next_multiple_of(chunk.alignment.max(1)) - size;
        size += gap + chunk.code.len();
        ensure!(size <= OUTPUT_SIZE, "{}", too_much_code());
        Ok(vec![0; gap])
    };
    let full = chunks.iter().filter(|chunk| !chunk.code.is_empty());
    Ok(full.clone().map(align).collect::<Result<Vec<_>>>()?.into_iter().zip(full).collect())
}
