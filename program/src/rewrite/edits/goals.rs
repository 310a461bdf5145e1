//! Where the labels and the numbers of new text lead: to old code, or to anchors in the new.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::known::Known;
use crate::Diagnostic;
use crate::model::{Format, Named, Place};
use crate::rewrite::passage::{Entry, Goal};
use crate::source::{Chunk, Link, Referent};

/// What the chunks of one text share.
pub struct Resolver<'a, 'old> {
    pub known: &'a Known<'old>,
    pub text: &'a str,
    pub chunks: &'a [Chunk],
    /// The addresses that each chunk takes the place of, unless it changes nothing.
    replaced: Vec<Option<Range<u64>>>,
    /// The number of each, by its chunk and its offset.
    anchors: BTreeMap<(usize, usize), usize>,
    pub next_anchor: usize,
    /// For the current chunk, by a label's offset: the lowest old address among the lines up to the next label.
    leads_to: (usize, HashMap<usize, u64>),
}

impl<'a, 'old> Resolver<'a, 'old> {
    pub fn new(
        known: &'a Known<'old>,
        text: &'a str,
        chunks: &'a [Chunk],
        replaced: Vec<Option<Range<u64>>>,
        next_anchor: usize,
    ) -> Self {
        Self {
            known,
            text,
            chunks,
            replaced,
            anchors: BTreeMap::new(),
            next_anchor,
            leads_to: Default::default(),
        }
    }

    /// Goes on with a chunk of a listing, and tells whether an earlier one refers into it.
    pub fn start(
        &mut self,
        chunk: usize,
        replaced: Range<u64>,
        leads_to: HashMap<usize, u64>,
    ) -> bool {
        (self.replaced[chunk], self.leads_to) = (Some(replaced), (chunk, leads_to));
        self.anchors.range((chunk, 0)..(chunk + 1, 0)).next().is_some()
    }

    /// Leaves the old code of a chunk as it is.
    pub fn leave(&mut self, chunk: usize) {
        self.replaced[chunk] = None;
    }

    /// The `entries` of a chunk, which come with their offsets, and its anchors among them.
    pub fn anchored(
        &self,
        chunk: usize,
        entries: impl Iterator<Item = (usize, Entry<'static>)>,
    ) -> Result<Vec<Entry<'static>>, Diagnostic> {
        let (mut all, mut anchors) =
            (Vec::new(), self.anchors.range((chunk, 0)..(chunk + 1, 0)).peekable());
        let entries = entries
            .map(|(offset, entry)| (offset, Some(entry)))
            .chain([(self.chunks[chunk].code.len(), None)]);
        for (offset, entry) in entries {
            all.extend(
                anchors
                    .next_if(|&(&(_, at), _)| at == offset)
                    .map(|(_, &number)| Entry::Anchor(number)),
            );
            all.extend(entry);
        }
        let Some((&(_, offset), _)) = anchors.next() else { return Ok(all) };
        let message = format!(
            "a branch would aim {offset:#x} bytes into this code, where no instruction starts"
        );
        Err(Diagnostic::at(self.chunks[chunk].heading(), message))
    }

    /// What the file has under the name that gave `referent`.
    pub fn old_name(&self, referent: Referent) -> Option<Named> {
        match referent {
            Referent::InFile(named) => Some(named),
            Referent::Label(Place { section: index, address }) => {
                let chunk = &self.chunks[index];
                let (labels, offset) =
                    (&chunk.patch.labels, address.wrapping_sub(chunk.address) as usize);
                let mut here = labels[labels.partition_point(|it| it.0 < offset)..]
                    .iter()
                    .take_while(|it| it.0 == offset);
                let place = Place { address: here.find_map(|it| it.1)?, ..chunk.patch.home? };
                Some(Named { place: Some(place), symbol: self.known.names.symbol_at(place) })
            }
        }
    }

    /// `None` for a symbol of another file.
    pub fn goal(&mut self, referent: Referent, addend: i64) -> Option<Goal> {
        match (referent, self.old_name(referent)) {
            (Referent::Label(label), named) if named.is_none() || addend != 0 => {
                self.as_laid_out(label.section, label.address.wrapping_add_signed(addend))
            }
            (_, named) => Some(Goal::Old(named?.place?.plus(addend))),
        }
    }

    /// What is at `address` if the chunk stands at its place, and the old code on either side.
    pub fn as_laid_out(&mut self, index: usize, address: u64) -> Option<Goal> {
        let (chunk, home) = (&self.chunks[index], self.chunks[index].patch.home?);
        let (offset, length) =
            (address.wrapping_sub(chunk.address) as i64, chunk.code.len() as i64);
        Some(match &self.replaced[index] {
            None => Goal::Old(home.plus(offset)),
            Some(old) if offset < 0 => Goal::Old(Place { address: old.start, ..home }.plus(offset)),
            Some(old) if offset > length => {
                Goal::Old(Place { address: old.end, ..home }.plus(offset - length))
            }
            Some(_) => {
                let number =
                    *self.anchors.entry((index, offset as usize)).or_insert(self.next_anchor);
                self.next_anchor = self.next_anchor.max(number + 1);
                Goal::Anchor(number)
            }
        })
    }

    /// Whether the file tells how far `goal` is from code in `section`.
    pub fn is_fixed(&self, goal: &Goal, section: usize) -> bool {
        self.known.module.format == Format::Linked
            || !matches!(goal, Goal::Old(place) if place.section != section)
    }

    /// Fails for a goal within an instruction. Raw code may be a part of more.
    pub fn landing(&self, goal: Goal) -> Result<Goal, String> {
        let Goal::Old(place) = goal else { return Ok(goal) };
        let (module, address) = (self.known.module, place.address);
        let section = &module.sections[place.section];
        let is_outside = !(section.address..section.end()).contains(&address);
        let lands = self.known.references[place.section].starts.contains(address)
            || address == section.end()
            || is_outside
                && module.format == Format::Raw
                && address.is_multiple_of(module.target.instruction_alignment() as u64);
        lands.then_some(goal).ok_or_else(|| {
            format!("this branch would aim at {address:#x}, where no instruction starts")
        })
    }

    pub fn leads_to(&self, link: Link, goal: Goal, old_address: u64) -> bool {
        match (goal, link.to) {
            (Goal::Old(place), _) => place.address == old_address,
            (_, Referent::Label(label)) => {
                let offset =
                    label.address.wrapping_sub(self.chunks[label.section].address) as usize;
                let (chunk, leads_to) = &self.leads_to;
                // Another chunk's label is where it was, if that chunk has not changed before it.
                if *chunk == label.section {
                    leads_to.get(&offset) == Some(&old_address)
                } else {
                    label.address == old_address
                }
            }
            _ => false,
        }
    }
}
