//! Carries a state forward over a graph, to a fixed point.

use std::collections::BTreeSet;
use std::ops::Range;

use super::block::Entry;
use super::graph::Graph;
use crate::Result;
use crate::error::ensure;

/// How often the instructions of a loop may be visited, on average. Compiled code takes three or four times.
const MOST_VISITS: usize = 200;

/// What is known at a place.
pub trait Join: Clone {
    /// Makes it cover `other` too, and tells whether that has changed it.
    fn join(&mut self, other: &Self) -> bool;
}

/// Why a block is visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// It is in a loop, and the state covers only some of the paths to it.
    Search,
    /// The state covers all paths. Each block that is reached gets exactly one such visit, which is its last.
    Last,
}

impl Graph<'_> {
    /// Finds the state before each block. `start` gives that of an entry, and `visit` takes a state through the block
    /// with that index. Only the states at the heads of the current loop, and on edges that wait, take memory.
    ///
    /// `visit` returns whether it has changed the code, as a mender does. The search then goes round the loop again,
    /// until there is no change. The result tells whether there was any, in either pass.
    ///
    /// It fails where loops are so entangled that time would not stay linear.
    pub fn solve<S: Join>(
        &self,
        mut start: impl FnMut(Entry) -> S,
        visit: impl FnMut(usize, &mut S, Pass) -> bool,
    ) -> Result<bool> {
        let order = self.order();
        let mut positions = vec![0; self.blocks().len()];
        order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let latch = |(position, &block): (usize, &usize)| {
            let reached =
                self.predecessors(block).iter().filter(|&&it| self.blocks()[it].is_reached);
            reached.map(|&it| positions[it]).max().filter(|&latch| latch >= position)
        };
        let latches = Vec::from_iter(order.iter().enumerate().map(latch));
        let states = Vec::from_iter(order.iter().map(|_| None));
        let mut solver = Solver { graph: self, positions, states, visit, has_changed: false };

        let mut first = 0;
        while first < order.len() {
            // Loops that overlap are searched together.
            let (mut end, mut position) = (first + 1, first);
            while position < end {
                end = end.max(latches[position].map_or(0, |latch| latch + 1));
                if let Some(entry) = self.blocks()[order[position]].entry {
                    solver.merge(position, &start(entry));
                }
                position += 1;
            }
            if latches[first].is_some() {
                solver.search(first..end, &latches)?;
            }
            (first..end).for_each(|position| solver.finish(position));
            first = end;
        }
        Ok(solver.has_changed)
    }
}

/// It names blocks by their positions in the graph's order.
struct Solver<'g, S, Visit> {
    graph: &'g Graph<'g>,
    positions: Vec<usize>,
    states: Vec<Option<Box<S>>>,
    visit: Visit,
    has_changed: bool,
}

impl<S: Join, Visit: FnMut(usize, &mut S, Pass) -> bool> Solver<'_, S, Visit> {
    fn merge(&mut self, position: usize, state: &S) -> bool {
        match &mut self.states[position] {
            Some(known) => known.join(state),
            empty => empty.replace(Box::new(state.clone())).is_none(),
        }
    }

    /// Leaves the final state at each head of these loops.
    fn search(&mut self, loops: Range<usize>, latches: &[Option<usize>]) -> Result<()> {
        let graph = self.graph;
        let size = |position: usize| graph.blocks()[graph.order()[position]].code.len() + 1;
        let (mut work, most) = (0, MOST_VISITS * loops.clone().map(size).sum::<usize>());
        let is_kept = |it: usize| latches[it].is_some() || self.states[it].is_some();
        let is_kept = Vec::from_iter(loops.clone().map(is_kept));
        let mut goes_on = true;
        while std::mem::take(&mut goes_on) {
            let mut open =
                BTreeSet::from_iter(loops.clone().filter(|&it| self.states[it].is_some()));
            let mut next = loops.start;
            // Each round goes on to the end before it starts again, so that it takes all changes along.
            while let Some(&position) = open.range(next..).next().or(open.first()) {
                open.remove(&position);
                (next, work) = (position + 1, work + size(position));
                let name = graph.function().name.unwrap_or("the code").escape_debug();
                ensure!(work <= most, TooLarge, "the loops of {name} are too entangled to follow");
                let state = &mut self.states[position];
                let state =
                    if is_kept[position - loops.start] { state.clone() } else { state.take() };
                let (block, Some(mut state)) = (graph.order()[position], state) else { continue };
                goes_on |= (self.visit)(block, &mut state, Pass::Search);
                for &successor in graph.successors(block) {
                    let to = self.positions[successor];
                    if loops.contains(&to) && self.merge(to, &state) {
                        open.insert(to);
                    }
                }
            }
            self.has_changed |= goes_on;
        }
        Ok(())
    }

    fn finish(&mut self, position: usize) {
        let (graph, block) = (self.graph, self.graph.order()[position]);
        let Some(mut state) = self.states[position].take() else { return };
        self.has_changed |= (self.visit)(block, &mut state, Pass::Last);
        let mut heir = None;
        for &successor in graph.successors(block) {
            match self.positions[successor] {
                to if to <= position => {}
                to if heir.is_none() && self.states[to].is_none() => heir = Some(to),
                to => _ = self.merge(to, &state),
            }
        }
        if let Some(heir) = heir {
            self.states[heir] = Some(state);
        }
    }
}
