//! What is known of the old code.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::ops::Range;

use crate::Result;
use crate::error::error;
use crate::model::{Half, Module, Names, Place, Reference, References, Relocation, Side, Step};
use crate::rewrite::amd::preload;

pub struct Known<'a> {
    pub module: &'a Module<'a>,
    pub names: Names<'a>,
    /// By section.
    pub references: Vec<References>,
    /// The entries of the kernels whose arguments are preloaded, in order.
    pub preloading: Vec<Place>,
    /// In the file's order.
    pub relocations: Vec<Relocation<'a>>,
    /// Whether any text so far has left SASS's control bits to the default.
    pub has_default_control: Cell<bool>,
    /// The indices of those that are yet to be filled in, by their sites.
    pending: Vec<usize>,
    /// Each with its section and the start of its function.
    distances: OnceCell<HashSet<(usize, Option<u64>, i32)>>,
}

impl<'a> Known<'a> {
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        let relocations = module.relocations()?;
        let mut pending = Vec::from_iter(
            (0..relocations.len()).filter(|&it| module.is_pending(&relocations[it])),
        );
        pending.sort_by_key(|&index| relocations[index].site);
        let references = module.references_beside(&relocations)?;
        let preloading = preload::entries(module)?;
        Ok(Self {
            module,
            names: Names::new(module),
            references,
            preloading,
            relocations,
            pending,
            has_default_control: Cell::new(false),
            distances: OnceCell::new(),
        })
    }

    /// The old instructions that start in `range`, which itself starts with one.
    pub fn steps(
        &self,
        section: usize,
        range: Range<u64>,
    ) -> impl Iterator<Item = Step<'a>> + use<'a> {
        let parts = &self.module.sections[section].parts;
        let parts = parts[parts.partition_point(|part| part.end() <= range.start)..].iter();
        let steps = parts.flat_map(move |part| part.within(range.start..u64::MAX).steps());
        steps.take_while(move |step| step.address < range.end)
    }

    /// The one that starts at `place`.
    pub fn step_at(&self, Place { section, address }: Place) -> Option<Step<'a>> {
        self.references.get(section).filter(|it| it.starts.contains(address))?;
        self.steps(section, address..address.saturating_add(1)).next()
    }

    /// The same, where an edit is to go.
    pub fn site(&self, place: Place) -> Result<Step<'a>> {
        let section = self.module.sections.get(place.section).filter(|it| it.is_code());
        let part = section
            .and_then(|it| it.part_at(place.address))
            .filter(|part| place.address < part.end());
        let part =
            part.ok_or_else(|| error!(NotFound, "there is no code at {:#x}", place.address))?;
        let name = |address| self.module.describe(Place { address, ..place });
        if part.is_data {
            let (place, end) = (name(place.address), name(part.end()));
            return Err(error!(NotFound, "{place} is in data, which goes on up to {end}"));
        }
        self.step_at(place).ok_or_else(|| {
            let start = self.references[place.section]
                .starts
                .within(part.address..place.address)
                .next_back();
            error!(
                NotFound,
                "{} is inside the instruction at {}",
                name(place.address),
                name(start.unwrap_or(part.address))
            )
        })
    }

    /// The references that the instruction at `place` holds.
    pub fn operands(&self, place: Place) -> &[Reference] {
        let all = &self.references[place.section].operands;
        let from = &all[all.partition_point(|it| it.site < place.address)..];
        &from[..from.partition_point(|it| it.site == place.address)]
    }

    /// Whether a literal of the function at `place` held this distance.
    pub fn is_distance_in(&self, place: Place, distance: i32) -> bool {
        let start = |place: Place| {
            Some(self.module.sections[place.section].function_at(place.address)?.address())
        };
        let distances = self.distances.get_or_init(|| {
            let all = self
                .references
                .iter()
                .enumerate()
                .flat_map(|(section, it)| it.operands.iter().map(move |it| (section, it)));
            // Small numbers are common for other reasons.
            let telling =
                all.filter(|(_, it)| it.half != Half::High && it.value.unsigned_abs() > 64);
            telling
                .map(|(section, it)| {
                    (section, start(Place { section, address: it.site }), it.value as i32)
                })
                .collect()
        });
        distances.contains(&(place.section, start(place), distance))
    }

    /// The relocations in an old instruction.
    pub fn relocations_in(
        &self,
        section: usize,
        step: &Step,
    ) -> impl Iterator<Item = &Relocation<'a>> + Clone {
        let before = |address| {
            self.pending
                .partition_point(|&it| self.relocations[it].site < Place { section, address })
        };
        self.pending[before(step.address)..before(step.end())]
            .iter()
            .map(|&index| &self.relocations[index])
    }

    /// The program counter that the instruction at `place` adds its literal to.
    pub fn base(&self, place: Place) -> Option<u64> {
        let bases = &self.references[place.section].bases;
        let relocated =
            bases.binary_search_by_key(&place.address, |it| it.0).ok().map(|index| bases[index].1);
        relocated.or_else(|| {
            let from = self.operands(place).first()?.from?;
            (from.side == Side::Behind).then_some(from.place.address)
        })
    }
}
