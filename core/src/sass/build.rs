//! From an opcode, modifiers and arguments to the one form that holds them.

use gpuisa_tables::sass::{Codec, Common, Group, Isa, Shape, Slot};

use super::codec::{self, refuse};
use super::form::{self, GroupValues};
use super::{Control, Guard, validate};
use crate::argument::Given;
use crate::error::Detail;
use crate::float::{FloatFormat, narrow};
use crate::{
    Argument, Builder, Error, ErrorKind, Form, Instruction, Modifier, Operand, OperandFlags, Value,
};

#[inline(never)]
pub(crate) fn build(
    isa: &'static Isa,
    builder: &Builder,
    arguments: &[Argument],
) -> Result<Instruction, Error> {
    if builder.paired.is_some() {
        return Err(
            Error::new(ErrorKind::NotOnTarget, "{} has no paired operations").with(builder.target)
        );
    }
    let instruction = select(isa, builder, builder.modifiers.iter().copied(), arguments)
        .map_err(|misfit| misfit.error)?;
    validate::validate(isa, &instruction).map(|()| instruction)
}

/// A modifier as a caller or a line of text gives it.
pub(super) trait Wish {
    /// The value that it asks of `group`, if it is one of that group's.
    fn value_in(&self, group: &Group) -> Option<u8>;
    /// Whether it asks only for something to be absent.
    fn is_off(&self) -> bool;
    /// Says that a form cannot grant it.
    fn refusal(&self) -> Error;
}

impl Wish for (Modifier, i32) {
    fn value_in(&self, group: &Group) -> Option<u8> {
        let (modifier, value) = (Some(self.0.0), self.1);
        let choice = match group.raw_modifier == modifier {
            true => form::choice(group, value as u32),
            false => group.choices.iter().find(|choice| choice.modifier == modifier && value == 1),
        };
        choice.map(|choice| choice.value)
    }

    fn is_off(&self) -> bool {
        self.1 == 0 && self.0.0 >= gpuisa_tables::SASS_BASE
    }

    fn refusal(&self) -> Error {
        let message = "{} cannot be {} with this opcode, these operands and the other modifiers";
        Error::new(ErrorKind::BadModifier, message).with(self.0).with(self.1)
    }
}

/// Why a form does not fit. The error of the form that came closest is the one to report.
pub(super) struct Misfit {
    progress: Progress,
    pub error: Error,
}

/// How far matching got. Operands go first, since their kinds say best which form was meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    NoForm,
    OperandCount,
    OperandKind(usize),
    Modifier(usize),
    MissingModifier,
    OperandValue(usize),
}

impl Progress {
    fn ends_in(self, error: Error) -> Misfit {
        Misfit { progress: self, error }
    }
}

/// The instruction, which is not yet validated.
pub(super) fn select(
    isa: &'static Isa,
    builder: &Builder,
    wishes: impl Iterator<Item = impl Wish> + Clone,
    arguments: &[Argument],
) -> Result<Instruction, Misfit> {
    let Builder { target, opcode, .. } = *builder;
    let message = match builder.encoding {
        Some(_) => "{} is not available in this encoding on {}",
        None => "{} is not available on {}",
    };
    let absent = Error::new(ErrorKind::NotOnTarget, message).with(Detail::Opcode(target, opcode));
    let mut closest = (false, Progress::NoForm.ends_in(absent.with(target)));
    for form in form::forms_of(isa, target, opcode) {
        let wanted =
            |shape: &&Shape| builder.encoding.is_none_or(|wanted| wanted.0 == shape.encoding);
        let Some(shape) = form::shape(isa, form.id).filter(wanted) else { continue };
        let values = grant(shape, wishes.clone());
        // A form that has the modifiers is closer than any that lacks them.
        let granted = values.is_ok();
        match fit(isa, builder, form, shape, values, arguments) {
            Ok(instruction) => return Ok(instruction),
            Err(misfit) if (granted, misfit.progress) > (closest.0, closest.1.progress) => {
                closest = (granted, misfit)
            }
            Err(_) => {}
        }
    }
    Err(closest.1)
}

fn fit(
    isa: &Isa,
    builder: &Builder,
    form: Form,
    shape: &Shape,
    values: Result<GroupValues, Misfit>,
    arguments: &[Argument],
) -> Result<Instruction, Misfit> {
    if arguments.len() != shape.slots.len() {
        let error = Error::new(ErrorKind::OperandCount, "expected {} operands, not {}");
        let error = error.with(shape.slots.len() as u32).with(arguments.len() as u32);
        return Err(Progress::OperandCount.ends_in(error));
    }
    let pairs = shape.slots.iter().zip(arguments).enumerate();
    if let Some((index, (slot, _))) =
        pairs.clone().find(|(_, (slot, argument))| !is_of_kind(slot, argument.given))
    {
        let error = match arguments.get(index).map(|argument| argument.given) {
            Some(Given::Value(Value::Register(_))) => codec::wrong_kind(slot),
            _ => refuse("no form takes this kind of operand here, beside the others"),
        };
        return Err(Progress::OperandKind(index).ends_in(error.at_operand(index)));
    }
    let guard = builder.guard.unwrap_or(Guard::ALWAYS);
    let control = builder.control.unwrap_or_else(|| safe_control(&isa.common, arguments));
    let mut instruction = form::start(form, shape, values?, guard, control);
    for ((index, (slot, argument)), place) in pairs.zip(&mut instruction.operands) {
        let fitting = operand(slot, argument)
            .and_then(|operand| codec::write(slot, operand).map(|_| operand));
        *place = fitting
            .map_err(|error| Progress::OperandValue(index).ends_in(error.at_operand(index)))?;
    }
    Ok(instruction)
}

/// The value of each group: the one wished for, or else its default.
fn grant(shape: &Shape, wishes: impl Iterator<Item = impl Wish>) -> Result<GroupValues, Misfit> {
    let mut chosen = [None; size_of::<GroupValues>()];
    for (index, wish) in wishes.enumerate() {
        let granted = shape.groups.iter().zip(&mut chosen).any(|(group, chosen)| {
            wish.value_in(group).is_some_and(|value| *chosen.get_or_insert(value) == value)
        });
        if !granted && !wish.is_off() {
            return Err(Progress::Modifier(index).ends_in(wish.refusal()));
        }
    }
    let mut values = GroupValues::default();
    for ((group, chosen), value) in shape.groups.iter().zip(chosen).zip(&mut values) {
        let default =
            || group.choices.iter().find(|choice| choice.is_default).map(|choice| choice.value);
        *value = chosen.or_else(default).ok_or_else(|| {
            let example = group.choices.iter().find_map(|choice| choice.modifier).map(Modifier);
            let error = Error::new(ErrorKind::BadModifier, "a modifier is missing, such as .{}");
            Progress::MissingModifier
                .ends_in(error.with(example.map_or(Detail::None, Detail::Modifier)))
        })?;
    }
    Ok(values)
}

/// The longest stall and a wait for every barrier. Yielding would void `.reuse`, and a stall without
/// it is shorter.
fn safe_control(common: &Common, arguments: &[Argument]) -> Control {
    let longest =
        match arguments.iter().any(|argument| argument.flags.contains(OperandFlags::REUSE)) {
            true => Control::stalling(*common.stall_without_yield.end()),
            false => Control::stalling(common.stall.maximum() as u8).with_yield(true),
        };
    longest.with_wait_mask(common.wait_mask.maximum() as u8)
}

fn is_of_kind(slot: &Slot, given: Given) -> bool {
    match given {
        Given::Value(value) => codec::is_of_kind(slot, value),
        _ => matches!(slot.codec, Codec::Integer | Codec::Float32),
    }
}

pub(super) fn operand(slot: &Slot, argument: &Argument) -> Result<Operand, Error> {
    const TOO_WIDE: Error = refuse("the immediate does not fit in 32 bits");
    let value = match (slot.codec, argument.given) {
        (_, Given::Value(value)) => value,
        (Codec::Integer, Given::Integer(value) | Given::TextInteger(value)) => {
            let fits = (i32::MIN.into()..=u32::MAX.into()).contains(&value);
            Value::Immediate(fits.then_some(value as u32).ok_or(TOO_WIDE)?)
        }
        (Codec::Integer, Given::Bits(bits)) => Value::Immediate(bits.try_into().or(Err(TOO_WIDE))?),
        (Codec::Float32, Given::Bits(bits)) => Value::Float32(bits.try_into().or(Err(TOO_WIDE))?),
        (Codec::Float32, Given::Float(value)) => match narrow(value, FloatFormat::F32) {
            narrowed if narrowed.exact => Value::Float32(narrowed.bits),
            _ => return Err(refuse("a 32-bit float cannot hold this value exactly")),
        },
        (Codec::Float32, Given::TextFloat(value)) => rounded(value)?,
        // nvdisasm prints 1.0 as `1`.
        (Codec::Float32, Given::TextInteger(value)) => rounded(value as f64)?,
        _ => return Err(codec::wrong_kind(slot)),
    };
    Ok(Operand::new(value).with_flags(argument.flags))
}

fn rounded(value: f64) -> Result<Value, Error> {
    match narrow(value, FloatFormat::F32) {
        narrowed if value.is_finite() && !narrowed.overflow => Ok(Value::Float32(narrowed.bits)),
        _ => Err(refuse("this is too large for a 32-bit float")),
    }
}
