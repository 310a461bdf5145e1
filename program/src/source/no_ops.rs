//! The no-ops that a text does not state: behind a SASS instruction that cannot
//! stall long enough, and behind a gfx10.1 branch that would have the offset 0x3f.
//!
//! A pass over the text tells which statements need more than it gave them, and the next pass adds those.

use std::collections::HashMap;
use std::ops::Range;

use gpuisa::patch::Patcher;
use gpuisa::{Instruction, Target};

use super::assembly::Chunk;
use super::symbols::Step;
use crate::Diagnostic;

/// How many no-ops follow a statement.
pub type NoOps = HashMap<Step, usize>;

/// An instruction in the code of a pass.
#[derive(Clone)]
pub struct Site {
    pub place: Range<usize>,
    pub step: Step,
    pub target: Target,
    pub chunk: usize,
    pub offset: usize,
}

/// What a pass finds out.
#[derive(Default)]
pub struct Needs {
    /// The statements that lack no-ops, and how many.
    pub lacking: Vec<(Site, usize)>,
    /// The SASS statements that are to get real control bits, and where the no-ops behind each end.
    pub bare: Vec<(Site, usize)>,
    /// The SASS branches.
    branches: Vec<Site>,
    /// For each section, the first SASS instruction that needs addresses to stay.
    pinned: HashMap<usize, Site>,
}

impl Needs {
    /// Takes note of a SASS instruction that may care where code is.
    pub fn note(&mut self, site: Site, section: usize, code: &[u8]) {
        let Ok(instruction) = gpuisa::decode(site.target, code) else { return };
        if instruction.needs_fixed_addresses() {
            self.pinned.entry(section).or_insert(site);
        } else if instruction.branch_target(0).is_some() {
            self.branches.push(site);
        }
    }

    /// The errors for no-ops that would move addresses which the code holds as numbers.
    pub fn refusals(&self, chunks: &[Chunk]) -> Vec<Diagnostic> {
        let mut pinned = HashMap::<_, _>::from_iter(&self.pinned);
        let refuse = |(site, _): &(Site, usize)| {
            let holder = pinned.remove(&chunks[site.chunk].section)?.decode(chunks)?;
            let message = format!(
                "the control bits need a no-op here, which would move the addresses that {} \
                 relies on: give control bits",
                crate::model::spell::mnemonic(&holder)
            );
            Some(Diagnostic::at(site.place.clone(), message))
        };
        self.lacking.iter().filter_map(refuse).collect()
    }

    /// Aims each branch in `padded` at the statement that it aims at in `plain`, whose pass this was.
    pub fn follow(&self, plain: &[Chunk], padded: &mut [Chunk]) -> Vec<Diagnostic> {
        let mut sections: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, chunk) in plain.iter().enumerate() {
            sections.entry(chunk.section).or_default().push(index);
        }
        let follow = |site: &Site| {
            let own = &plain[site.chunk];
            let to =
                site.decode(plain)?.branch_target(own.address.wrapping_add(site.offset as u64))?;
            let mut holders =
                [site.chunk].into_iter().chain(sections[&own.section].iter().copied());
            let to = holders.find_map(|it| plain[it].address_in(&padded[it], to)).unwrap_or(to);
            let chunk = &mut padded[site.chunk];
            let offset = chunk.offset_of(site.step)?;
            let mut patcher = Patcher::new(site.target, &mut chunk.code).address(chunk.address);
            let message = patcher.set_branch_target(offset, to).err()?.to_string();
            Some(Diagnostic::at(site.place.clone(), message))
        };
        self.branches.iter().filter_map(follow).collect()
    }
}

impl Site {
    fn decode(&self, chunks: &[Chunk]) -> Option<Instruction> {
        gpuisa::decode(self.target, &chunks[self.chunk].code[self.offset..]).ok()
    }
}
