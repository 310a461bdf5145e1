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

    /// Gives `step` its control bits, and tells how many more cycles must pass before it.
    #[inline(always)]
    pub(crate) fn plan(&self, step: &mut Step) -> Result<u8, Error> {
        self.state.add_waits(step, &mut |_| {});
        self.state.add_barriers(step);
        if step.sequel != Sequel::Seen {
            step.lengthen(step.reach().saturating_sub(step.control.stall()));
        }
        if self.state.reads_stale(step) {
            Err(STALE)
        } else {
            Ok(self.state.missing_cycles(step).0)
        }
    }

    /// Shares out so many `cycles` in code that ends at `end`. It gives the offset of the last instruction with its new
    /// control bits if that takes some, and those that are left for no-ops.
    #[inline(always)]
    pub(crate) fn share(&self, cycles: u8, end: usize) -> (Option<(usize, Control)>, u8) {
        match &self.last {
            _ if cycles == 0 => (None, 0),
            // The last one is elsewhere if the tracker has been lent on.
            Some((offset, control, limits)) if end.wrapping_sub(*offset) == LENGTH => {
                let (longer, left) = limits.lengthened(*control, cycles);
                (Some((*offset, longer)), left)
            }
            _ => (None, cycles),
        }
    }

    /// Goes past the `cycles` that were planned for `step`, and past that, which stands at `offset`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) fn pass(&mut self, step: &Step, cycles: u8, offset: usize) {
        self.state.pass(cycles);
        self.state.issue(step, offset as u32, &mut |_| {});
        self.last = Some((offset, step.control, step.limits()));
    }
}
