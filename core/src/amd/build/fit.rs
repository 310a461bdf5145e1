//! Fitting a caller's operands and modifiers to one form.

use gpuisa_tables::amd::{
    Codec, Isa, ModifierField, ModifierTraits, Rules, Shape, Slot, SlotTraits,
};

use super::{Attempt, Request};
use crate::amd::modifier::OP_SEL;
use crate::amd::modifiers::{self, Values};
use crate::amd::registers::operand_of;
use crate::amd::width::Widths;
use crate::amd::{encode, v};
use crate::types::argument::Given;
use crate::types::operand::NAMED_HALF;
use crate::{Argument, Error, ErrorKind, Operand, OperandFlags, Value};

/// The [`Attempt::progress`] of a form that takes the number of operands, and of one that also takes the modifiers.
const COUNTED: u8 = 1;
const MODIFIED: u8 = 2;
/// What each argument adds to that. A number that is only too large for its field adds half.
const STEP: u8 = 2;
/// Keeps an `op_sel` from being 0 when none of its entries counts.
const IS_GIVEN: i32 = i32::MIN;

impl Attempt<'_> {
    pub(super) fn add_operation(
        &mut self,
        request: &Request,
        shape: Shape,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let omits_optional = arguments.len() != shape.operand_count();
        let is_omitted =
            |traits: SlotTraits| omits_optional && traits.contains(SlotTraits::OPTIONAL);
        // Errors count in arguments, as a caller may leave operands out.
        let mut taken = self.progress.saturating_sub(MODIFIED) / STEP;
        self.progress = 0;
        if omits_optional
            && shape.operands().filter(|slot| !is_omitted(slot.ty.traits)).count()
                != arguments.len()
        {
            let error =
                Error::new(ErrorKind::OperandCount, "the number of operands must be {}, not {}");
            return Err(error.with(shape.operand_count() as u32).with(arguments.len() as u32));
        }
        self.progress = COUNTED;
        let conditions = request.builder.target.conditions();
        let mut widths = Widths { shape, conditions, values: Values::defaults(shape) };
        let halves = set_modifiers(self, request, &mut widths)?;
        widths.values.add_to(self.instruction);

        let mut arguments = arguments.iter();
        for slot in shape.operands() {
            let argument = if is_omitted(slot.ty.traits) { None } else { arguments.next() };
            let is_number = argument.is_some_and(|it| !matches!(it.given(), Given::Value(_)));
            let is_of_kind = is_number && matches!(slot.codec, Codec::Immediate(_));
            self.progress = MODIFIED + STEP * taken + u8::from(is_of_kind);
            if let Err(error) = self.add_operand(request, &widths, &slot, argument, halves) {
                return Err(error.at_operand(taken.into()));
            }
            taken += u8::from(argument.is_some());
        }
        self.progress = MODIFIED + STEP * taken;
        Ok(())
    }

    /// Adds the operand that `argument` makes, or that the form implies without one. `halves` is the `op_sel`
    /// that stands for HIGH flags, or 0.
    fn add_operand(
        &mut self,
        request: &Request,
        widths: &Widths,
        slot: &Slot,
        argument: Option<&Argument>,
        halves: i32,
    ) -> Result<(), Error> {
        let index = usize::from(self.instruction.operand_count);
        let mut operand = match argument {
            Some(argument)
                if self.is_from_text()
                    && request.validated
                    && is_repeat(widths.shape, index, argument) =>
            {
                self.instruction.operands.get(index - 1).copied().unwrap_or(Operand::OFF)
            }
            Some(argument) => self.operand(widths, slot, argument)?,
            None => implied(self.isa, widths, *slot),
        };
        if halves != 0 {
            let other_half = || {
                Error::new(ErrorKind::BadModifier, "{} picks the other half of this operand")
                    .with(OP_SEL)
            };
            operand = select_half(widths.shape, halves, index, argument, operand)
                .ok_or_else(other_half)?;
        }
        self.instruction.push_operand(operand);
        encode::check_last_operand(self.isa, self.instruction, widths, *slot)
    }
}

/// With `compr`, llvm-mc reads only the first source of each pair.
fn is_repeat(shape: Shape, index: usize, argument: &Argument) -> bool {
    let is_source = || match argument.given() {
        Given::Value(Value::Register(register)) => register == v(register.first.min(255)),
        given => given == Given::Value(Value::Off),
    };
    shape.has(Rules::PAIRED_SOURCES)
        && matches!(index, 2 | 4)
        && argument.flags().is_empty()
        && is_source()
}

/// The operand that a field of zeros holds.
fn implied(isa: &Isa, widths: &Widths, slot: Slot) -> Operand {
    match slot.codec {
        Codec::Immediate(_) => Value::Immediate(0).into(),
        _ => operand_of(isa.codes.meaning(slot.base.into()), widths.count(slot)),
    }
}

/// Gives `widths` the values of the form's modifiers, and returns the `op_sel` that stands for HIGH flags.
#[inline(never)]
fn set_modifiers(attempt: &Attempt, request: &Request, widths: &mut Widths) -> Result<i32, Error> {
    let (shape, mut halves) = (widths.shape, 0);
    // In VOPD, they belong to the second operation.
    let given = if shape.kind().paired == 0 { request.builder.modifiers } else { &[] };
    if let Some(modifier) = super::missing(request, shape).next() {
        return Err(Error::new(ErrorKind::BadModifier, "this form needs {}").with(modifier));
    }
    for (index, &(modifier, value)) in given.iter().enumerate() {
        let error = |message| Error::new(ErrorKind::BadModifier, message).with(modifier);
        let field =
            modifiers::find(shape, modifier).ok_or_else(|| error("this form takes no {}"))?;
        if given.iter().take(index).any(|&(earlier, _)| earlier == modifier) {
            return Err(error("{} is given twice"));
        }
        if modifiers::shows_halves(field) {
            let has_half =
                |(slot, _): &(Slot, usize)| slot.field.flags & OperandFlags::HIGH.bits() as u8 != 0;
            let entries = shape.operands().zip(modifiers::op_sel_entries(shape));
            let usable = entries.filter(has_half).fold(0, |all, (_, entry)| all | 1 << entry);
            // llvm-mc passes over the other entries.
            if value & !usable != 0 && !attempt.is_from_text() {
                return Err(error("{} picks a half of an operand that has none"));
            }
            halves = if value == 0 { 0 } else { value & usable | IS_GIVEN };
        } else {
            check_value(attempt.isa, field, value)?;
            widths.values.set(modifier, value);
        }
    }
    Ok(halves)
}

pub(in crate::amd) fn check_value(
    isa: &Isa,
    field: &ModifierField,
    value: i32,
) -> Result<(), Error> {
    let error =
        |message| Err(Error::new(ErrorKind::BadModifier, message).with(modifiers::name(field)));
    let (least, most) = modifiers::range(field.format.sign, field.bits);
    if field.is(ModifierTraits::FIXED) && value != field.default.into() {
        error("with these operands, {} must be {}").map_err(|error| error.with(field.default))
    } else if !field.is(ModifierTraits::FIXED) && !(least..=most).contains(&value) {
        let (least, most) =
            i32::try_from(field.format.legal_bits()).map_or((least, most), |legal| (0, legal));
        error("{} must be from {} to {}").map_err(|error| error.with(least).with(most))
    } else if !modifiers::keeps_frozen_bits(field, value) {
        error("with these operands, this instruction cannot have that {}")
    } else if !modifiers::has_meaning(isa, field.format, value as u32) {
        error("this target has no such {}")
    } else {
        Ok(())
    }
}

/// Applies an operand's entry in `op_sel`, unless the argument names the other half.
fn select_half(
    shape: Shape,
    halves: i32,
    index: usize,
    argument: Option<&Argument>,
    operand: Operand,
) -> Option<Operand> {
    let high = modifiers::op_sel_entries(shape)
        .nth(index)
        .is_some_and(|entry| halves.wrapping_shr(entry as u32) & 1 == 1);
    let is_named = argument
        .is_some_and(|argument| argument.flags().intersects(NAMED_HALF | OperandFlags::HIGH));
    (!is_named || high == operand.flags().contains(OperandFlags::HIGH)).then(|| {
        if high { operand.with_flags(operand.flags() | OperandFlags::HIGH) } else { operand }
    })
}
