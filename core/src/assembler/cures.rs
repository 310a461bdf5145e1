//! With a tracker: the waits and no-ops that each AMD instruction needs.

#[cfg(feature = "fast")]
use gpuisa_tables::fast::Encoded;

use super::Assembler;
use super::slot::State;
use super::tracking::NUMBERED;
use crate::amd::{op, patch::CLAUSE_LENGTH};
use crate::hazard::amd::{Consumer, Piece, Subject, Waits};
use crate::hazard::{ByVendor, Tracker};
use crate::verbs::output::Output;
#[cfg(feature = "fast")]
use crate::{Argument, Builder, Operand, amd::fast::build_simple};
use crate::{Error, ErrorKind, Flow, Instruction, Value, build, decode};

const CLAUSE_ELSEWHERE: Error = Error::new(
    ErrorKind::BrokenRule,
    "the instruction needs a wait within a clause that the tracker saw start in other code",
);

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends an instruction for its own target, by the fast build if that can.
    #[cfg(feature = "fast")]
    #[inline(never)]
    pub(super) fn emit_cured(
        &mut self,
        builder: &Builder,
        operands: &[Argument],
    ) -> Result<(), Error> {
        let (named, waits) = (&mut [Operand::OFF; _], &mut None);
        let Some((encoded, simple)) = build_simple(builder, operands, named) else {
            return self.emit_any(builder, operands);
        };
        if let Some(simple) = simple
            && let Some(Tracker { vendor: ByVendor::Amd(tracker), .. }) = self.tracker
            && let Some(subject) = &mut tracker.state.outline(simple)
            && tracker.state.fill(subject, simple, builder.target).is_some()
            && tracker.needs_only_waits(subject, waits)
        {
            return self.append_behind(
                waits,
                subject,
                #[inline(always)]
                |this| this.output.encoded(&encoded),
            );
        }
        // Lending a copy lets `encoded` stay in registers above.
        self.track_encoded(&{ encoded })
    }

    #[cfg(feature = "fast")]
    #[inline(never)]
    fn track_encoded(&mut self, encoded: &Encoded) -> Result<(), Error> {
        let instruction = decode(self.target(), &encoded.bits.to_le_bytes());
        let instruction = instruction.as_ref().map_err(|error| *error)?;
        self.track_word((instruction, Some(encoded.bits as u32)), None, &mut |this| {
            this.output.encoded(encoded)
        })
    }

    /// Has `write` append an AMD `instruction`, behind its cures. `label` is the state of the one that it aims at.
    #[inline]
    pub(super) fn track(
        &mut self,
        instruction: &Instruction,
        label: Option<State>,
        write: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.track_word((instruction, None), label, write)
    }

    /// The same for a caller that may have its first word at hand.
    #[inline(always)]
    fn track_word(
        &mut self,
        (instruction, word): (&Instruction, Option<u32>),
        label: Option<State>,
        write: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(Tracker { vendor: ByVendor::Amd(tracker), .. }) = self.tracker else {
            return write(self);
        };
        let (subject, waits) = (&mut Subject::default(), &mut None);
        tracker.state.study(subject, instruction, word);
        match label.is_none() && subject.is_plain() && tracker.needs_only_waits(subject, waits) {
            true => self.append_behind(waits, subject, write),
            false => self.track_slowly((instruction, subject), label, write),
        }
    }

    /// Has `write` append an instruction that goes straight on, behind the `waits` that are all that it needs.
    #[inline(always)]
    fn append_behind(
        &mut self,
        waits: &Option<Waits>,
        subject: &Subject,
        mut write: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let length = self.length();
        if let Some(waits) = waits {
            for word in waits.words() {
                self.output
                    .bytes(&word.to_le_bytes())
                    .inspect_err(|_| self.output.length = length)?;
            }
        }
        write(self).inspect_err(|_| self.output.length = length)?;
        if let Some(Tracker { vendor: ByVendor::Amd(tracker), stream, .. }) = self.tracker {
            tracker.pass(waits, subject);
            stream.has_ended = false;
        }
        Ok(())
    }

    #[inline(never)]
    fn track_slowly(
        &mut self,
        examined: (&Instruction, &Subject),
        label: Option<State>,
        write: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(tracker) = self.tracker.take() else { return Ok(()) };
        let length = self.length();
        let outcome = self.track_with(tracker, examined, label, write);
        self.tracker = Some(tracker);
        outcome.inspect_err(|_| self.output.length = length)
    }

    fn track_with(
        &mut self,
        Tracker { vendor, stream, .. }: &mut Tracker,
        (instruction, subject): (&Instruction, &Subject),
        label: Option<State>,
        write: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ByVendor::Amd(tracker) = vendor else { return Ok(()) };
        let flow = crate::amd::form::flow(subject.flow);
        if flow != Flow::Next && label.is_none() && instruction.branch_target(0).is_some() {
            return Err(NUMBERED);
        }
        let is_ahead =
            matches!(label, Some(State::Unused | State::Awaited(_))) && flow != Flow::Call;
        let leaves_sight = !is_ahead
            && (label.is_some() || flow != Flow::Next && instruction.needs_fixed_addresses());
        let start = self.length();
        let consumer = Consumer { instruction, subject, pays_all: leaves_sight };
        tracker.emit(consumer, &mut |piece| match piece {
            Piece::Start => {
                self.output.length = start;
                Ok(())
            }
            Piece::Cure(word) => self.output.bytes(&word.to_le_bytes()),
            Piece::Itself { cut_off: 0 } => write(self),
            Piece::Itself { cut_off } => {
                write(self).and_then(|()| self.end_clause(stream.clause, cut_off))
            }
        })?;
        if instruction.opcode() == op::S_CLAUSE {
            stream.clause = self.length().wrapping_sub(instruction.length());
        } else if is_ahead {
            tracker.carry();
        }
        stream.awaited_labels =
            stream.awaited_labels.saturating_add((label == Some(State::Unused)).into());
        stream.has_ended = !flow.goes_on();
        Ok(())
    }

    /// No cure may stand in a clause, so the one that starts at `offset` loses its last instructions.
    fn end_clause(&mut self, offset: usize, cut_off: u8) -> Result<(), Error> {
        let (target, end) = (self.target(), self.length());
        let Some(code) = self.output.code.as_deref_mut() else {
            return Ok(());
        };
        let clause = decode(target, code.get(offset..end).unwrap_or_default());
        let Ok((op::S_CLAUSE, Some(Value::Immediate(bits)))) =
            clause.map(|it| (it.opcode(), it.operand(0).map(|it| it.value())))
        else {
            return Err(CLAUSE_ELSEWHERE);
        };
        let shorter = match (bits & CLAUSE_LENGTH).saturating_sub(cut_off.into()) {
            0 => build(target, op::S_NOP, 0),
            _ => build(target, op::S_CLAUSE, bits.wrapping_sub(cut_off.into())),
        };
        Output { target, code: Some(code), length: offset, address: 0 }.instruction(&shorter?)
    }
}
