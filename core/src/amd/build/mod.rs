//! Choosing the shortest form that holds what a caller asks for.

pub(super) mod fit;

use gpuisa_tables::amd::{Isa, Shape, Suffix, Usage};
use gpuisa_tables::feature;

use super::{decode, encode, form, modifiers, validate};
use crate::error::Detail;
use crate::form::FormId;
use crate::{Argument, Builder, Encoding, Error, ErrorKind, Instruction, Modifier, Opcode, Target};
pub(super) use fit::Attempt;
#[cfg(feature = "text")]
pub(super) use fit::NAMED_HALF;

/// What a builder or a line of text asks for.
pub(super) struct Request<'a> {
    pub builder: Builder<'a>,
    pub operands: &'a [Argument],
    pub suffix: Option<Suffix>,
    /// Where the instruction will be.
    pub address: u64,
    pub from_text: bool,
    pub validated: bool,
}

/// A form's refusal, with how far it got: the form that gets furthest explains best.
pub(super) struct Refusal {
    progress: u8,
    error: Error,
}

pub(crate) fn build(
    isa: &Isa,
    builder: &Builder,
    operands: &[Argument],
) -> Result<Instruction, Error> {
    let request = Request {
        builder: *builder,
        operands,
        suffix: None,
        address: 0,
        from_text: false,
        validated: true,
    };
    let mut attempt = Attempt::new(&request);
    choose(isa, &request, &mut attempt).map(|()| attempt.instruction)
}

/// Leaves the instruction in `attempt`, which is too large to hand back cheaply.
#[inline]
pub(super) fn choose(isa: &Isa, request: &Request, attempt: &mut Attempt) -> Result<(), Error> {
    let Builder { target, opcode, modifiers, .. } = request.builder;
    let conditions = target.conditions();
    let given = modifiers.iter().fold(0, |set, &(modifier, _)| set | modifiers::bit(modifier));
    let mut best: Option<Refusal> = None;
    // SDWA and DPP only stand in where neither the short nor the long plain form will do.
    let [mut short, long] = form::rows_of(isa, opcode);
    if request.suffix == Some(Suffix::E64) && long != u16::MAX {
        short = u16::MAX;
    }
    for &(row, extended) in &[(short, false), (long, false), (short, true), (long, true)] {
        for (id, shape) in form::shapes_of_row(isa, row) {
            match form::is_extended(shape) {
                true if !extended => break,
                false if extended => continue,
                _ if !is_wanted(request, shape, conditions) => continue,
                _ if given & !shape.modifiers.allowed | shape.modifiers.required & !given != 0 => {
                    continue;
                }
                _ => {}
            }
            match try_form(isa, request, id, shape, attempt) {
                Ok(()) => return Ok(()),
                Err(refusal)
                    if best.as_ref().is_none_or(|best| refusal.outranks(best, extended)) =>
                {
                    best = Some(refusal)
                }
                Err(_) => {}
            }
        }
    }
    Err(match best {
        Some(Refusal { error, progress: 0 }) => {
            missing_modifier(isa, request, given).unwrap_or(error)
        }
        Some(refusal) => refusal.error,
        None => no_candidate(isa, request, given),
    })
}

impl Refusal {
    /// Among equals the later plain form wins, as it takes more.
    fn outranks(&self, earlier: &Self, extended: bool) -> bool {
        self.progress > earlier.progress || self.progress == earlier.progress && !extended
    }
}

#[inline]
fn is_wanted(request: &Request, shape: &Shape, conditions: u16) -> bool {
    form::is_available(shape, conditions)
        && shape.usage != Usage::SecondHalf
        && request.suffix.is_none_or(|suffix| suffix == shape.suffix)
        && request.builder.encoding.is_none_or(|encoding| encoding == Encoding(shape.encoding))
}

#[inline(never)]
fn try_form(
    isa: &Isa,
    request: &Request,
    id: FormId,
    shape: &'static Shape,
    attempt: &mut Attempt,
) -> Result<(), Refusal> {
    let last = |error| Refusal { progress: u8::MAX, error };
    attempt.start(request, id, shape);
    attempt.add_operation(isa, request, shape, request.operands)?;
    match (shape.paired, request.builder.paired) {
        (None, None) => {}
        (Some(_), Some((opcode, operands))) => {
            let second =
                form::shapes_of(isa, opcode).find(|(_, shape)| shape.usage == Usage::SecondHalf);
            let (id, shape) =
                second.ok_or_else(|| last(not_a_half(request.builder.target, opcode)))?;
            attempt.paired = Some(id);
            attempt.add_operation(isa, request, shape, operands)?;
        }
        (Some(_), None) => {
            return Err(last(Error::new(
                ErrorKind::OperandCount,
                "a second operation must follow, after `::`",
            )));
        }
        (None, Some(_)) => {
            return Err(last(not_a_half(request.builder.target, request.builder.opcode)));
        }
    }
    attempt.finish();
    if shape.usage == Usage::Spelling {
        let bytes = encode::word(isa, &attempt.instruction).map_err(last)?.to_le_bytes();
        attempt.instruction = decode::decode(isa, request.builder.target, &bytes).map_err(last)?;
    }
    if request.validated {
        validate::validate(isa, &attempt.instruction).map_err(last)?;
    }
    Ok(())
}

#[cold]
fn not_a_half(target: Target, opcode: Opcode) -> Error {
    Error::new(ErrorKind::NotOnTarget, "{} cannot be this half of a VOPD instruction")
        .with(Detail::Opcode(target, opcode))
}

/// The modifier that would make the number of operands right, as `glc` does for an atomic's result.
#[cold]
fn missing_modifier(isa: &Isa, request: &Request, given: u64) -> Option<Error> {
    let mut shapes = form::shapes_of(isa, request.builder.opcode).map(|(_, shape)| shape);
    let shape = shapes.find(|shape| {
        !form::is_extended(shape) && shape.operands.len() == request.operands.len()
    })?;
    let missing = Some(shape.modifiers.required & !given).filter(|&missing| missing != 0)?;
    let error = Error::new(ErrorKind::BadModifier, "with these operands, the instruction needs {}");
    Some(error.with(Modifier(missing.trailing_zeros() as u16)))
}

/// Why no form was even worth trying.
#[cold]
fn no_candidate(isa: &Isa, request: &Request, given: u64) -> Error {
    let Builder { target, opcode, modifiers, .. } = request.builder;
    let conditions = target.conditions();
    let shapes = form::shapes_of(isa, opcode).map(|(_, shape)| shape);
    let name = Detail::Opcode(target, opcode);
    let mismatches = |shape: &&Shape| {
        2 * (given & !shape.modifiers.allowed).count_ones()
            + (shape.modifiers.required & !given).count_ones()
    };
    let Some(closest) =
        shapes.clone().filter(|shape| is_wanted(request, shape, conditions)).min_by_key(mismatches)
    else {
        let lacking = |message| Error::new(ErrorKind::NotOnTarget, message).with(name).with(target);
        let available_in =
            |conditions| shapes.clone().find(|shape| form::is_available(shape, conditions));
        return match available_in(conditions) {
            Some(shape) if shape.usage == Usage::SecondHalf => not_a_half(target, opcode),
            Some(_) => lacking("{} has no such encoding on {}"),
            None if available_in(target.features() | feature::WAVE32).is_some() => {
                lacking("{} needs wave32 on {}")
            }
            None => target.lacks(opcode),
        };
    };
    let error = |message| Error::new(ErrorKind::BadModifier, message).with(name);
    match modifiers
        .iter()
        .find(|&&(modifier, _)| closest.modifiers.allowed & modifiers::bit(modifier) == 0)
    {
        Some(&(modifier, _)) => error("no form of {} takes {} here").with(modifier),
        None => error("{} needs {} here")
            .with(Modifier((closest.modifiers.required & !given).trailing_zeros() as u16)),
    }
}
