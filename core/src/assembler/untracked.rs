//! What stands in for `tracking` without the feature `hazard`.

use super::Assembler;
use super::slot::State;
use crate::{Error, Instruction, Label};

impl<const LABELS: usize> Assembler<'_, LABELS> {
    #[inline(always)]
    pub(super) fn track(
        &mut self,
        _: &Instruction,
        _: Option<State>,
        write: &mut impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        write(self)
    }

    pub(super) fn schedule(
        &mut self,
        _: &Instruction,
        _: bool,
        _: Option<Label>,
    ) -> Result<(), Error> {
        Ok(())
    }

    pub(super) fn track_label(&mut self, _: State) {}

    pub(super) fn track_bytes(&self) -> Result<(), Error> {
        Ok(())
    }
}
