//! Choosing the shortest form that holds what a caller asks for.

mod attempt;
pub(super) mod fit;
mod operand;

use gpuisa_tables::amd::{Isa, ModifierTraits, Presence, Shape, Usage};

use super::symbolic::wait;
use super::{decode, encode, form, later_rules, modifiers, validate};
use crate::types::error::Detail;
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::{Argument, Builder, Encoding, Error, ErrorKind, Instruction, Modifier, Opcode, Target};
pub(super) use attempt::{Attempt, Request};

pub(crate) fn build(
    isa: &Isa,
    builder: &Builder,
    operands: &[Argument],
) -> Result<Instruction, Error> {
    let request =
        Request { builder: *builder, operands, suffix: None, alternative: false, validated: true };
    let mut instruction = Instruction::unread(builder.target);
    choose(&request, &mut Attempt::new(isa, &mut instruction))?;
    // A caller who names the encoding is building again what was read.
    if builder.encoding.is_none() {
        wait::check_heeded(isa, &instruction)?;
    }
    later_rules::check(isa, &instruction).map(|()| instruction)
}

pub(super) fn choose(request: &Request, attempt: &mut Attempt) -> Result<(), Error> {
    match try_each_form(request, attempt) {
        Ok(()) => Ok(()),
        Err(None) => Err(no_candidate(attempt.isa, request)),
        Err(Some((_, 0))) if let Some(modifier) = missing_modifier(attempt.isa, request) => {
            let message = "with these operands, the instruction needs {}";
            Err(Error::new(ErrorKind::BadModifier, message).with(modifier))
        }
        // Trying it again costs less stack than keeping its error.
        Err(Some((closest, _))) => try_form(request, closest, attempt),
    }
}

/// Fails with the form that got furthest, and its progress.
fn try_each_form(request: &Request, attempt: &mut Attempt) -> Result<(), Option<(FormId, u8)>> {
    let presence = form::presence(attempt.isa, request.builder.target.conditions());
    let mut closest = None;
    for (id, shape) in form::shapes_of(attempt.isa, request.builder.opcode) {
        // In VOPD, the modifiers belong to the second operation.
        let is_hopeless = || match (shape.kind().paired, request.builder.paired) {
            (0, _) => mismatches(request, shape) != 0,
            (format, Some((second, _))) => half_in(attempt.isa, format, second).is_none(),
            (_, None) => false,
        };
        if !is_wanted(request, shape, presence) || is_hopeless() {
            continue;
        } else if try_form(request, id, attempt).is_ok() {
            return Ok(());
        }
        // Among equals the later plain form wins, as it takes more.
        let kind = shape.kind();
        let is_plain = !kind.is_extended && !kind.is_alternative && kind.usage == Usage::Form;
        if closest.is_none_or(|(_, progress)| {
            attempt.progress > progress || attempt.progress == progress && is_plain
        }) {
            closest = Some((id, attempt.progress));
        }
    }
    Err(closest)
}

fn is_wanted(request: &Request, shape: Shape, presence: Presence) -> bool {
    shape.is_in(presence)
        && shape.kind().usage != Usage::SecondHalf
        && (!request.alternative || shape.kind().is_alternative)
        && request.suffix.is_none_or(|suffix| suffix == shape.kind().suffix)
        && request
            .builder
            .encoding
            .is_none_or(|encoding| encoding == Encoding(shape.kind().encoding.into()))
}

fn try_form(request: &Request, id: FormId, attempt: &mut Attempt) -> Result<(), Error> {
    let (isa, target) = (attempt.isa, request.builder.target);
    let shape = form::shape(isa, id);
    attempt.start(request, id, shape);
    attempt.add_operation(request, shape, request.operands)?;
    let progress = core::mem::replace(&mut attempt.progress, u8::MAX);
    match (shape.kind().paired, request.builder.paired) {
        (0, None) => {}
        (format @ 1.., Some((opcode, operands))) => {
            let Some(second) = half_in(isa, format, opcode) else {
                return Err(not_a_half(target, opcode));
            };
            if let Extra::Amd { paired, .. } = &mut attempt.instruction.extra {
                *paired = second;
            }
            attempt.progress = progress;
            attempt.add_operation(request, form::shape(isa, second), operands)?;
            attempt.progress = u8::MAX;
        }
        (_, None) => {
            return Err(Error::new(
                ErrorKind::OperandCount,
                "a second operation must follow, after `::`",
            ));
        }
        (_, Some(_)) => return Err(not_a_half(target, request.builder.opcode)),
    }
    if shape.kind().usage == Usage::Spelling {
        respell(isa, attempt.instruction)?;
    }
    if request.validated { validate::fields(isa, attempt.instruction) } else { Ok(()) }
}

/// The form of `opcode` in one of VOPD's formats.
fn half_in(isa: &Isa, format: u8, opcode: Opcode) -> Option<FormId> {
    form::shapes_of(isa, opcode).find(|(_, shape)| shape.kind().format == format).map(|(id, _)| id)
}

#[cold]
fn not_a_half(target: Target, opcode: Opcode) -> Error {
    Error::new(ErrorKind::NotOnTarget, "{} cannot be this half of a VOPD instruction")
        .with(Detail::Opcode(target, opcode))
}

/// Replaces an instruction of a form that only parses by the one that its bytes hold.
fn respell(isa: &Isa, instruction: &mut Instruction) -> Result<(), Error> {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    encode::encode(isa, instruction, &mut bytes)?;
    decode::decode_into(isa, &bytes, instruction)
}

/// The modifiers that `shape` requires and the request lacks.
fn missing(request: &Request, shape: Shape) -> impl Iterator<Item = Modifier> {
    let required = shape.modifiers().filter(|field| field.is(ModifierTraits::REQUIRED));
    let is_given = |modifier| request.builder.modifiers.iter().any(|&(given, _)| given == modifier);
    required.map(modifiers::name).filter(move |&modifier| !is_given(modifier))
}

/// The modifiers that the request has and `shape` lacks.
fn foreign(request: &Request, shape: Shape) -> impl Iterator<Item = Modifier> {
    let given = request.builder.modifiers.iter().map(|&(modifier, _)| modifier);
    given.filter(move |&modifier| modifiers::find(shape, modifier).is_none())
}

/// How far the request's modifiers are from those of `shape`.
fn mismatches(request: &Request, shape: Shape) -> usize {
    2 * foreign(request, shape).count() + missing(request, shape).count()
}

/// The modifier that would make the number of operands right, as `glc` does for an atomic's result.
#[inline(never)]
fn missing_modifier(isa: &Isa, request: &Request) -> Option<Modifier> {
    let mut shapes = form::shapes_of(isa, request.builder.opcode).map(|(_, shape)| shape);
    let shape = shapes.find(|shape| {
        !shape.kind().is_extended && shape.operand_count() == request.operands.len()
    })?;
    missing(request, shape).next()
}

/// Why no form was even worth trying.
#[inline(never)]
fn no_candidate(isa: &Isa, request: &Request) -> Error {
    let Builder { target, opcode, .. } = request.builder;
    let presence = form::presence(isa, target.conditions());
    let mut shapes = form::shapes_of(isa, opcode).map(|(_, shape)| shape);
    let name = Detail::Opcode(target, opcode);
    let wanted = shapes.clone().filter(|&shape| is_wanted(request, shape, presence));
    let Some(closest) = wanted.min_by_key(|&shape| mismatches(request, shape)) else {
        let lacking = |message| Error::new(ErrorKind::NotOnTarget, message).with(name).with(target);
        return match shapes.clone().find(|shape| shape.is_in(presence)) {
            None if shapes.next().is_some() => lacking("{} needs wave32 on {}"),
            Some(shape) if shape.kind().usage == Usage::SecondHalf => not_a_half(target, opcode),
            Some(_) => lacking("{} has no such encoding on {}"),
            None => target.lacks(opcode),
        };
    };
    if let (1.., Some((second, _))) = (closest.kind().paired, request.builder.paired) {
        return not_a_half(target, second);
    }
    let (message, modifier) = match foreign(request, closest).next() {
        Some(modifier) => ("no form of {} takes {} here", modifier),
        None => {
            ("{} needs {} here", missing(request, closest).next().unwrap_or(Modifier(u16::MAX)))
        }
    };
    Error::new(ErrorKind::BadModifier, message).with(name).with(modifier)
}
