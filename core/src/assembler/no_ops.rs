//! The no-ops behind a SASS instruction whose default control bits cannot stall long enough.
//!
//! They must not come between a number and the code that it counts to, as a label would not mind.

#[cfg(feature = "fast")]
use gpuisa_tables::fast::{Aim, Encoded};

use super::Assembler;
use crate::sass::{self, LENGTH};
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction};

const COUNTED: Error = Error::new(
    ErrorKind::BrokenRule,
    "the default control bits need a no-op where a branch's number counts across: use a label, or give control bits",
);
const ADDRESSED: Error = Error::new(
    ErrorKind::BrokenRule,
    "the default control bits need a no-op, which would move addresses that the code holds: give control bits",
);

/// In the history: the farthest offset that a branch's number counts to, and the end of the last no-op.
const COUNTED_UNTIL: usize = 0;
const PADDED_UNTIL: usize = 1;

/// Where a number counts to if it could be any address.
const ANYWHERE: u32 = u32::MAX;

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends an instruction, whose branch operand is a plain distance, and `no_ops` behind it. Those are
    /// `None` unless it has the default control bits.
    pub(super) fn append(
        &mut self,
        instruction: &Instruction,
        no_ops: Option<u8>,
    ) -> Result<(), Error> {
        self.check_target(instruction)?;
        if instruction.control().is_none() {
            return self.track(instruction, None, &mut |this| this.output.instruction(instruction));
        } else if self.tracker.is_some() {
            return self.schedule(instruction, no_ops.is_some(), None);
        }
        let target = instruction.branch_target(self.length() as u64).map(|it| it as i64);
        self.append_sass(instruction, target, no_ops.unwrap_or(0))
    }

    /// The same for what the fast build made, where there is no tracker.
    #[cfg(feature = "fast")]
    #[doc(hidden)]
    #[inline]
    pub fn emit_encoded(&mut self, encoded: &Encoded) -> Result<(), Error> {
        match encoded.aim {
            Aim::Nowhere => self.output.encoded(encoded),
            Aim::By(distance) => {
                let counts_to =
                    (self.length() as i64).wrapping_add(LENGTH as i64 + i64::from(distance));
                let counted_until = self.counted_until(false, Some(counts_to))?;
                self.output.encoded(encoded).map(|()| self.history[COUNTED_UNTIL] = counted_until)
            }
            Aim::Anywhere => {
                self.append(&crate::decode(self.target(), &encoded.bits.to_le_bytes())?, None)
            }
        }
    }

    /// `counts_to` is the offset that a branch's number depends on.
    fn append_sass(
        &mut self,
        instruction: &Instruction,
        counts_to: Option<i64>,
        no_ops: u8,
    ) -> Result<(), Error> {
        let Isa::Sass(isa) = self.target().require_isa()? else { return Err(sass::NOT_SASS) };
        let counted_until = self.counted_until(instruction.needs_fixed_addresses(), counts_to)?;
        let end = self.output.end_after(LENGTH * (1 + usize::from(no_ops)))?;
        if no_ops != 0 && self.length() < counted_until as usize {
            return Err(if counted_until == ANYWHERE { ADDRESSED } else { COUNTED });
        }
        self.output.instruction(instruction)?;
        for _ in 0..no_ops {
            self.output.instruction(&sass::schedule::no_op(isa, self.target())?)?;
        }
        self.history[COUNTED_UNTIL] = counted_until;
        if no_ops != 0 {
            self.history[PADDED_UNTIL] = end.try_into().unwrap_or(u32::MAX);
        }
        Ok(())
    }

    /// Appends a no-op that a tracker asks for.
    #[cfg(feature = "hazard")]
    pub(super) fn pad(&mut self, no_op: &Instruction) -> Result<(), Error> {
        if self.history[COUNTED_UNTIL] == ANYWHERE {
            return Err(ADDRESSED);
        }
        self.output.instruction(no_op)?;
        self.history[PADDED_UNTIL] = self.length().try_into().unwrap_or(u32::MAX);
        Ok(())
    }

    /// Notes that the next instruction does or does not need addresses to stay.
    #[cfg(feature = "hazard")]
    pub(super) fn note_addresses(&mut self, are_fixed: bool) -> Result<(), Error> {
        self.counted_until(are_fixed, None).map(|until| self.history[COUNTED_UNTIL] = until)
    }

    /// Writes an instruction with `write`, which aims it at a label.
    pub(super) fn append_aimed(
        &mut self,
        branch: &mut Instruction,
        write: impl FnOnce(&mut Self, &mut Instruction) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if branch.control().is_none() {
            return write(self, branch);
        }
        let counted_until = self.counted_until(branch.needs_fixed_addresses(), None)?;
        write(self, branch).map(|()| self.history[COUNTED_UNTIL] = counted_until)
    }

    /// The offset before which no no-op can come once an instruction is there. It fails if one has.
    fn counted_until(
        &self,
        needs_fixed_addresses: bool,
        counts_to: Option<i64>,
    ) -> Result<u32, Error> {
        let (counted_until, padded_until) =
            (self.history[COUNTED_UNTIL], self.history[PADDED_UNTIL]);
        match counts_to.map(|offset| offset.clamp(0, (ANYWHERE - 1).into()) as u32) {
            _ if needs_fixed_addresses && padded_until != 0 => Err(ADDRESSED),
            _ if needs_fixed_addresses => Ok(ANYWHERE),
            Some(offset) if offset < padded_until => Err(COUNTED),
            offset => Ok(counted_until.max(offset.unwrap_or(0))),
        }
    }
}
