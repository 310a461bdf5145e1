//! The basic blocks of one function, and the edges between them.

use fixedbitset::FixedBitSet;
use gpuisa::Flow;
use gpuisa::sass::Guard;

use super::block::{Block, Entry, Exit};
use super::code::{Code, Located};
use super::jumps::{self, Jump, Jumps, Surroundings};
use super::subroutines;
use crate::model::{Function, Place};
use crate::object::amd::OS_HSA;
use crate::object::elf;

/// The flow graph of a function with its subroutines, from [`Graphs::of`](super::Graphs::of). Instructions and
/// blocks go by their indices, which are in the order of their addresses.
#[derive(Clone, Debug)]
pub struct Graph<'a> {
    function: Function<'a>,
    code: Code<'a>,
    blocks: Vec<Block>,
    successors: Lists,
    predecessors: Lists,
    order: Vec<usize>,
    /// Whether its file is for HSA, and not for a graphics driver.
    pub(super) is_for_hsa: bool,
}

/// A list of blocks for each block.
#[derive(Clone, Debug)]
struct Lists {
    /// Where each list starts, and where the last ends.
    starts: Vec<usize>,
    items: Vec<usize>,
}

impl Lists {
    fn new(count: usize, mut pairs: Vec<(usize, usize)>) -> Self {
        pairs.sort_by_key(|pair| pair.0);
        pairs.dedup();
        let starts = (0..=count).map(|block| pairs.partition_point(|pair| pair.0 < block));
        Self { starts: starts.collect(), items: pairs.iter().map(|pair| pair.1).collect() }
    }

    fn of(&self, block: usize) -> &[usize] {
        &self.items[self.starts[block]..self.starts[block + 1]]
    }
}

impl<'a> Graph<'a> {
    /// The function, with all that it takes in.
    pub fn function(&self) -> Function<'a> {
        self.function
    }

    /// Its instructions.
    pub fn code(&self) -> &Code<'a> {
        &self.code
    }

    /// They cover the code.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The blocks that can run next. Where one falls on to the next block, that is the last.
    pub fn successors(&self, block: usize) -> &[usize] {
        self.successors.of(block)
    }

    /// The blocks that have it as a successor, be they reached or not.
    pub fn predecessors(&self, block: usize) -> &[usize] {
        self.predecessors.of(block)
    }

    /// The blocks that are reached, in reverse post-order: only an edge that closes a loop goes backwards.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The block that has the instruction with this index.
    pub fn block_of(&self, index: usize) -> usize {
        block_of(&self.blocks, index)
    }

    /// Whether the block ends a subroutine that several places call. A checker starts afresh behind it, since
    /// what one caller has in flight does not come back to another.
    pub(crate) fn returns_to_many(&self, block: usize) -> bool {
        self.blocks[block].exit == Exit::Resume && self.successors(block).len() > 1
    }

    pub(super) fn new(function: Function<'a>, around: &Surroundings) -> Self {
        let code = Code::new(function);
        let jumps = jumps::find(function, &code, around);
        let entries = entries(function, &code, &jumps, around);
        let mut blocks = cut(function, &code, &jumps, &entries);
        let edges = link(function, &code, &jumps, &mut blocks);
        drop(jumps);
        let reversed = edges.iter().map(|&(from, to)| (to, from)).collect();
        let [successors, predecessors] = [edges, reversed].map(|it| Lists::new(blocks.len(), it));
        blocks.shrink_to_fit();
        let is_for_hsa =
            elf::header(around.module.bytes).is_ok_and(|it| it.e_ident.os_abi == OS_HSA);
        let mut graph = Self {
            function,
            code,
            blocks,
            successors,
            predecessors,
            order: Vec::new(),
            is_for_hsa,
        };
        graph.reach();
        graph
    }

    /// Puts the blocks in order. What no edge leads to is an entry if anything may lead there.
    fn reach(&mut self) {
        for block in 0..self.blocks.len() {
            if self.blocks[block].entry.is_some() {
                self.search(block);
            }
        }
        let is_lost =
            |it: &Block| it.is_reached && matches!(it.exit, Exit::Unknown | Exit::Undecoded);
        // Raw code may be several functions.
        if self.function.name.is_none() || self.blocks.iter().any(is_lost) {
            for block in 0..self.blocks.len() {
                if !self.blocks[block].is_reached {
                    self.blocks[block].entry = Some(Entry::Unknown);
                    self.search(block);
                }
            }
        }
        self.order.reverse();
    }

    fn search(&mut self, root: usize) {
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(block) = next.filter(|&block| !self.blocks[block].is_reached) {
                self.blocks[block].is_reached = true;
                path.push((block, self.successors.of(block).iter()));
            }
            let Some((block, successors)) = path.last_mut() else { return };
            next = successors.next().copied();
            if next.is_none() {
                self.order.push(*block);
                path.pop();
            }
        }
    }
}

fn block_of(blocks: &[Block], index: usize) -> usize {
    blocks.partition_point(|block| block.code.end <= index)
}

/// The instructions that execution comes to from elsewhere. Of several for one, the first counts.
fn entries(
    function: Function,
    code: &Code,
    jumps: &Jumps,
    around: &Surroundings,
) -> Vec<(usize, Entry)> {
    let mut all = Vec::new();
    let start = function.parts.iter().find(|part| !part.is_data && !part.code.is_empty());
    if let Some((start, first)) = start.zip(code.iter().next()) {
        let entry = if function.is_kernel() { Entry::Kernel } else { Entry::Function };
        all.push((0, if first.address == start.address { entry } else { Entry::Unknown }));
    }

    let mut targets = FixedBitSet::with_capacity(code.len());
    targets.extend(jumps.all.iter().filter_map(|&(_, jump)| match jump {
        Jump::To(to) | Jump::Call(to) => Some(to),
        _ => None,
    }));
    let inner = function.parts[1..].iter().filter(|part| part.starts_function);
    let inner = Vec::from_iter(inner.filter_map(|part| code.index_at(part.address)));
    // A function that nothing here aims at is called from elsewhere, and so may any be through a pointer.
    let has_pointers = !inner.is_empty()
        && code.turns.iter().any(|&it| code.at(it).instruction.flow() == Flow::IndirectCall);
    let called = inner.iter().filter(|&&index| has_pointers || !targets.contains(index));
    all.extend(called.map(|&index| (index, Entry::Function)));

    let place = |address| Place { section: function.section, address };
    let own = place(function.address())..place(function.end());
    let is_followed = |site: &Place| {
        let sequence = jumps.sequences.partition_point(|it| it.end <= site.address);
        let holder = code.at(code.index_up_to(site.address).unwrap_or(0));
        own.contains(site)
            && (holder.instruction.flow() != Flow::Next
                || holder.instruction.branch_target(holder.address).is_some()
                || jumps.sequences.get(sequence).is_some_and(|it| it.contains(&site.address)))
    };
    let mentions = &around.mentions[around.mentions.partition_point(|it| it.0 < own.start)..];
    for (goal, site) in mentions.iter().take_while(|it| it.0 < own.end) {
        if let Some(index) = code.index_at(goal.address).filter(|_| !is_followed(site)) {
            let is_function = inner.binary_search(&index).is_ok();
            all.push((index, if is_function { Entry::Function } else { Entry::Unknown }));
        }
    }
    all
}

fn cut(function: Function, code: &Code, jumps: &Jumps, entries: &[(usize, Entry)]) -> Vec<Block> {
    let mut starts = FixedBitSet::with_capacity(code.len() + 1);
    starts.extend(entries.iter().map(|entry| entry.0).chain([0, code.len()]));
    starts.extend(code.gaps.iter().copied());
    let functions = function.parts.iter().filter(|part| part.starts_function);
    starts.extend(functions.filter_map(|part| code.index_at(part.address)));
    for &(index, jump) in &jumps.all {
        starts.insert(index + 1);
        match jump {
            Jump::To(to) | Jump::Call(to) => starts.insert(to),
            Jump::Table(table) => starts.extend(table.iter().filter_map(|&to| code.index_at(to))),
            _ => {}
        }
    }
    let block =
        |(start, end)| Block { code: start..end, entry: None, exit: Exit::Next, is_reached: false };
    let mut blocks = Vec::from_iter(starts.ones().zip(starts.ones().skip(1)).map(block));
    for &(index, entry) in entries {
        let block = block_of(&blocks, index);
        blocks[block].entry.get_or_insert(entry);
    }
    blocks
}

/// Gives each block its exit, and returns the edges.
fn link(
    function: Function,
    code: &Code,
    jumps: &Jumps,
    blocks: &mut [Block],
) -> Vec<(usize, usize)> {
    let (mut edges, mut calls, mut returns) = (Vec::new(), Vec::new(), Vec::new());
    let (mut jumps, mut onward) = (jumps.all.iter().peekable(), Vec::new());
    for from in 0..blocks.len() {
        let index = blocks[from].code.end - 1;
        let (last, jump) = (&code.at(index), jumps.next_if(|it| it.0 == index).map(|it| it.1));
        let flow = last.instruction.flow();
        let mut exit = match jump {
            None => Exit::Next,
            Some(Jump::To(to)) => {
                edges.push((from, block_of(blocks, to)));
                Exit::Branch
            }
            Some(Jump::Table(table)) => {
                let targets = table.iter().filter_map(|&to| code.index_at(to));
                let mut targets = Vec::from_iter(targets.map(|to| (from, block_of(blocks, to))));
                let exit = if targets.len() == table.len() { Exit::Branch } else { Exit::Unknown };
                targets.sort_unstable();
                edges.extend(targets);
                exit
            }
            Some(Jump::Call(to)) => {
                edges.push((from, block_of(blocks, to)));
                calls.extend(edges.last());
                Exit::Call
            }
            Some(Jump::Return(link)) => {
                returns.push((from, link));
                Exit::Return
            }
            Some(Jump::End) => Exit::End,
            Some(Jump::Outside) => Exit::Outside,
            Some(Jump::Unknown) => Exit::Unknown,
        };
        let goes_on = match flow {
            Flow::Call | Flow::IndirectCall if matches!(exit, Exit::Call | Exit::Branch) => {
                is_conditional(last)
            }
            _ => flow.goes_on(),
        };
        match (index + 1 < code.len()).then(|| code.address(index + 1)) {
            _ if !goes_on => {}
            Some(next) if next == last.end() => edges.push((from, from + 1)),
            _ if flow == Flow::Trap => exit = Exit::End,
            _ if jump.is_some() && exit != Exit::End => onward.push(from),
            _ if last.end() == function.end() => exit = Exit::Outside,
            _ => exit = Exit::Undecoded,
        }
        blocks[from].exit = exit;
    }
    subroutines::connect(code, blocks, &mut edges, &calls, &returns);
    onward.into_iter().for_each(|block| blocks[block].exit = Exit::Unknown);
    // The edge to the next block stays the last.
    edges.sort_by_key(|&(from, to)| (from, to == from + 1 && blocks[from].exit != Exit::Call));
    edges
}

/// Whether a call may be skipped.
fn is_conditional(call: &Located) -> bool {
    let Located { instruction, .. } = call;
    let tests = |it: gpuisa::Register| it.file() == gpuisa::RegisterFile::P;
    instruction.guard().is_some_and(|it| it != Guard::ALWAYS) || instruction.reads().any(tests)
}
