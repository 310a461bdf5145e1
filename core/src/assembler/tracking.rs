//! Lending an assembler a tracker, and what that must know for either vendor.

use super::Assembler;
use super::slot::State;
use crate::hazard::{ByVendor, Tracker};
#[cfg(feature = "fast")]
use crate::{Argument, Builder};
use crate::{Error, ErrorKind};

pub(super) const NUMBERED: Error = Error::new(
    ErrorKind::BadLabel,
    "a tracker puts instructions in, so a branch needs a label and not a number",
);
const UNSEEN: Error = Error::new(
    ErrorKind::BrokenRule,
    "a tracker cannot follow bytes: give them as instructions, or put them where the code does not run on",
);

impl<'a, const LABELS: usize> Assembler<'a, LABELS> {
    /// From here on it puts in the waits and no-ops that the code lacks, and never takes out any that it is given.
    /// `tracker` tells what is in flight at this point.
    ///
    /// SASS without control bits gets real ones, and given ones are added to.
    ///
    /// It also waits for LDS and for stores before a workgroup barrier, and for a load into LDS before LDS is read.
    /// Cache flushes, fences and SASS's asynchronous groups (`LDGSTS`, warpgroup matrices, TMA) stay the caller's.
    ///
    /// It cannot go back to a loop's start, so it waits for all before a branch backwards, a call or a return.
    ///
    /// ```
    /// use gpuisa::amd::{Off, op::*, v};
    /// use gpuisa::hazard::{Start, Tracker};
    /// use gpuisa::{Assembler, Target, decode};
    ///
    /// let (target, mut code) = (Target::GFX1100, [0; 64]);
    /// let mut tracker = Tracker::new(target, Start::Kernel)?;
    /// let mut asm = Assembler::<0>::new(target, &mut code).tracking(&mut tracker)?;
    /// asm.emit(GLOBAL_LOAD_B32, (v(0), v(2).span(2), Off))?;
    /// asm.emit(GLOBAL_LOAD_B32, (v(1), v(4).span(2), Off))?;
    /// asm.emit(V_MOV_B32, (v(6), v(0)))?;
    /// assert_eq!(decode(target, &asm.finish()?[16..])?.to_string(), "s_waitcnt vmcnt(1)");
    /// # Ok::<(), gpuisa::Error>(())
    /// ```
    pub fn tracking(mut self, tracker: &'a mut Tracker) -> Result<Self, Error> {
        if tracker.target() != self.target() {
            let message = "the tracker is for {}, and the code is for another chip or mode";
            return Err(Error::new(ErrorKind::NotOnTarget, message).with(tracker.target()));
        }
        match &mut tracker.vendor {
            ByVendor::Amd(tracker) => tracker.start_mending(),
            ByVendor::Sass(tracker) => tracker.start_mending(),
        }
        self.tracker = Some(tracker);
        Ok(self)
    }

    /// Appends an instruction for its own target, by the fast build if that can.
    #[cfg(feature = "fast")]
    #[inline(always)]
    pub(super) fn emit_tracked(
        &mut self,
        builder: &Builder,
        operands: &[Argument],
    ) -> Result<(), Error> {
        match self.tracker {
            Some(Tracker { vendor: ByVendor::Sass(_), .. }) => {
                self.emit_scheduled(builder, operands)
            }
            _ => self.emit_cured(builder, operands),
        }
    }

    /// Notes that a label, which was in this state, is now bound here.
    pub(super) fn track_label(&mut self, state: State) {
        let Some(Tracker { vendor, stream, .. }) = self.tracker.as_deref_mut() else { return };
        let is_awaited = matches!(state, State::Awaited(_));
        stream.awaited_labels = stream.awaited_labels.saturating_sub(is_awaited.into());
        stream.has_ended = false;
        match vendor {
            ByVendor::Amd(tracker) => tracker.reach_label(is_awaited, stream.awaited_labels == 0),
            ByVendor::Sass(_) => {}
        }
    }

    /// Fails if bytes that are put here would run.
    pub(super) fn track_bytes(&self) -> Result<(), Error> {
        if self.tracker.as_ref().is_some_and(|it| !it.stream.has_ended) {
            Err(UNSEEN)
        } else {
            Ok(())
        }
    }
}
