//! Building: from an opcode and typed operands to an instruction in its shortest legal form.

use super::dispatch;
use crate::{Argument, Arguments, Builder, Error, Instruction, Opcode, Target, Vendor, sass};

/// Builds an instruction that has no modifiers. See [`Builder`] for the rest.
pub fn build(
    target: Target,
    opcode: Opcode,
    operands: impl Arguments,
) -> Result<Instruction, Error> {
    Builder::new(target, opcode).build(operands)
}

impl Builder<'_> {
    /// The shortest form that holds these operands and passes [`Instruction::validate`].
    pub fn build(&self, operands: impl Arguments) -> Result<Instruction, Error> {
        operands.with_slice(self.target, |operands| self.build_from(operands))
    }

    fn build_from(&self, operands: &[Argument]) -> Result<Instruction, Error> {
        #[cfg(feature = "fast")]
        if let mut built = Instruction::unread(self.target)
            && super::fast::build_in(self, operands, &mut built).is_some()
        {
            return Ok(built);
        }
        if (self.guard.is_some() || self.control.is_some())
            && self.target.vendor() != Vendor::Nvidia
        {
            return Err(sass::NOT_SASS);
        }
        dispatch!(self.target.require_isa()?, build::build(self, operands))
    }
}
