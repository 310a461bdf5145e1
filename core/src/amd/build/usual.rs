//! The fast path of building: no modifiers, and operands that the first fitting form's lanes hold.

use gpuisa_tables::amd::{Classes, Rules, SlotTraits};

use super::operand::NAMED_HALF;
use super::{Attempt, Request, is_wanted};
use crate::amd::modifiers::Values;
use crate::amd::registers::VGPR_TAG;
use crate::amd::width::Widths;
use crate::amd::{form, lanes, validate};
use crate::argument::Given;
use crate::{Argument, Operand, Value};

/// Leaves in `attempt` the very instruction that trying each form would give, or gives up.
#[inline(never)]
pub(in crate::amd) fn build(request: &Request, attempt: &mut Attempt) -> Option<()> {
    let (isa, conditions) = (attempt.isa, request.builder.target.conditions());
    let presence = form::presence(isa, conditions);
    let mut shapes = form::shapes_of(isa, request.builder.opcode);
    let (id, shape) = shapes.find(|&(_, shape)| is_wanted(request, shape, presence))?;
    if shape.operand_count() != request.operands.len() {
        return None;
    }
    attempt.start(request, id, shape);
    let widths = Widths { shape, conditions, values: Values::defaults(shape) };
    widths.values.add_to(attempt.instruction);
    for (index, argument) in request.operands.iter().enumerate() {
        let operand = match argument.given {
            Given::Value(Value::Register(register)) if register.count != 0 => {
                let operand = Operand::from(register).with_flags(argument.flags - NAMED_HALF);
                let is_half = || shape.operand(index).is_some_and(|slot| slot.is(SlotTraits::HALF));
                let may_be_half = || operand.tag() == VGPR_TAG && is_half();
                (!argument.flags.contains(NAMED_HALF) || may_be_half()).then_some(operand)?
            }
            given => match (given, shape.operand(index)?) {
                // In text, these are inline in an operand of any type.
                (Given::TextInteger(small @ 0..=64), slot)
                    if slot.accepts.contains(Classes::INLINE)
                        && !shape.has(Rules::NO_INLINE)
                        && *argument == Argument::new(given) =>
                {
                    Value::InlineInteger(small as i8).into()
                }
                (_, slot) => attempt.operand(&widths, &slot, argument).ok()?,
            },
        };
        attempt.instruction.push_operand(operand);
    }
    lanes::surely_fit(isa, attempt.instruction)?;
    validate::operands(isa, attempt.instruction, shape).ok()
}
