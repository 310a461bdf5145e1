//! What kernels need, with all the code that they go on to.

use std::collections::{HashMap, HashSet};

use gpuisa::{Flow, Instruction, RegisterFile, Target};

use super::cuts::{Cuts, Kernel, Point};
use crate::Result;
use crate::error::error;
use crate::model::{Part, Unit, scanned};
use crate::object::amd::needs::{BANK, Needs};
use crate::object::amd::sums;

/// The node of all code to which a register may lead.
const CALLABLE: usize = 0;

/// What to make of code that may or may not run.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// Leave it out: to refuse a descriptor.
    Least,
    /// Count it: to make one.
    Most,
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
    cuts: Cuts<'u>,
    /// What [`CALLABLE`] is yet to go on to. It is read only if something needs it.
    callable: Vec<Point>,
    nodes: Vec<Node>,
    node_at: HashMap<Point, usize>,
    unread: Vec<Point>,
}

impl<'u> Graph<'u> {
    fn new(unit: &'u Unit, kernels: &[Kernel], target: Target, bound: Bound) -> Self {
        let (cuts, (node_at, unread)) = (Cuts::new(unit, kernels, target), Default::default());
        let (callable, nodes) = (cuts.callable(kernels), vec![Node::default()]);
        Self { unit, target, bound, cuts, callable, nodes, node_at, unread }
    }

    fn root(&mut self, kernel: &Kernel) -> usize {
        let (node, extent) = (self.nodes.len(), kernel.extent());
        self.nodes.push(Node::default());
        self.join(node, extent.start);
        self.cuts.within(extent).to_vec().into_iter().for_each(|point| self.join(node, point));
        node
    }

    /// Notes that `source` goes on to `point`, or to the last cut before it.
    fn join(&mut self, source: usize, point: Point) {
        let Some(point) = self.cuts.up_to(point) else { return };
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
        let mut next_cut = self.cuts.all.partition_point(|&it| it <= (index, offset));
        let mut data = &section.data[section.data.partition_point(|it| it.end <= offset)..];
        // A label on data is no sign that it runs.
        let starts_in_data = data.first().is_some_and(|it| it.contains(&offset));
        while offset < section.bytes.len() && (goes_on || self.bound == Bound::Most) {
            data = &data[data.iter().take_while(|it| it.end <= offset).count()..];
            let run = data.first().filter(|it| it.contains(&offset));
            let cut = self
                .cuts
                .all
                .get(next_cut)
                .filter(|it| it.0 == index)
                .map_or(usize::MAX, |it| it.1);
            if cut < offset {
                next_cut += 1;
            } else if cut == offset {
                if goes_on
                    && (self.bound == Bound::Most || !self.cuts.functions.contains(&(index, cut)))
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
                        goes_on &= instruction.flow().goes_on();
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
        let mut needs = Needs::of(instruction);
        // A flat access reads the register only if its address turns out to be private.
        needs.registers.flat_scratch &= self.bound == Bound::Most
            || instruction.writes().any(|it| it.file() == RegisterFile::FLAT_SCRATCH);
        self.nodes[node].needs = self.nodes[node].needs.and(needs);
        let relocation = self.cuts.relocation(site, instruction.length());
        let named = relocation.and_then(|it| self.cuts.goal(it));
        if let Some(offset) = instruction.branch_target(site.1 as u64) {
            let goal = if relocation.is_some() { named } else { Some((site.0, offset as usize)) };
            goal.into_iter().for_each(|goal| self.join(node, goal));
        }
        let is_indirect = matches!(
            instruction.flow(),
            Flow::IndirectCall | Flow::IndirectBranch | Flow::ConditionalIndirectBranch
        );
        if is_indirect && self.bound == Bound::Most {
            std::mem::take(&mut self.callable).into_iter().for_each(|it| self.join(CALLABLE, it));
            self.nodes[CALLABLE].sources.push(node);
        }
        let summed = instruction.reads_pc().then(|| self.sum_at(site, instruction)).flatten();
        // A label may stand between the address and its call.
        named
            .or(summed)
            .filter(|_| self.bound == Bound::Most)
            .into_iter()
            .for_each(|goal| self.join(node, goal));
        if named.or(summed).is_none() && addresses.is_empty() {
            return;
        }
        let is_scalar = |it: &gpuisa::Register| it.file() == RegisterFile::S;
        let mut read = instruction.reads().filter(is_scalar);
        let goal = match relocation {
            Some(_) => named,
            None => summed.or_else(|| read.find_map(|it| addresses.get(&it.first()).copied())),
        };
        goal.filter(|_| is_indirect).into_iter().for_each(|goal| self.join(node, goal));
        let passed = goal.filter(|_| !is_indirect);
        for written in instruction.writes().filter(is_scalar) {
            (0..written.count().into())
                .for_each(|it| _ = addresses.remove(&(written.first() + it)));
            addresses.extend(passed.map(|goal| (written.first(), goal)));
        }
    }

    /// The address that the code goes on to work out from the program counter, which `reader` reads.
    fn sum_at(&self, (section, offset): Point, reader: &Instruction) -> Option<Point> {
        let code =
            Part::new(self.target, offset as u64, &self.unit.sections[section].bytes[offset..]);
        let distance = sums::uses(&code).sums.first()?.distance;
        Some((section, (offset + reader.length()).checked_add_signed(distance.try_into().ok()?)?))
    }
}
