//! What kernels need, with all the code that they go on to.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gpuisa::{Flow, Instruction, RegisterFile, Target};
use object::elf::{SHF_EXECINSTR, STT_FUNC};

use crate::Result;
use crate::error::error;
use crate::model::unit::{Home, Relocation, Section};
use crate::model::{Half, Part, Unit, scanned};
use crate::object::amd::RelocationKind;
use crate::object::amd::needs::{BANK, Needs};

/// The least that a distance's addend is past the function, since it counts from its own literal.
const LITERAL_OFFSET: i64 = 4;

/// A section's index, and an offset in it.
pub type Point = (usize, usize);

/// What to make of code that may or may not run.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// Leave it out: to refuse a descriptor.
    Least,
    /// Count it: to make one.
    Most,
}

pub struct Kernel {
    /// In its wave size.
    pub target: Target,
    pub section: usize,
    /// Only its start matters to [`Bound::Least`].
    pub code: Range<usize>,
}

pub fn needs(unit: &Unit, kernels: &[Kernel], bound: Bound) -> Result<Vec<Needs>> {
    let mut all = vec![Needs::default(); kernels.len()];
    for target in HashSet::<Target>::from_iter(kernels.iter().map(|it| it.target)) {
        let mut graph = Graph::new(unit, kernels, target, bound);
        let own = kernels.iter().enumerate().filter(|(_, it)| it.target == target);
        let roots = Vec::from_iter(own.map(|(index, it)| (index, graph.root(it))));
        graph.explore()?;
        roots.into_iter().for_each(|(index, root)| all[index] = graph.nodes[root].needs);
    }
    for needs in all.iter_mut().filter(|it| it.bank != 0) {
        let (named, first) = (needs.registers.vgprs, needs.bank * BANK);
        needs.registers.vgprs = if bound == Bound::Most { first + named } else { named.max(first) };
    }
    Ok(all)
}

/// The code from one cut to the next, or just a set of other nodes.
#[derive(Default)]
struct Node {
    needs: Needs,
    /// Those that go on to it.
    sources: Vec<usize>,
}

struct Graph<'u> {
    unit: &'u Unit,
    target: Target,
    bound: Bound,
    /// In order: where a symbol is, and that or where a branch leads.
    labels: Vec<Point>,
    cuts: Vec<Point>,
    functions: HashSet<Point>,
    /// The cuts outside all kernels, until a node stands for them.
    callable: Result<usize, Vec<Point>>,
    /// By their sites, those of code.
    relocations: HashMap<Point, &'u Relocation>,
    nodes: Vec<Node>,
    node_at: HashMap<Point, usize>,
    unread: Vec<Point>,
}

pub fn is_code(section: &Section) -> bool {
    section.flags & u64::from(SHF_EXECINSTR) != 0
}

impl<'u> Graph<'u> {
    fn new(unit: &'u Unit, kernels: &[Kernel], target: Target, bound: Bound) -> Self {
        let mut functions =
            HashSet::from_iter(kernels.iter().map(|it| (it.section, it.code.start)));
        let mut labels = Vec::from_iter(functions.iter().copied());
        for symbol in &unit.symbols {
            if let Home::Section(section) = symbol.home
                && is_code(&unit.sections[section])
            {
                labels.push((section, symbol.value as usize));
                functions.extend(labels.last().filter(|_| symbol.kind == STT_FUNC));
            }
        }
        let (mut cuts, mut relocations) = (labels.clone(), HashMap::new());
        cuts.extend(kernels.iter().map(|it| (it.section, it.code.end)));
        for (index, section) in unit.sections.iter().enumerate().filter(|(_, it)| is_code(it)) {
            relocations
                .extend(section.relocations.iter().map(|it| ((index, it.offset as usize), it)));
            let starts = [0].into_iter().chain(section.data.iter().map(|it| it.end));
            let ends = section.data.iter().map(|it| it.start).chain([section.bytes.len()]);
            for (start, end) in starts.zip(ends) {
                let steps =
                    Part::new(target, start as u64, section.bytes.get(start..end).unwrap_or(&[]))
                        .steps();
                cuts.extend(
                    steps.filter_map(|it| Some((index, it.branch_target(target)? as usize))),
                );
            }
            cuts.push((index, 0));
        }
        for points in [&mut labels, &mut cuts] {
            points.sort_unstable();
            points.dedup();
        }
        let mut extents = Vec::from_iter(
            kernels.iter().map(|it| ((it.section, it.code.start), (it.section, it.code.end))),
        );
        extents.sort_unstable();
        let is_outside = |cut: &Point| {
            extents[..extents.partition_point(|it| it.0 <= *cut)]
                .last()
                .is_none_or(|it| it.1 <= *cut)
        };
        let callable = Err(cuts.iter().copied().filter(is_outside).collect());
        let (nodes, node_at, unread) = Default::default();
        Self {
            unit,
            target,
            bound,
            labels,
            cuts,
            functions,
            callable,
            relocations,
            nodes,
            node_at,
            unread,
        }
    }

    fn root(&mut self, kernel: &Kernel) -> usize {
        let [start, end] = [kernel.code.start, kernel.code.end].map(|it| (kernel.section, it));
        let [first, last] = [start, end].map(|point| self.cuts.partition_point(|&it| it < point));
        self.set_of([start].into_iter().chain(self.cuts[first..last].iter().copied()).collect())
    }

    fn set_of(&mut self, points: Vec<Point>) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node::default());
        points.into_iter().for_each(|point| self.join(node, point));
        node
    }

    /// Notes that `source` goes on to `point`, or to the last cut before it.
    fn join(&mut self, source: usize, point: Point) {
        let Some(point) = last_up_to(&self.cuts, point) else { return };
        let node = *self.node_at.entry(point).or_insert_with(|| {
            self.unread.push(point);
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        });
        self.nodes[node].sources.push(source);
    }

    fn explore(&mut self) -> Result<()> {
        while let Some(point) = self.unread.pop() {
            self.read(point)?;
        }
        let mut risen = Vec::from_iter(0..self.nodes.len());
        while let Some(node) = risen.pop() {
            for index in 0..self.nodes[node].sources.len() {
                let (needs, source) = (self.nodes[node].needs, self.nodes[node].sources[index]);
                if !self.nodes[source].needs.covers(needs) {
                    self.nodes[source].needs = self.nodes[source].needs.and(needs);
                    risen.push(source);
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, (index, mut offset): Point) -> Result<()> {
        let (section, node) = (&self.unit.sections[index], self.node_at[&(index, offset)]);
        let (mut goes_on, mut addresses) = (true, HashMap::new());
        let mut next_cut = self.cuts.partition_point(|&it| it <= (index, offset));
        let mut data = &section.data[section.data.partition_point(|it| it.end <= offset)..];
        // A label on data is no sign that it runs.
        let starts_in_data = data.first().is_some_and(|it| it.contains(&offset));
        while offset < section.bytes.len() && (goes_on || self.bound == Bound::Most) {
            data = &data[data.iter().take_while(|it| it.end <= offset).count()..];
            let run = data.first().filter(|it| it.contains(&offset));
            let cut =
                self.cuts.get(next_cut).filter(|it| it.0 == index).map_or(usize::MAX, |it| it.1);
            if cut < offset {
                next_cut += 1;
            } else if cut == offset {
                if goes_on && (self.bound == Bound::Most || !self.functions.contains(&(index, cut)))
                {
                    self.join(node, (index, cut));
                }
                break;
            } else if let Some(run) = run.filter(|_| self.bound == Bound::Least || !goes_on) {
                offset = run.end.min(cut);
            } else {
                let code = &section.bytes[offset..];
                let length = scanned(self.target, code).1;
                match gpuisa::decode(self.target, code) {
                    Ok(instruction) => {
                        let site = (index, offset);
                        self.follow(node, site, &instruction, &mut addresses);
                        goes_on &= !matches!(
                            instruction.flow(),
                            Flow::End | Flow::Branch | Flow::IndirectBranch
                        );
                    }
                    Err(why)
                        if self.bound == Bound::Most
                            && goes_on
                            && run.is_none()
                            && !starts_in_data =>
                    {
                        let name = section.name.escape_debug();
                        return Err(error!(
                            Refused,
                            "the registers of the code at {name}+{offset:#x} cannot be counted: {why}"
                        ));
                    }
                    Err(_) => {}
                }
                offset += length.max(1);
            }
        }
        Ok(())
    }

    /// `addresses` has the function that each SGPR has been made to point to.
    fn follow(
        &mut self,
        node: usize,
        site: Point,
        instruction: &Instruction,
        addresses: &mut HashMap<u16, Point>,
    ) {
        self.nodes[node].needs = self.nodes[node].needs.and(Needs::of(instruction));
        let mut words = (site.1..site.1 + instruction.length()).step_by(LITERAL_OFFSET as usize);
        let relocation = words.find_map(|it| self.relocations.get(&(site.0, it)).copied());
        let named = relocation.and_then(|it| self.goal(it));
        if let Some(offset) = instruction.branch_target(site.1 as u64) {
            let goal = if relocation.is_some() { named } else { Some((site.0, offset as usize)) };
            goal.into_iter().for_each(|goal| self.join(node, goal));
        }
        let is_indirect = matches!(
            instruction.flow(),
            Flow::IndirectCall | Flow::IndirectBranch | Flow::ConditionalIndirectBranch
        );
        if is_indirect && self.bound == Bound::Most {
            let callable = match std::mem::replace(&mut self.callable, Ok(0)) {
                Ok(callable) => callable,
                Err(points) => self.set_of(points),
            };
            self.callable = Ok(callable);
            self.nodes[callable].sources.push(node);
        }
        if named.is_none() && addresses.is_empty() {
            return;
        }
        let is_scalar = |it: &gpuisa::Register| it.file() == RegisterFile::S;
        let read = instruction
            .reads()
            .filter(is_scalar)
            .find_map(|it| addresses.get(&it.first()).copied());
        let passed = named.or(read).filter(|_| !is_indirect);
        read.filter(|_| is_indirect).into_iter().for_each(|goal| self.join(node, goal));
        for written in instruction.writes().filter(is_scalar) {
            (0..written.count().into())
                .for_each(|it| _ = addresses.remove(&(written.first() + it)));
            addresses.extend(passed.map(|goal| (written.first(), goal)));
        }
    }

    /// The code that a branch, or the low half of an address, leads to.
    fn goal(&self, relocation: &Relocation) -> Option<Point> {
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
        last_up_to(if kind.is_branch() { &self.cuts } else { &self.labels }, point)
    }
}

/// The last of `points` that is in the section of `point`, and not behind it.
fn last_up_to(points: &[Point], point: Point) -> Option<Point> {
    points[..points.partition_point(|&it| it <= point)].last().copied().filter(|it| it.0 == point.0)
}
