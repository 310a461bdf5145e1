//! Setting one operand or modifier, in the same form.

use gpuisa_tables::amd::{Isa, Words};

use crate::amd::build::{Attempt, fit};
use crate::amd::modifiers::{self, Values};
use crate::amd::scan::WORD;
use crate::amd::width;
use crate::amd::{encode, form, ignored};
use crate::types::argument::{Given, Placement};
use crate::types::operand::tag;
use crate::{Argument, Error, ErrorKind, Instruction, Modifier, Operand, OperandFlags, Value};

pub(crate) fn set_operand(
    isa: &Isa,
    instruction: &mut Instruction,
    index: usize,
    argument: &Argument,
) -> Result<(), Error> {
    let Some((shape, slot)) = form::slot(isa, instruction, index) else { return Ok(()) };
    let length = instruction.length;

    let is_literal = |operand: &Operand| operand.tag() == tag::LITERAL;
    let literals = instruction.operands.iter().filter(|operand| is_literal(operand)).count();
    let was_literal = instruction.operands.get(index).is_some_and(is_literal);
    let must_be_literal = was_literal && literals == 1;
    let has_size = matches!(argument.placement(), Placement::OneWord | Placement::TwoWords);
    let placement = match encode::literal_size(instruction, shape) {
        _ if !must_be_literal || has_size => argument.placement(),
        WORD => Placement::OneWord,
        _ => Placement::TwoWords,
    };

    // These two say nothing of the bits in their field that they leave without meaning.
    if !matches!(argument.given(), Given::Value(Value::Wait(_) | Value::Off)) {
        let mut kept = Words::default();
        (0..kept.0.len()).for_each(|index| kept[index] = ignored::in_word(instruction, index));
        kept.set(slot.field.bits, 0);
        instruction.ignored = [0; 2];
        ignored::keep(instruction, &kept);
    }
    let widths = width::widths(instruction, shape);
    let argument = argument.placed(placement);
    if must_be_literal {
        instruction.length = shape.kind().length;
    }
    let operand = Attempt::new(isa, instruction).operand(&widths, &slot, &argument)?;
    if instruction.length != length {
        let message = "adding or removing the literal would change the length";
        return Err(Error::new(ErrorKind::DoesNotFit, message));
    }
    instruction.set_operand(index, operand)
}

pub(crate) fn set_modifier(
    isa: &Isa,
    instruction: &mut Instruction,
    modifier: Modifier,
    value: i32,
) -> Result<(), Error> {
    let shape = form::modified_shape(isa, instruction);
    let error = |message| Error::new(ErrorKind::BadModifier, message).with(modifier);
    let field = modifiers::find(shape, modifier).ok_or_else(|| error("this form takes no {}"))?;
    if !modifiers::shows_halves(field) {
        fit::check_value(isa, field, value)?;
        let mut values = Values::of(instruction);
        values.set(modifier, value);
        instruction.modifiers = [0; 2];
        values.add_to(instruction);
        return Ok(());
    }
    for (operand, entry) in instruction.operands.iter_mut().zip(modifiers::op_sel_entries(shape)) {
        let mut flags = operand.flags();
        flags.set(OperandFlags::HIGH, value.wrapping_shr(entry as u32) & 1 == 1);
        *operand = operand.with_flags(flags);
    }
    match modifiers::value(instruction, shape, field) == value {
        true => Ok(()),
        false => Err(error("{} picks a half of an operand that has none")),
    }
}
