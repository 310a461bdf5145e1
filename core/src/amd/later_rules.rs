//! The rules that LLVM 22 lacks, and that a later LLVM or AMD's manuals have. They take no part in choosing
//! a form, and version 1 of the exact listing is free of them.

use gpuisa_tables::amd::{Isa, Rules, Shape};

use super::fault::broken;
use super::form;
use super::modifier::{
    CLAMP, MATRIX_A_FMT, MATRIX_A_SCALE_FMT, MATRIX_B_FMT, MATRIX_B_SCALE_FMT, NEG_HI, NEG_LO,
};
use super::modifiers::Values;
use super::scan::WORD;
use crate::types::error::Detail;
use crate::{Error, Instruction, Value};

const OF_FORMS: Rules = Rules::WITHDRAWN
    .union(Rules::NO_CLAMP)
    .union(Rules::PLAIN_FACTORS)
    .union(Rules::MATCHING_SCALES);

pub(super) fn check(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let shape = form::shape(isa, instruction.form.id);
    let (target, bare) = (instruction.target(), usize::from(shape.kind().length));
    for (index, operand) in instruction.operands().iter().enumerate() {
        let error = match operand.value() {
            Value::Register(register)
                if isa.withdrawn_files.wrapping_shr(register.file.0.into()) & 1 == 1 =>
            {
                broken("{} has no {}").with(target).with(register)
            }
            Value::Literal if bare > WORD && instruction.length() > bare + WORD => {
                broken("only an instruction of one word can have a literal of two")
            }
            Value::InlineInteger(_) | Value::InlineFloat(_) if shape.has(Rules::NO_INLINE) => {
                broken("an inline constant does not work here: it must be a literal")
            }
            Value::InlineInteger(..=-5 | 32..) | Value::InlineFloat(_)
                if shape.has(Rules::BARRIER_NUMBER) =>
            {
                broken("the number of a barrier is from -4 to 31")
            }
            Value::InlineInteger(-3) if shape.has(Rules::NO_CLUSTER_BARRIER) => {
                broken("this instruction cannot signal the cluster's barrier")
            }
            Value::Immediate(0x8000..) if shape.has(Rules::WAKES) => {
                broken("{} cannot sleep for ever, which the top bit asks for").with(target)
            }
            _ => continue,
        };
        return Err(error.at_operand(index));
    }
    if shape.rules().intersects(OF_FORMS) { of_form(instruction, shape) } else { Ok(()) }
}

fn of_form(instruction: &Instruction, shape: Shape) -> Result<(), Error> {
    const FACTORS: i32 = 0b11;
    let (target, values) = (instruction.target(), Values::of(instruction));
    let negated = [NEG_LO, NEG_HI].into_iter().find(|&it| values.get(it) & FACTORS != 0);
    if shape.has(Rules::WITHDRAWN) {
        Err(broken("{} does not have {}")
            .with(target)
            .with(Detail::Opcode(target, instruction.opcode())))
    } else if shape.has(Rules::NO_CLAMP) && values.is_set(CLAMP) {
        Err(broken("on {}, this instruction takes no {}").with(target).with(CLAMP))
    } else if let Some(modifier) = negated.filter(|_| shape.has(Rules::PLAIN_FACTORS)) {
        Err(broken("on {}, {} applies only to the addend").with(target).with(modifier))
    } else if shape.has(Rules::MATCHING_SCALES) && !scales_match(values) {
        Err(broken(
            "only FP4 takes another scale format than E8, and two FP4 matrices take the same",
        ))
    } else {
        Ok(())
    }
}

fn scales_match(values: Values) -> bool {
    const FP4: i32 = 4;
    let [a, b] = [MATRIX_A_SCALE_FMT, MATRIX_B_SCALE_FMT].map(|it| values.get(it));
    match [MATRIX_A_FMT, MATRIX_B_FMT].map(|it| values.get(it) == FP4) {
        [true, true] => a == b,
        [a_is_fp4, b_is_fp4] => (a_is_fp4 || a == 0) && (b_is_fp4 || b == 0),
    }
}
