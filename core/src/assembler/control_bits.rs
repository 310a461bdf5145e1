//! With a tracker: the control bits that each SASS instruction needs.

use gpuisa_tables::sass::{Row, Word};

use super::Assembler;
use super::tracking::NUMBERED;
use crate::hazard::sass::{Sequel, Step, no_ops};
use crate::hazard::{ByVendor, Tracker};
use crate::sass::{LENGTH, NOT_SASS, encode::write_control, patch::put_control};
#[cfg(feature = "fast")]
use crate::{Argument, Builder, sass::Control};
use crate::{Error, Flow, Instruction, Label, decode};

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends an instruction for its own target, by the fast build if that can.
    #[cfg(feature = "fast")]
    #[inline(never)]
    pub(super) fn emit_scheduled(
        &mut self,
        builder: &Builder,
        operands: &[Argument],
    ) -> Result<(), Error> {
        let (instruction, is_bare) =
            (&mut Instruction::unread(builder.target), builder.control.is_none());
        // The default control bits take long to find, and few instructions keep them.
        let least = Builder { control: Some(Control::stalling(1)), ..*builder };
        let tries = [(&least, true), (builder, false)];
        for (builder, is_least) in tries.into_iter().skip((!is_bare).into()) {
            if let Some(encoded) = crate::fast::build_in(builder, operands, instruction)
                && let Some((step, row)) = &mut Step::outline(instruction)
                && !(is_least && step.keeps_default_control())
            {
                let word = encoded.bits.into();
                return self.schedule_step((step, *row), (instruction, word), is_bare, None);
            }
        }
        self.emit_any(builder, operands)
    }

    /// Appends `instruction`, aimed at any `label`. If it `is_bare`, its control bits are only the default ones.
    pub(super) fn schedule(
        &mut self,
        instruction: &Instruction,
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let mut bytes = [0; LENGTH];
        instruction.encode(&mut bytes)?;
        let (step, row) = &mut Step::outline(instruction).ok_or(NOT_SASS)?;
        let word = u128::from_le_bytes(bytes).into();
        self.schedule_step((step, *row), (instruction, word), is_bare, label)
    }

    /// The same for a caller that has the outline of its step, and its word.
    #[inline(always)]
    fn schedule_step(
        &mut self,
        (step, row): (&mut Step, Row),
        (instruction, mut word): (&Instruction, Word),
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        step.fill(instruction, row, &word);
        if is_bare {
            step.clear_control();
        }
        let (mut goes_on, mut is_pinned) = (true, false);
        if !step.is_straight {
            let flow = instruction.flow();
            (goes_on, is_pinned) = (flow.goes_on(), instruction.needs_fixed_addresses());
            if label.is_none() && !is_pinned && instruction.branch_target(0).is_some() {
                return Err(NUMBERED);
            }
            // With nothing in flight on any branch, a label has only what runs into it.
            let stays = matches!(flow, Flow::Next | Flow::Trap | Flow::End | Flow::ConditionalEnd);
            if step.sequel == Sequel::Seen && !stays {
                step.sequel = Sequel::Unknown;
            }
        }
        let Some(Tracker { vendor: ByVendor::Sass(tracker), .. }) = self.tracker else {
            return Err(NOT_SASS);
        };
        let plan = tracker.plan(step, self.output.length)?;
        write_control(step.control, &mut word)?;
        if plan.padding == 0 && label.is_none() && !is_pinned {
            self.output.bytes(&u128::from(word).to_le_bytes())?;
        } else {
            let (length, history) = (self.length(), self.history);
            let outcome = self.write_padded(plan.padding, word, is_pinned, label);
            outcome.inspect_err(|_| (self.output.length, self.history) = (length, history))?;
        }
        if let Some(((earlier, control), code)) = plan.earlier.zip(self.output.code.as_mut()) {
            put_control(code.get_mut(earlier..).unwrap_or_default(), control)?;
        }
        if let Some(Tracker { vendor: ByVendor::Sass(tracker), stream, .. }) = self.tracker {
            tracker.pass(step, &plan, self.output.length.wrapping_sub(LENGTH));
            stream.has_ended = !goes_on;
        }
        Ok(())
    }

    /// Appends the no-ops for so many `cycles`, and then `word`.
    #[inline(never)]
    fn write_padded(
        &mut self,
        cycles: u8,
        word: Word,
        is_pinned: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let (target, bytes) = (self.target(), u128::from(word).to_le_bytes());
        for no_op in no_ops(target, cycles) {
            self.pad(&no_op?)?;
        }
        self.note_addresses(is_pinned)?;
        match label {
            Some(label) => self.write_branch(&mut decode(target, &bytes)?, label),
            None => self.output.bytes(&bytes),
        }
    }
}
