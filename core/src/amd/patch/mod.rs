//! AMD's part in patching.

mod delay;
mod fields;
mod site;
mod step;

use gpuisa_tables::amd::Isa;

pub(crate) use delay::{carry_hints, mend_hints};
pub(crate) use fields::{set_modifier, set_operand};
pub(crate) use site::check_site;

use super::{form, op};
use crate::instruction::Extra;
use crate::{Error, Form, Instruction, Opcode, Target, Value};

pub(crate) fn no_op(isa: &Isa, target: Target) -> Result<Instruction, Error> {
    with_one_operand(isa, target, op::S_NOP, Value::Immediate(0))
}

pub(crate) fn jump(isa: &Isa, target: Target) -> Result<Instruction, Error> {
    with_one_operand(isa, target, op::S_BRANCH, Value::Branch(0))
}

/// For an opcode with one form. It spares firmware the builder.
#[inline(never)]
fn with_one_operand(
    isa: &Isa,
    target: Target,
    opcode: Opcode,
    value: Value,
) -> Result<Instruction, Error> {
    let (id, shape) = form::shapes_of(isa, opcode).next().ok_or_else(|| target.lacks(opcode))?;
    let plain = Extra::Amd { literal: [0; 2], paired: None };
    let mut instruction =
        Instruction::blank(Form { target, opcode, id }, shape.kind().length, plain);
    instruction.push_operand(value.into());
    Ok(instruction)
}
