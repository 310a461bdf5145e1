//! Control bits for instructions that come one by one, with no way back but to the last.

use super::state::State;
use super::step::{Limits, Sequel, Step};
use crate::hazard::finding::Start;
use crate::sass::{Control, LENGTH, op};
use crate::{Builder, Error, ErrorKind, Instruction, Target};

const LONGEST_STALL: u8 = 15;
const STALE: Error = Error::new(
    ErrorKind::BrokenRule,
    "an earlier .reuse keeps a value that is old here, or may be behind this branch: leave it out",
);

/// The no-ops that take so many cycles.
pub fn no_ops(target: Target, cycles: u8) -> impl Iterator<Item = Result<Instruction, Error>> {
    (0..cycles).step_by(LONGEST_STALL.into()).map(move |done| {
        let control =
            Control::stalling(cycles.saturating_sub(done).min(LONGEST_STALL)).with_yield(true);
        Builder::new(target, op::NOP).control(control).build(())
    })
}

/// What must be written for one instruction.
pub(crate) struct Plan {
    /// The offset of the instruction before it, if that needs these control bits.
    pub earlier: Option<(usize, Control)>,
    /// The cycles of the no-ops before it.
    pub padding: u8,
    /// Those and the longer stall of the earlier one together.
    cycles: u8,
}

/// A state, and what an assembler needs beside it.
#[derive(Clone, Default)]
pub struct Tracker {
    /// What is in flight.
    pub state: State,
    is_called: bool,
    /// The last instruction's offset and control bits.
    last: Option<(usize, Control, Limits)>,
}

impl Tracker {
    pub(crate) fn new(start: Start) -> Self {
        Self { is_called: start != Start::Kernel, ..Self::default() }
    }

    pub(crate) fn start_mending(&mut self) {
        self.state.start_mending(core::mem::take(&mut self.is_called));
    }

    /// Gives `step` its control bits, and tells what else it needs if the code so far ends at `end`.
    #[inline(always)]
    pub(crate) fn plan(&self, step: &mut Step, end: usize) -> Result<Plan, Error> {
        self.state.add_waits(step, &mut |_| {});
        self.state.add_barriers(step);
        if step.sequel != Sequel::Seen {
            step.lengthen(step.reach().saturating_sub(step.control.stall()));
        }
        let (cycles, _) = self.state.missing_cycles(step);
        // The last one is elsewhere if the tracker has been lent on.
        let last = self.last.filter(|&(offset, ..)| end.wrapping_sub(offset) == LENGTH);
        let (earlier, padding) = match last.filter(|_| cycles != 0) {
            Some((offset, control, limits)) => {
                let (longer, left) = limits.lengthened(control, cycles);
                (Some((offset, longer)), left)
            }
            None => (None, cycles),
        };
        if self.state.reads_stale(step) {
            Err(STALE)
        } else {
            Ok(Plan { earlier, padding, cycles })
        }
    }

    /// Goes past `step`, which stands at `offset` as it was planned.
    pub(crate) fn pass(&mut self, step: &Step, plan: &Plan, offset: usize) {
        self.state.pass(plan.cycles);
        self.state.issue(step, offset as u32, &mut |_| {});
        self.last = Some((offset, step.control, step.limits()));
    }
}
