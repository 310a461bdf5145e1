//! Gives SASS the control bits that it needs. They only ever grow, so the search for them ends.

use gpuisa::hazard::sass::{Sequel, State, Step, no_ops};
use gpuisa::hazard::{Hazard, Kind, Start};
use gpuisa::sass::op;
use gpuisa::{Flow, OperandFlags};

use super::steps::{findings, steps};
use crate::Result;
use crate::error::error;
use crate::flow::{Change, Entry, Graph, Pass};

/// A barrier calls for a wait, and that for a stall. Compiled code takes three or four rounds.
const MOST_ROUNDS: usize = 32;

/// Code with no more than one finding in so many instructions is taken to be a compiler's, with a few edits.
const SPARSE: usize = 50;

struct Mender<'g> {
    graph: &'g Graph<'g>,
    /// Whether the code has only the default control bits.
    is_bare: bool,
    steps: Vec<Step>,
    /// By instruction, the cycles of the no-ops behind it.
    padding: Vec<u8>,
    /// The instructions whose `.reuse` would keep a stale value.
    stale: Vec<bool>,
    has_changed: bool,
}

/// The instructions that must change in code whose control bits are kept, in order.
///
/// A compiler knows more than the rules do, so in its code only the findings are cured. Any other gets all that the
/// high ends ask for, unless `only_findings` is set.
pub(crate) fn mend(graph: &Graph, only_findings: bool) -> Result<Vec<Change>> {
    let mut mender = Mender::new(graph, false)?;
    let count = || findings(graph, &mender.steps, &mender.padding).map(|all| all.len());
    match only_findings || count()? * SPARSE <= graph.code().len() {
        true => mender.repeat(Mender::cure_findings),
        false => mender.repeat(Mender::cure_all),
    }
}

/// The same for code that has the default control bits. Better ones take their place.
pub(crate) fn replace_defaults(graph: &Graph) -> Result<Vec<Change>> {
    let mut mender = Mender::new(graph, true)?;
    mender.share_out_barriers();
    mender.repeat(Mender::cure_all)
}

impl<'g> Mender<'g> {
    fn new(graph: &'g Graph, is_bare: bool) -> Result<Self> {
        let (steps, count) = (steps(graph)?, graph.code().len());
        let (padding, stale) = (vec![0; count], vec![false; count]);
        let mut this = Self { graph, is_bare, steps, padding, stale, has_changed: false };
        for index in graph.blocks().iter().map(|block| block.code.end - 1) {
            // What follows a piece of code is its author's to know.
            if !is_bare && this.runs_out(index) {
                this.steps[index].sequel = Sequel::Seen;
            }
        }
        Ok(this)
    }

    fn repeat(&mut self, round: fn(&mut Self) -> Result<()>) -> Result<Vec<Change>> {
        for _ in 0..MOST_ROUNDS {
            round(self)?;
            if !std::mem::take(&mut self.has_changed) {
                let cures = (0..self.steps.len())
                    .map(|index| self.cure(index).map_err(|why| error!(Refused, "{why}")));
                return cures.filter_map(Result::transpose).collect();
            }
        }
        Err(error!(TooLarge, "the control bits of this code do not settle"))
    }

    fn cure_findings(&mut self) -> Result<()> {
        for (index, hazard) in findings(self.graph, &self.steps, &self.padding)? {
            let producer = hazard.producer.unwrap_or(index as u32);
            match hazard.kind {
                Kind::Barrier => self.has_changed |= self.steps[index].wait_for(1 << hazard.amount),
                Kind::NoBarrier => self.add_barriers(&State::default(), hazard, true),
                Kind::Stall => {
                    let is_first =
                        self.graph.blocks()[self.graph.block_of(index)].code.start == index;
                    self.delay(
                        if is_first { producer as usize } else { index - 1 },
                        (hazard.safe_stall(), producer),
                    );
                }
                _ => self.stale[producer as usize] = true,
            }
        }
        Ok(())
    }

    fn cure_all(&mut self) -> Result<()> {
        // Code without a name starts with nothing in flight, unless it has counted on the default to wait for that.
        let (graph, is_bare) = (self.graph, self.is_bare);
        let is_called =
            |entry| entry != Entry::Kernel && (is_bare || graph.function().name.is_some());
        let start =
            |entry| State::mending(if is_called(entry) { Start::Function } else { Start::Kernel });
        let visit = |block, state: &mut State, pass| {
            self.visit(block, state, pass == Pass::Last);
            false
        };
        graph.solve(start, visit).map(drop)
    }

    /// Goes through the code once, as if it had no branches, to see which barriers are free where.
    fn share_out_barriers(&mut self) {
        let mut state = State::mending(Start::Kernel);
        for block in self.graph.blocks().iter().filter(|block| block.is_reached) {
            // Code that is not seen may follow the last, and count on the default.
            for index in
                block.code.start..block.code.end - usize::from(self.runs_out(block.code.end - 1))
            {
                self.steps[index].clear_control();
                let mut step = self.steps[index].clone();
                state.add_waits(&mut step, &mut |_| {});
                state.add_barriers(&mut step);
                state.issue(&step, index as u32, &mut |_| {});
                self.steps[index].control =
                    step.control.with_wait_mask(self.steps[index].control.wait_mask());
            }
        }
    }

    /// Whether the instruction is no branch, and code that is not seen comes behind it.
    fn runs_out(&self, index: usize) -> bool {
        let flow = || self.graph.code().at(index).instruction.flow();
        self.steps[index].sequel == Sequel::Unknown && flow() == Flow::Next
    }

    /// Only a state that covers all paths leads to cures. Any other goes on as if they were there.
    fn visit(&mut self, block: usize, state: &mut State, is_last: bool) {
        let code = self.graph.blocks()[block].code.clone();
        for index in code.clone() {
            let mut step = self.steps[index].clone();
            state.add_waits(&mut step, &mut |hazard| self.add_barriers(state, hazard, is_last));
            let missing = state.missing_cycles(&step);
            if is_last {
                self.has_changed |= self.steps[index].wait_for(step.control.wait_mask());
                // The blocks before it see to the first.
                if index != code.start {
                    self.delay(index - 1, missing);
                }
            }
            state.pass(missing.0);
            state.issue(&step, index as u32, &mut |hazard| {
                hazard
                    .producer
                    .into_iter()
                    .for_each(|producer| self.stale[producer as usize] = true);
            });
            state.pass(self.padding[index]);
        }
        let first = |&block: &usize| {
            let mut step = self.steps[self.graph.blocks()[block].code.start].clone();
            state.add_waits(&mut step, &mut |_| {});
            state.missing_cycles(&step)
        };
        let mut missing = self.graph.successors(block).iter().map(first).max().unwrap_or_default();
        if self.runs_out(code.end - 1) {
            missing = missing.max(state.cycles_left());
        }
        if is_last {
            self.delay(code.end - 1, missing);
        }
        state.pass(missing.0);
    }

    fn add_barriers(&mut self, state: &State, hazard: Hazard, is_last: bool) {
        if let Some(producer) = hazard.producer.filter(|_| is_last) {
            let step = &mut self.steps[producer as usize];
            let old = step.control;
            state.add_barriers(step);
            self.has_changed |= step.control != old;
        }
    }

    /// Lets `cycles` more pass behind the instruction at `last`. What it has no room for goes behind `producer`,
    /// which is on every path that matters.
    fn delay(&mut self, last: usize, (cycles, producer): (u8, u32)) {
        self.has_changed |= cycles != 0;
        let (mut index, code) = (producer as usize, self.graph.code());
        let mut left = self.steps[last].lengthen(cycles);
        while left != 0 {
            left = self.steps[index].lengthen(left);
            let is_idle =
                index + 1 < code.len() && code.at(index + 1).instruction.opcode() == op::NOP;
            if is_idle && code.at(index).instruction.flow() == Flow::Next {
                index += 1;
            } else {
                self.padding[index] = self.padding[index].saturating_add(std::mem::take(&mut left));
            }
        }
    }

    fn cure(&self, index: usize) -> Result<Option<Change>, gpuisa::Error> {
        let (old, control) = (&self.graph.code().at(index).instruction, self.steps[index].control);
        if old.control() == Some(control) && self.padding[index] == 0 && !self.stale[index] {
            return Ok(None);
        }
        let mut instead = *old;
        for (index, operand) in old.operands().iter().enumerate().filter(|_| self.stale[index]) {
            if operand.flags().contains(OperandFlags::REUSE) {
                instead.set_operand(
                    index,
                    operand.with_flags(operand.flags() - OperandFlags::REUSE),
                )?;
            }
        }
        instead.set_control(control)?;
        let behind = no_ops(old.target(), self.padding[index]).collect::<Result<_, _>>()?;
        Ok(Some(Change { index, before: Vec::new(), instead: Some(instead), behind }))
    }
}
