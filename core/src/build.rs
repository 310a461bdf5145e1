//! Building: from an opcode and typed operands to an instruction in its shortest legal form.

use crate::target::dispatch;
use crate::{
    Argument, Arguments, Encoding, Error, Instruction, Modifier, Opcode, Target, Vendor, sass,
};

/// Builds an instruction that has no modifiers. See [`Builder`] for the rest.
pub fn build(
    target: Target,
    opcode: Opcode,
    operands: impl Arguments,
) -> Result<Instruction, Error> {
    Builder::new(target, opcode).build(operands)
}

/// Builds an instruction with modifiers, or in a chosen encoding.
#[derive(Clone, Copy, Debug)]
pub struct Builder<'a> {
    pub(crate) target: Target,
    pub(crate) opcode: Opcode,
    pub(crate) modifiers: &'a [(Modifier, i32)],
    pub(crate) encoding: Option<Encoding>,
    pub(crate) paired: Option<(Opcode, &'a [Argument])>,
    pub(crate) guard: Option<sass::Guard>,
    pub(crate) control: Option<sass::Control>,
}

impl<'a> Builder<'a> {
    /// Starts an instruction for `target`.
    pub const fn new(target: Target, opcode: Opcode) -> Self {
        Self {
            target,
            opcode,
            modifiers: &[],
            encoding: None,
            paired: None,
            guard: None,
            control: None,
        }
    }

    /// Sets these modifiers. A flag takes 1 or 0, and one that is left out takes its default.
    pub const fn modifiers(self, modifiers: &'a [(Modifier, i32)]) -> Self {
        Self { modifiers, ..self }
    }

    /// Takes a form of this encoding, even where another is shorter.
    pub const fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Gives the second operation of a VOPD instruction.
    pub const fn paired(self, opcode: Opcode, operands: &'a [Argument]) -> Self {
        Self { paired: Some((opcode, operands)), ..self }
    }

    /// The shortest form that holds these operands and passes [`Instruction::validate`].
    pub fn build(&self, operands: impl Arguments) -> Result<Instruction, Error> {
        operands.with_slice(self.target, |operands| self.build_from(operands))
    }

    fn build_from(&self, operands: &[Argument]) -> Result<Instruction, Error> {
        if (self.guard.is_some() || self.control.is_some())
            && self.target.vendor() != Vendor::Nvidia
        {
            return Err(sass::NOT_SASS);
        }
        dispatch!(self.target.require_isa()?, build::build(self, operands))
    }
}
