//! The fast path of building: no modifiers, and operands that the first fitting form's lanes hold.

use gpuisa_tables::amd::{Isa, SlotTraits};

use super::fit::NAMED_HALF;
use super::{Attempt, Request, is_wanted};
use crate::amd::modifiers::Values;
use crate::amd::registers::VGPR_TAG;
use crate::amd::width::Widths;
use crate::amd::{form, lanes, validate};
use crate::argument::Given;
use crate::{Operand, Value};

/// Leaves in `attempt` the very instruction that trying each form would give, or gives up.
#[inline(never)]
pub(in crate::amd) fn build(isa: &Isa, request: &Request, attempt: &mut Attempt) -> Option<()> {
    let conditions = request.builder.target.conditions();
    let presence = form::presence(isa, conditions);
    let mut shapes = form::shapes_of(isa, request.builder.opcode);
    let (id, shape) = shapes.find(|&(_, shape)| is_wanted(request, shape, presence))?;
    if shape.operand_count() != request.operands.len() {
        return None;
    }
    attempt.start(request, id, shape);
    let widths = Widths { shape, conditions, values: Values::defaults(shape) };
    widths.values.add_to(&mut attempt.instruction);
    for (index, argument) in request.operands.iter().enumerate() {
        let operand = match argument.given {
            Given::Value(Value::Register(register)) if register.count != 0 => {
                let operand = Operand::from(register).with_flags(argument.flags - NAMED_HALF);
                let is_half = || shape.operand(index).is_some_and(|slot| slot.is(SlotTraits::HALF));
                let may_be_half = || operand.tag() == VGPR_TAG && is_half();
                (!argument.flags.contains(NAMED_HALF) || may_be_half()).then_some(operand)?
            }
            _ => attempt.operand(isa, request, &widths, shape.operand(index)?, argument).ok()?,
        };
        attempt.instruction.push_operand(operand);
    }
    attempt.finish();
    lanes::surely_fit(isa, &attempt.instruction)?;
    validate::validate(isa, &attempt.instruction).ok()
}
