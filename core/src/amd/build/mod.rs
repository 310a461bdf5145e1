//! Choosing the shortest form that holds what a caller asks for.

pub(super) mod fit;
pub(super) mod usual;

use gpuisa_tables::amd::{Isa, Kind, ModifierTraits, Presence, Shape, Suffix, Usage, hint};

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
    /// Whether it asks for the form that shares its text with an earlier one.
    pub alternative: bool,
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
        alternative: false,
        address: 0,
        from_text: false,
        validated: true,
    };
    let mut attempt = Attempt::new(builder.target, builder.opcode);
    choose(isa, &request, &mut attempt).map(|()| attempt.instruction)
}

/// Leaves the instruction in `attempt`, which is too large to hand back cheaply.
#[inline]
pub(super) fn choose(isa: &Isa, request: &Request, attempt: &mut Attempt) -> Result<(), Error> {
    let is_bare = request.builder.modifiers.is_empty() && request.builder.paired.is_none();
    if is_bare && usual::build(isa, request, attempt).is_some() {
        return Ok(());
    }
    try_each_form(isa, request, attempt)
}

#[inline(never)]
fn try_each_form(isa: &Isa, request: &Request, attempt: &mut Attempt) -> Result<(), Error> {
    let Builder { target, opcode, modifiers, .. } = request.builder;
    let presence = form::presence(isa, target.conditions());
    let given = modifiers.iter().fold(0, |set, &(modifier, _)| set | hint(modifier.0));
    let mut best: Option<Refusal> = None;
    for (id, shape) in form::shapes_of(isa, opcode) {
        let set = shape.modifier_set();
        let is_hopeless =
            given & !set.allowed | set.required & !given != 0 && shape.kind().paired == 0;
        if is_hopeless || !is_wanted(request, shape, presence) {
            continue;
        }
        match try_form(isa, request, id, shape, attempt) {
            Ok(()) => return Ok(()),
            Err(refusal)
                if best.as_ref().is_none_or(|best| refusal.outranks(best, shape.kind())) =>
            {
                best = Some(refusal)
            }
            Err(_) => {}
        }
    }
    Err(match best {
        Some(Refusal { error, progress: 0 }) => missing_modifier(isa, request).unwrap_or(error),
        Some(refusal) => refusal.error,
        None => no_candidate(isa, request),
    })
}

impl Refusal {
    /// Among equals the later plain form wins, as it takes more.
    fn outranks(&self, earlier: &Self, kind: &Kind) -> bool {
        let is_plain = !kind.is_extended && !kind.is_alternative && kind.usage == Usage::Form;
        self.progress > earlier.progress || self.progress == earlier.progress && is_plain
    }
}

#[inline]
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

#[inline(never)]
fn try_form(
    isa: &Isa,
    request: &Request,
    id: FormId,
    shape: Shape,
    attempt: &mut Attempt,
) -> Result<(), Refusal> {
    let last = |error| Refusal { progress: u8::MAX, error };
    attempt.start(request, id, shape);
    attempt.add_operation(isa, request, shape, request.operands)?;
    match (shape.kind().paired, request.builder.paired) {
        (0, None) => {}
        (format @ 1.., Some((opcode, operands))) => {
            let second =
                form::shapes_of(isa, opcode).find(|(_, shape)| shape.kind().format == format);
            let (id, shape) =
                second.ok_or_else(|| last(not_a_half(request.builder.target, opcode)))?;
            attempt.paired = Some(id);
            attempt.add_operation(isa, request, shape, operands)?;
        }
        (_, None) => {
            return Err(last(Error::new(
                ErrorKind::OperandCount,
                "a second operation must follow, after `::`",
            )));
        }
        (_, Some(_)) => {
            return Err(last(not_a_half(request.builder.target, request.builder.opcode)));
        }
    }
    attempt.finish();
    if shape.kind().usage == Usage::Spelling {
        respell(isa, &mut attempt.instruction).map_err(last)?;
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

/// Replaces an instruction of a form that only parses by the one that its bytes hold.
#[inline(never)]
fn respell(isa: &Isa, instruction: &mut Instruction) -> Result<(), Error> {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    encode::encode_any(isa, instruction, &mut bytes)?;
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

/// The modifier that would make the number of operands right, as `glc` does for an atomic's result.
#[cold]
fn missing_modifier(isa: &Isa, request: &Request) -> Option<Error> {
    let mut shapes = form::shapes_of(isa, request.builder.opcode).map(|(_, shape)| shape);
    let shape = shapes.find(|shape| {
        !shape.kind().is_extended && shape.operand_count() == request.operands.len()
    })?;
    let error = Error::new(ErrorKind::BadModifier, "with these operands, the instruction needs {}");
    Some(error.with(missing(request, shape).next()?))
}

/// Why no form was even worth trying.
#[cold]
fn no_candidate(isa: &Isa, request: &Request) -> Error {
    let Builder { target, opcode, .. } = request.builder;
    let presence = form::presence(isa, target.conditions());
    let mut shapes = form::shapes_of(isa, opcode).map(|(_, shape)| shape);
    let name = Detail::Opcode(target, opcode);
    let mismatches =
        |&shape: &Shape| 2 * foreign(request, shape).count() + missing(request, shape).count();
    let wanted = shapes.clone().filter(|&shape| is_wanted(request, shape, presence));
    let Some(closest) = wanted.min_by_key(mismatches) else {
        let lacking = |message| Error::new(ErrorKind::NotOnTarget, message).with(name).with(target);
        return match shapes.clone().find(|shape| shape.is_in(presence)) {
            None if shapes.next().is_some() => lacking("{} needs wave32 on {}"),
            Some(shape) if shape.kind().usage == Usage::SecondHalf => not_a_half(target, opcode),
            Some(_) => lacking("{} has no such encoding on {}"),
            None => target.lacks(opcode),
        };
    };
    let (message, modifier) = match foreign(request, closest).next() {
        Some(modifier) => ("no form of {} takes {} here", modifier),
        None => {
            ("{} needs {} here", missing(request, closest).next().unwrap_or(Modifier(u16::MAX)))
        }
    };
    Error::new(ErrorKind::BadModifier, message).with(name).with(modifier)
}
