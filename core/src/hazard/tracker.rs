//! One state machine for either vendor.

use super::finding::{Hazard, Start};
use super::{amd, sass};
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction, Target};

/// What is in flight at one place in the code. It takes a few KiB, and no heap.
#[derive(Clone)]
pub struct Tracker {
    target: Target,
    #[doc(hidden)]
    pub vendor: ByVendor,
    pub(crate) stream: Stream,
}

/// What an assembler must know beside the hazards.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stream {
    /// How many labels have a branch that waits for them.
    pub awaited_labels: u32,
    /// The offset of the latest `s_clause`.
    pub clause: usize,
    /// Whether nothing leads to the next byte.
    pub has_ended: bool,
}

#[derive(Clone)]
#[allow(missing_docs, clippy::large_enum_variant, reason = "it is hidden, and there is no heap")]
pub enum ByVendor {
    Amd(amd::Tracker),
    Sass(sass::Tracker),
}

impl Tracker {
    /// For the first instruction of a kernel or a function.
    pub fn new(target: Target, start: Start) -> Result<Self, Error> {
        let stream = Stream::default();
        if let Isa::Sass(_) = target.require_isa()? {
            return Ok(Self { target, vendor: ByVendor::Sass(sass::Tracker::new(start)), stream });
        }
        let Some(rules) = amd::Tracker::rules(target) else {
            let error = Error::new(ErrorKind::UnknownTarget, "there are no hazard rules for {}");
            return Err(error.with(target));
        };
        let mut tracker = amd::Tracker::with(target, rules);
        if start != Start::Kernel {
            tracker.enter_function();
        }
        Ok(Self { target, vendor: ByVendor::Amd(tracker), stream })
    }

    /// The target whose rules it follows.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Takes the instruction that runs next, which must be for its target, and reports what that comes too soon
    /// for. It then goes on as if the cure were there. Later hazards name the instruction by `place`.
    pub fn step(&mut self, instruction: &Instruction, place: u32, mut report: impl FnMut(Hazard)) {
        match &mut self.vendor {
            _ if instruction.target().chip_number() != self.target.chip_number() => {}
            ByVendor::Amd(tracker) => tracker.step(instruction, place, &mut report),
            ByVendor::Sass(tracker) => tracker.state.step(instruction, place, &mut report),
        }
    }

    /// Takes in what is in flight on another path to the same place, and tells whether any of that is new.
    pub fn join(&mut self, other: &Self) -> bool {
        match (&mut self.vendor, &other.vendor) {
            _ if other.target.chip_number() != self.target.chip_number() => false,
            (ByVendor::Amd(tracker), ByVendor::Amd(other)) => tracker.join(other),
            (ByVendor::Sass(tracker), ByVendor::Sass(other)) => tracker.state.join(&other.state),
            _ => false,
        }
    }
}
