//! The instructions that a patch adds of its own.

use gpuisa_tables::amd::Isa;

use crate::amd::{form, op};
use crate::{Error, ErrorKind, Form, Instruction, Opcode, Target, Value};

pub(crate) fn no_op(isa: &Isa, target: Target) -> Result<Instruction, Error> {
    with_one_operand(isa, target, op::S_NOP, Value::Immediate(0))
}

pub(crate) fn jump(isa: &Isa, target: Target) -> Result<Instruction, Error> {
    with_one_operand(isa, target, op::S_BRANCH, Value::Branch(0))
}

/// For an opcode with one form. It spares firmware the builder, and its index of opcodes.
#[inline(never)]
pub(super) fn with_one_operand(
    isa: &Isa,
    target: Target,
    opcode: Opcode,
    value: Value,
) -> Result<Instruction, Error> {
    let (id, shape) = form::search(isa, opcode, 0)
        .and_then(|mut shapes| shapes.next())
        .ok_or(Error::new(ErrorKind::NotOnTarget, "the target cannot be patched"))?;
    let mut instruction = Instruction::unread(target);
    (instruction.form, instruction.length) = (Form { target, opcode, id }, shape.kind().length);
    instruction.push_operand(value.into());
    Ok(instruction)
}
