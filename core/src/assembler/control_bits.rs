//! With a tracker: the control bits that each SASS instruction needs.

#[cfg(feature = "fast")]
use gpuisa_tables::fast::Operands;

use super::Assembler;
use super::tracking::NUMBERED;
use crate::hazard::sass::{Sequel, Step, no_ops};
use crate::hazard::{ByVendor, Tracker};
use crate::sass::{LENGTH, NOT_SASS, encode::replace_control};
#[cfg(feature = "fast")]
use crate::{Argument, Builder, Operand, sass};
use crate::{Error, Flow, Instruction, Label, decode};

/// Where an instruction leads.
#[derive(Clone, Copy, Default)]
struct Way {
    label: Option<Label>,
    /// Whether it needs the addresses of the code to stay.
    is_pinned: bool,
    /// Whether execution never reaches the next.
    ends: bool,
}

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends an instruction for its own target, by the fast build if that can.
    #[cfg(feature = "fast")]
    #[inline(never)]
    pub(super) fn emit_scheduled(
        &mut self,
        builder: &Builder,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let (least, operands) = (sass::Control::stalling(1), &mut Operands::default());
        let is_legal =
            builder.control.is_none() || crate::fast::build(builder, arguments).is_some();
        if !is_legal {
            return self.emit_any(builder, arguments);
        }
        let Some((coded, operands)) =
            &sass::fast::build_straight(builder, arguments, least, operands)
        else {
            return self.emit_any(builder, arguments);
        };
        let mut step = Step::outline(builder.target, coded.row, least);
        let step = step.as_mut().ok_or(NOT_SASS)?;
        step.fill(coded, operands.iter().copied().map(Operand::from_bits));
        match &builder.control {
            None if step.keeps_default_control() => {
                step.control = sass::schedule::default_control(coded.row, &coded.word, false);
            }
            None => step.clear_control(),
            Some(given) => step.control = *given,
        }
        self.schedule_step(step, u128::from(coded.word).to_le_bytes(), Way::default())
    }

    /// Appends `instruction`, aimed at any `label`. If it `is_bare`, its control bits are only the default ones.
    pub(super) fn schedule(
        &mut self,
        instruction: &Instruction,
        is_bare: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let (mut bytes, flow) = ([0; LENGTH], instruction.flow());
        instruction.encode(&mut bytes)?;
        let is_pinned = instruction.needs_fixed_addresses();
        if label.is_none() && !is_pinned && instruction.branch_target(0).is_some() {
            return Err(NUMBERED);
        }
        let mut step = Step::of_encoded(instruction, &bytes);
        let step = step.as_mut().ok_or(NOT_SASS)?;
        if is_bare {
            step.clear_control();
        }
        // With nothing in flight on any branch, a label has only what runs into it.
        let stays = matches!(flow, Flow::Next | Flow::Trap | Flow::End | Flow::ConditionalEnd);
        if step.sequel == Sequel::Seen && !stays {
            step.sequel = Sequel::Unknown;
        }
        let way = Way { label, is_pinned, ends: !flow.goes_on() };
        self.schedule_step(step, bytes, way)
    }

    /// The same for a caller that has its step and its bytes.
    #[inline(always)]
    fn schedule_step(
        &mut self,
        step: &mut Step,
        mut bytes: [u8; LENGTH],
        way: Way,
    ) -> Result<(), Error> {
        let Way { label, is_pinned, ends } = way;
        let Some(Tracker { vendor: ByVendor::Sass(tracker), .. }) = self.tracker else {
            return Err(NOT_SASS);
        };
        let cycles = tracker.plan(step)?;
        replace_control(&step.control, &mut bytes);
        let (earlier, padding) = tracker.share(cycles, self.output.length);
        if padding == 0 && label.is_none() && !is_pinned {
            self.output.bytes(&bytes)?;
        } else {
            let (length, history) = (self.length(), self.history);
            let outcome = self.write_padded(padding, bytes, is_pinned, label);
            outcome.inspect_err(|_| (self.output.length, self.history) = (length, history))?;
        }
        if let Some((offset, control)) = &earlier
            && let Some(code) = self.output.code.as_mut().and_then(|code| code.get_mut(*offset..))
            && let Some(bytes) = code.first_chunk_mut()
        {
            replace_control(control, bytes);
        }
        if let Some(Tracker { vendor: ByVendor::Sass(tracker), stream, .. }) = self.tracker {
            tracker.pass(step, cycles, self.output.length.wrapping_sub(LENGTH));
            stream.has_ended = ends;
        }
        Ok(())
    }

    /// Appends the no-ops for so many `cycles`, and then `bytes`.
    #[inline(never)]
    fn write_padded(
        &mut self,
        cycles: u8,
        bytes: [u8; LENGTH],
        is_pinned: bool,
        label: Option<Label>,
    ) -> Result<(), Error> {
        let target = self.target();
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
