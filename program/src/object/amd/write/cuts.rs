//! The places where a unit's code can be entered, and what its relocations lead to.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gpuisa::Target;
use object::elf::STT_FUNC;

use crate::model::unit::{Home, Relocation};
use crate::model::{Half, Part, Unit};
use crate::object::amd::RelocationKind;

/// The least that a distance's addend is past its function, since it counts from its own literal.
const LITERAL_OFFSET: i64 = 4;

/// A section's index, and an offset in it.
pub type Point = (usize, usize);

pub struct Kernel {
    /// In its wave size.
    pub target: Target,
    pub section: usize,
    /// Empty if only its start is known.
    pub code: Range<usize>,
}

impl Kernel {
    pub fn extent(&self) -> Range<Point> {
        (self.section, self.code.start)..(self.section, self.code.end)
    }
}

pub struct Cuts<'u> {
    unit: &'u Unit,
    /// In order: where a symbol is, or a branch leads.
    pub all: Vec<Point>,
    /// In order: those of symbols.
    labels: Vec<Point>,
    pub functions: HashSet<Point>,
    /// By their sites, those of code.
    relocations: HashMap<Point, &'u Relocation>,
}

impl<'u> Cuts<'u> {
    pub fn new(unit: &'u Unit, kernels: &[Kernel], target: Target) -> Self {
        let mut functions = HashSet::from_iter(kernels.iter().map(|it| it.extent().start));
        let mut labels = Vec::from_iter(functions.iter().copied());
        for symbol in &unit.symbols {
            if let Home::Section(section) = symbol.home
                && unit.sections[section].is_code()
            {
                labels.push((section, symbol.value as usize));
                functions.extend(labels.last().filter(|_| symbol.kind == STT_FUNC));
            }
        }
        let (mut all, mut relocations) = (labels.clone(), HashMap::new());
        all.extend(kernels.iter().map(|it| it.extent().end));
        for (index, section) in unit.sections.iter().enumerate().filter(|(_, it)| it.is_code()) {
            relocations
                .extend(section.relocations.iter().map(|it| ((index, it.offset as usize), it)));
            let starts = [0].into_iter().chain(section.data.iter().map(|it| it.end));
            let ends = section.data.iter().map(|it| it.start).chain([section.bytes.len()]);
            for (start, end) in starts.zip(ends) {
                let steps =
                    Part::new(target, start as u64, section.bytes.get(start..end).unwrap_or(&[]))
                        .steps();
                all.extend(
                    steps.filter_map(|it| Some((index, it.branch_target(target)? as usize))),
                );
            }
            all.push((index, 0));
        }
        for points in [&mut labels, &mut all] {
            points.sort_unstable();
            points.dedup();
        }
        Self { unit, all, labels, functions, relocations }
    }

    pub fn within(&self, range: Range<Point>) -> &[Point] {
        let [first, last] =
            [range.start, range.end].map(|point| self.all.partition_point(|&it| it < point));
        &self.all[first..last]
    }

    /// All but what lies within a kernel, unless data holds an address of code.
    pub fn callable(&self, kernels: &[Kernel]) -> Vec<Point> {
        let data =
            self.unit.sections.iter().filter(|it| !it.is_code()).flat_map(|it| &it.relocations);
        let is_address = |it: &&Relocation| {
            RelocationKind::numbered(it.kind).is_some_and(|kind| !kind.is_distance())
        };
        if data.filter(is_address).any(|it| self.goal(it).is_some()) {
            return self.all.clone();
        }
        let mut extents = Vec::from_iter(kernels.iter().map(Kernel::extent));
        extents.sort_unstable_by_key(|it| it.start);
        let is_outside = |cut: &Point| {
            extents[..extents.partition_point(|it| it.start <= *cut)]
                .last()
                .is_none_or(|it| it.end <= *cut)
        };
        self.all.iter().copied().filter(is_outside).collect()
    }

    /// The last one of its section that is not behind `point`.
    pub fn up_to(&self, point: Point) -> Option<Point> {
        last_up_to(&self.all, point)
    }

    /// That of the instruction of `length` bytes at `site`.
    pub fn relocation(&self, (section, offset): Point, length: usize) -> Option<&'u Relocation> {
        let mut words = (offset..offset + length).step_by(size_of::<u32>());
        words.find_map(|it| self.relocations.get(&(section, it)).copied())
    }

    /// The code that a branch, or the low half of an address, leads to.
    pub fn goal(&self, relocation: &Relocation) -> Option<Point> {
        let symbol = &self.unit.symbols[relocation.symbol];
        let kind =
            RelocationKind::numbered(relocation.kind).filter(|it| it.field().half != Half::High)?;
        let Home::Section(section) = symbol.home else { return None };
        let past = match kind.is_branch() {
            true => relocation.addend,
            false if kind.is_distance() => relocation.addend.saturating_sub(LITERAL_OFFSET).max(0),
            false => 0,
        };
        let point = (section, symbol.value.wrapping_add_signed(past) as usize);
        last_up_to(if kind.is_branch() { &self.all } else { &self.labels }, point)
    }
}

fn last_up_to(points: &[Point], point: Point) -> Option<Point> {
    points[..points.partition_point(|&it| it <= point)].last().copied().filter(|it| it.0 == point.0)
}
