//! With a tracker: the control bits that each SASS instruction needs.

use super::Assembler;
use super::tracking::NUMBERED;
use crate::hazard::sass::{Sequel, Step, no_ops};
use crate::hazard::{ByVendor, Tracker};
use crate::sass::{LENGTH, patch::put_control};
use crate::{Error, Flow, Instruction, Label, decode};

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends `instruction`, aimed at any `label`. If it `is_bare`, its control bits are only the default ones.
    pub(super) fn schedule(
        &mut self,
        instruction: &Instruction,
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let mut bytes = [0; LENGTH];
        instruction.encode(&mut bytes)?;
        self.schedule_encoded((instruction, bytes), is_bare, label)
    }

    /// The same for a caller that has its bytes too.
    #[inline(never)]
    pub(super) fn schedule_encoded(
        &mut self,
        encoded: (&Instruction, [u8; LENGTH]),
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let Some(tracker) = self.tracker.take() else { return Ok(()) };
        let (length, history) = (self.length(), self.history);
        let outcome = self.schedule_with(tracker, encoded, is_bare, label);
        self.tracker = Some(tracker);
        outcome.inspect_err(|_| (self.output.length, self.history) = (length, history))
    }

    fn schedule_with(
        &mut self,
        Tracker { vendor, stream, .. }: &mut Tracker,
        (instruction, mut bytes): (&Instruction, [u8; LENGTH]),
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let (ByVendor::Sass(tracker), Some(step)) =
            (vendor, &mut Step::of_encoded(instruction, &bytes))
        else {
            return Err(crate::sass::NOT_SASS);
        };
        let (flow, target) = (instruction.flow(), self.target());
        let is_pinned = instruction.needs_fixed_addresses();
        if label.is_none() && !is_pinned && instruction.branch_target(0).is_some() {
            return Err(NUMBERED);
        } else if is_bare {
            step.clear_control();
        }
        // With nothing in flight on any branch, a label has only what runs into it.
        if step.sequel == Sequel::Seen
            && !matches!(flow, Flow::Next | Flow::Trap | Flow::End | Flow::ConditionalEnd)
        {
            step.sequel = Sequel::Unknown;
        }
        tracker.emit(step, |plan| {
            for no_op in no_ops(target, plan.padding) {
                self.pad(&no_op?)?;
            }
            let offset = self.length();
            put_control(&mut bytes, plan.control)?;
            self.note_addresses(is_pinned)?;
            match label {
                Some(label) => self.write_branch(&mut decode(target, &bytes)?, label)?,
                None => self.output.bytes(&bytes)?,
            }
            if let Some(((earlier, control), code)) = plan.earlier.zip(self.output.code.as_mut()) {
                put_control(code.get_mut(earlier..).unwrap_or_default(), control)?;
            }
            Ok(offset)
        })?;
        stream.has_ended = !flow.goes_on();
        Ok(())
    }
}
