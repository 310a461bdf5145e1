//! SASS's part in patching.

use gpuisa_tables::sass::Isa;

use super::build::{self, Wish};
use super::{Control, NOT_SASS, decode, encode, form, scan, validate};
use crate::output::Output;
use crate::patch::{Change, decode_at};
use crate::{Argument, Error, ErrorKind, Instruction, Modifier, Target};

pub(crate) fn set_operand(
    isa: &'static Isa,
    instruction: &mut Instruction,
    index: usize,
    argument: &Argument,
) -> Result<(), Error> {
    let slot = form::shape(isa, instruction.form.id).and_then(|shape| shape.slots.get(index));
    instruction.set_operand(index, build::operand(slot.ok_or(NOT_SASS)?, argument)?)
}

pub(crate) fn set_modifier(
    isa: &'static Isa,
    instruction: &mut Instruction,
    modifier: Modifier,
    value: i32,
) -> Result<(), Error> {
    let groups = form::shape(isa, instruction.form.id).ok_or(NOT_SASS)?.groups;
    let mut values = form::group_values(instruction);
    let is_set = groups.iter().zip(&mut values).any(|(group, current)| {
        let default = || group.choices.iter().find(|choice| choice.is_default).map(|it| it.value);
        let cleared = || match (modifier, 1).value_in(group).filter(|_| value == 0)? {
            set if set == *current => default(),
            _ => Some(*current),
        };
        (modifier, value).value_in(group).or_else(cleared).map(|new| *current = new).is_some()
    });
    instruction.modifiers = form::halves(u128::from_le_bytes(values));
    is_set.then_some(()).ok_or((modifier, value).refusal())
}

pub(crate) fn control(isa: &'static Isa, code: &[u8]) -> Result<Control, Error> {
    Ok(decode::control(&isa.common, scan::word(code)?))
}

pub(crate) fn set_control(
    isa: &'static Isa,
    target: Target,
    code: &mut [u8],
    control: Control,
) -> Result<(), Error> {
    let (common, old) = (&isa.common, scan::word(code)?);
    let old_bits = encode::control_bits(common, decode::control(common, old))?;
    let word = old ^ old_bits | encode::control_bits(common, control)?;
    match decode::decode(isa, target, &word.to_le_bytes()) {
        Ok(known) => validate::validate(isa, &known)?,
        Err(_) => validate::control(common, control, 0)?,
    }
    code.iter_mut().zip(word.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    Ok(())
}

pub(crate) fn no_op(_: &'static Isa, target: Target) -> Result<Instruction, Error> {
    Err(Error::new(ErrorKind::NotOnTarget, "the tables of {} have no NOP").with(target))
}

pub(crate) fn jump(_: &'static Isa, target: Target) -> Result<Instruction, Error> {
    Err(Error::new(ErrorKind::NotOnTarget, "the tables of {} have no BRA").with(target))
}

/// Gives the length of the instruction that is to change.
pub(crate) fn check_site(
    _: &'static Isa,
    target: Target,
    code: &[u8],
    change: &Change,
) -> Result<usize, Error> {
    decode_at(target, code, change.offset).map(|site| site.length())
}

/// Each instruction holds its own control bits, so no other needs mending.
pub(crate) fn mend_hints(_: &'static Isa, _: Target, _: &mut [u8], _: &Change) {}

/// They also move with it.
pub(crate) fn carry_hints(
    _: &'static Isa,
    _: &[u8],
    _: &Change,
    _: &mut Output,
) -> Result<(), Error> {
    Ok(())
}
