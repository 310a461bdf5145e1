//! From an opcode, modifiers and arguments to the first form that holds them.

pub(super) mod modifiers;
pub(super) mod operand;
pub(super) mod select;

use gpuisa_tables::SASS_BASE;
use gpuisa_tables::sass::Isa;

use super::{Guard, encode, form, schedule, validate};
use crate::{Argument, Builder, Error, ErrorKind, Instruction, Modifier};
use modifiers::Wishes;
use select::{Match, Request};

pub(crate) fn build(
    isa: &'static Isa,
    builder: &Builder,
    arguments: &[Argument],
) -> Result<Instruction, Error> {
    build_in(isa, builder, arguments, false).map(|(instruction, _)| instruction)
}

/// Also gives the number of no-ops that must follow it.
pub(crate) fn build_in(
    isa: &'static Isa,
    builder: &Builder,
    arguments: &[Argument],
    is_in_stream: bool,
) -> Result<(Instruction, u8), Error> {
    if builder.paired.is_some() {
        return Err(
            Error::new(ErrorKind::NotOnTarget, "{} has no paired operations").with(builder.target)
        );
    }
    let mut wishes = Wishes::NONE;
    for &(modifier, value) in builder.modifiers {
        if !wish(isa, builder, &mut wishes, modifier, value) {
            let message = "{} cannot be {} with this opcode";
            return Err(Error::new(ErrorKind::BadModifier, message).with(modifier).with(value));
        }
    }
    let request = Request {
        opcode: builder.opcode,
        encoding: builder.encoding,
        wishes: &wishes,
        arguments,
        origin: 0,
        is_version_1: false,
    };
    let mut found = request.select(isa).map_err(|miss| miss.error(builder.target, &request))?;
    let instruction = finish(builder, &request, &mut found)?;
    found.check_alignment()?;
    validate::check(found.row, &found.word)?;
    match builder.control {
        Some(_) => Ok((instruction, 0)),
        None => Ok((instruction, schedule::no_ops(found.row, &instruction, is_in_stream)?)),
    }
}

fn wish(
    isa: &'static Isa,
    builder: &Builder,
    wishes: &mut Wishes,
    modifier: Modifier,
    value: i32,
) -> bool {
    let wholes = form::rows_of(isa, builder.opcode).take(1).flat_map(|(_, row)| form::wholes(row));
    match wholes.filter(|(number, _)| *number == modifier.0).last() {
        Some((_, field)) => {
            wishes.forced.0 = wishes.forced.0.or(field.mask());
            field.set(&mut wishes.forced.1, value.into())
        }
        None => modifier.0 >= SASS_BASE && (value == 0 || value == 1 && wishes.push(modifier.0)),
    }
}

/// Completes the word of a match with the guard and the control bits, and gives its instruction, which
/// is not yet validated.
pub(super) fn finish(
    builder: &Builder,
    request: &Request,
    found: &mut Match,
) -> Result<Instruction, Error> {
    let Match { index, row, ref mut word, .. } = *found;
    let is_always = |guard: &Guard| *guard == Guard::when(super::UPT);
    let guard = builder.guard.filter(|guard| !is_always(guard)).unwrap_or(Guard::ALWAYS);
    if !encode::write_guard(row, guard, word) {
        return Err(encode::bad_guard(row));
    }
    let control = builder
        .control
        .unwrap_or_else(|| schedule::default_control(row, word, request.is_version_1));
    encode::write_control(control, word)?;
    let mut instruction = form::start(builder.target, (index, row), word, guard, control);
    for (index, (slot, given)) in found.pairs().enumerate() {
        let argument = given.and_then(|given| request.argument(found, given));
        let operand = match &argument {
            Some(argument) => operand::fit(slot, argument, request.origin, &mut found.word).ok(),
            None => form::default(slot),
        };
        if let Some(Err(fault)) =
            argument.map(|argument| operand::check_count(slot, &argument, &found.word))
        {
            return Err(fault.error(slot).at_operand(given.unwrap_or(index)));
        }
        form::keep(&mut instruction, index, slot, operand.ok_or(encode::EXCEPTED)?, &found.word);
    }
    Ok(instruction)
}
