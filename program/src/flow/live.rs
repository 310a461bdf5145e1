//! Which registers hold a value that may yet be read.

use std::collections::BTreeSet;

use gpuisa::{Register, RegisterFile};

use super::block::Exit;
use super::effects::{Effect, Effects, LANE_FILES};
use super::graph::Graph;
use super::registers::{Registers, existing, file_bits};
use crate::Result;

/// The live registers of a [`Graph`]. Where it cannot know, a register counts as live: all are before a call of
/// another function, a return and an unknown branch. A write under a guard or under `exec` leaves the old value alive
/// in the threads that skip it.
///
/// ```
/// use gpuisa::{RegisterFile, amd::v};
/// use gpuisa_program::{model::Module, object::Options};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco");
/// let file = std::fs::read(path)?;
/// let module = Module::read(&file, Options::default())?;
/// let graphs = module.graphs()?;
/// let graph = graphs.of(graphs.functions()[0]);
/// let live = graph.live()?;
/// assert!(live.before(0).overlaps(v(0)));
/// assert_eq!(live.free(0, RegisterFile::V).next(), Some(v(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Live<'g> {
    graph: &'g Graph<'g>,
    effects: Effects,
    /// By block, what is live behind it.
    behind: Vec<Lanes>,
}

/// What is live in the lanes that are on, and in those that are off.
#[derive(Clone, PartialEq)]
struct Lanes {
    on: Registers,
    off: Registers,
}

impl Lanes {
    const NONE: Self = Self { on: Registers::NONE, off: Registers::NONE };
    const ALL: Self = Self { on: Registers::ALL, off: Registers::ALL };

    fn add(&mut self, other: &Self) -> bool {
        self.on.add_all(&other.on) | self.off.add_all(&other.off)
    }

    fn and(self, other: &Self) -> Self {
        Self { on: self.on.and(&other.on), off: self.off.and(&other.off) }
    }

    fn any(&self) -> Registers {
        let mut all = self.on.clone();
        all.add_all(&self.off);
        all
    }

    /// Goes back over the effects of one instruction. It reads all its sources before it writes.
    fn undo(&mut self, effects: &[Effect]) {
        for effect in effects.iter().rev() {
            match effect.clone() {
                Effect::Write(bits) => self.on.remove(bits),
                Effect::Replace(bits) => {
                    [&mut self.on, &mut self.off].into_iter().for_each(|it| it.remove(bits.clone()))
                }
                Effect::Narrow => _ = self.on.add_all(&self.off),
                Effect::Remask => {
                    let mut lane_files = Registers::NONE;
                    LANE_FILES.into_iter().for_each(|file| lane_files.add(file_bits(file)));
                    self.on = self.any();
                    self.off = lane_files.and(&self.on);
                }
                _ => {}
            }
        }
        for effect in effects {
            match effect.clone() {
                Effect::Read(bits) => self.on.add(bits),
                Effect::ReadAllLanes(bits) => {
                    [&mut self.on, &mut self.off].into_iter().for_each(|it| it.add(bits.clone()))
                }
                Effect::ReadEverything => *self = Self::ALL,
                _ => {}
            }
        }
    }
}

impl<'g> Graph<'g> {
    /// Finds which registers are live before each instruction.
    pub fn live(&'g self) -> Result<Live<'g>> {
        let effects = Effects::new(self, self.is_for_hsa)?;
        let mut live = Live { graph: self, effects, behind: Vec::new() };
        let mixed = live.search(None, true);
        // That has let what one caller needs behind a subroutine leak to all others. So a call now gets what the
        // subroutine itself reads, and of what is live behind this call, all that the subroutine may leave.
        if self.blocks().iter().any(|block| block.exit == Exit::Call) {
            let own = live.search(Some([&mixed, &[]]), false);
            live.search(Some([&mixed, &own]), true);
        }
        Ok(live)
    }
}

impl Live<'_> {
    /// Those that are live before the instruction with this index. None is in code that is never reached.
    pub fn before(&self, index: usize) -> Registers {
        let block = self.graph.block_of(index);
        let mut lanes = self.behind[block].clone();
        (index..self.graph.blocks()[block].code.end)
            .rev()
            .for_each(|it| lanes.undo(self.effects.of(it)));
        lanes.any()
    }

    /// The same for every instruction, from the last to the first, in linear time.
    pub fn for_each(&self, mut visit: impl FnMut(usize, Registers)) {
        for (block, mut lanes) in self.graph.blocks().iter().zip(self.behind.iter().cloned()).rev()
        {
            for index in block.code.clone().rev() {
                lanes.undo(self.effects.of(index));
                visit(index, lanes.any());
            }
        }
    }

    /// Those that the code names anywhere.
    pub fn named(&self) -> &Registers {
        &self.effects.named
    }

    /// The registers of `file` that code before this instruction may overwrite, lowest first. The list goes on past
    /// those that the kernel declares, up to the chip's last. A load may still be on its way to one, which is a hazard.
    /// SASS's stack pointer and the registers of its warpgroup matrices are never free.
    pub fn free(&self, index: usize, file: RegisterFile) -> impl Iterator<Item = Register> + use<> {
        let mut taken = self.before(index);
        taken.add_all(&self.effects.held);
        // Threads of the same warp may wait on another path.
        if [RegisterFile::UR, RegisterFile::UP, RegisterFile::B].contains(&file) {
            taken.add_all(self.named());
        }
        let target = self.graph.function().target();
        existing(target, file).filter(move |&register| !taken.overlaps(register))
    }

    /// Fills in what is live behind each block, and gives what is before it. `known` has the results of earlier
    /// searches: with calls and returns as mere branches, and with returns that lead nowhere.
    fn search(&mut self, known: Option<[&[Lanes]; 2]>, follows_returns: bool) -> Vec<Lanes> {
        let (graph, order) = (self.graph, self.graph.order());
        let mut before = vec![Lanes::NONE; graph.blocks().len()];
        self.behind = before.clone();
        let mut positions = vec![None; graph.blocks().len()];
        order.iter().enumerate().for_each(|(position, &block)| positions[block] = Some(position));
        let mut open = BTreeSet::from_iter(0..order.len());
        while let Some(index) = open.pop_last().map(|position| order[position]) {
            let (block, mut successors) = (&graph.blocks()[index], graph.successors(index));
            let mut lanes = if block.exit.leaves() { Lanes::ALL } else { Lanes::NONE };
            match (block.exit, known) {
                (Exit::Call, Some([mixed, own])) => {
                    let callee = *successors.split_off_first().expect("a call has a callee");
                    lanes.clone_from(own.get(callee).unwrap_or(&before[callee]));
                    lanes.add(before.get(index + 1).unwrap_or(&Lanes::ALL));
                    lanes = lanes.and(&mixed[callee]);
                }
                (Exit::Resume, _) if !follows_returns => {
                    let goes_on = graph.code().at(block.code.end - 1).instruction.flow().goes_on();
                    successors = if goes_on { successors } else { &[] };
                }
                _ => {}
            }
            successors.iter().for_each(|&successor| _ = lanes.add(&before[successor]));
            let written = &self.effects.written[index];
            lanes = Lanes { on: lanes.on.and(written), off: lanes.off.and(written) };
            self.behind[index].clone_from(&lanes);
            block.code.clone().rev().for_each(|it| lanes.undo(self.effects.of(it)));
            if before[index].add(&lanes) {
                let caller =
                    index.checked_sub(1).filter(|&it| graph.blocks()[it].exit == Exit::Call);
                open.extend(
                    graph
                        .predecessors(index)
                        .iter()
                        .copied()
                        .chain(caller)
                        .filter_map(|it| positions[it]),
                );
            }
        }
        before
    }
}
