//! Fitting a caller's operands and modifiers to one form.

use gpuisa_tables::amd::{
    Classes, Codec, Isa, ModifierField, ModifierTraits, Rules, Shape, Sign, Slot, SlotTraits, Words,
};

use gpuisa_tables::feature;

use super::{Refusal, Request};
use crate::amd::constant::{self, Placed};
use crate::amd::misfit;
use crate::amd::modifier::OP_SEL;
use crate::amd::modifiers::{self, Values};
use crate::amd::registers::{VGPR_TAG, operand_of};
use crate::amd::scan::WORD;
use crate::amd::symbolic::wait;
use crate::amd::width::Widths;
use crate::amd::{WaitCounts, encode, form, v};
use crate::argument::{Given, Placement};
use crate::error::Detail;
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{
    Argument, Error, ErrorKind, Instruction, Opcode, Operand, OperandFlags, Target, Value,
};

/// An argument's flag for text that says `.l` or `.h`. It never reaches an instruction.
pub(in crate::amd) const NAMED_HALF: OperandFlags = OperandFlags::from_bits_retain(1 << 15);

/// An instruction of one form, as far as it is built.
pub(in crate::amd) struct Attempt {
    pub instruction: Instruction,
    pub(super) paired: Option<FormId>,
    literal: Option<u64>,
    pub lost_low_word: bool,
    /// How many arguments it has taken. Errors count in these, as a caller may leave operands out.
    taken: u8,
}

/// Where an operand goes.
#[derive(Clone, Copy)]
struct Place<'a> {
    widths: &'a Widths,
    slot: Slot,
    index: usize,
    /// The `op_sel` that stands for HIGH flags, if one is given.
    halves: Option<i32>,
}

const fn bad(message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message)
}

impl Attempt {
    #[inline]
    pub fn new(target: Target, opcode: Opcode) -> Self {
        let mut instruction = Instruction::unread(target);
        instruction.form.opcode = opcode;
        Self { instruction, paired: None, literal: None, lost_low_word: false, taken: 0 }
    }

    /// Starts on a form, and drops what an earlier one left.
    #[inline]
    pub(super) fn start(&mut self, request: &Request, id: FormId, shape: Shape) {
        if self.instruction.length != 0 {
            *self = Self::new(request.builder.target, request.builder.opcode);
        }
        (self.instruction.form.id, self.instruction.length) = (id, shape.kind().length);
    }

    #[inline]
    pub(super) fn finish(&mut self) {
        if let Extra::Amd { .. } = self.instruction.extra {
            self.instruction.extra =
                Extra::amd(constant::words(self.literal.unwrap_or(0)), self.paired);
        }
    }

    pub(super) fn add_operation(
        &mut self,
        isa: &Isa,
        request: &Request,
        shape: Shape,
        arguments: &[Argument],
    ) -> Result<(), Refusal> {
        let omits_optional = arguments.len() != shape.operand_count();
        let is_omitted = |slot: Slot| omits_optional && slot.is(SlotTraits::OPTIONAL);
        if omits_optional
            && shape.operands().filter(|&slot| !is_omitted(slot)).count() != arguments.len()
        {
            let error =
                Error::new(ErrorKind::OperandCount, "the number of operands must be {}, not {}");
            return Err(Refusal {
                progress: 0,
                error: error.with(shape.operand_count() as u32).with(arguments.len() as u32),
            });
        }
        let (values, halves) =
            modifier_values(isa, request, shape).map_err(|error| Refusal { progress: 1, error })?;
        values.add_to(&mut self.instruction);
        let widths = Widths { shape, conditions: request.builder.target.conditions(), values };

        let mut arguments = arguments.iter();
        for slot in shape.operands() {
            let index = usize::from(self.instruction.operand_count);
            let argument = if is_omitted(slot) { None } else { arguments.next() };
            let place = Place { widths: &widths, slot, index, halves };
            let operand = self.fitted(isa, request, &place, argument).map_err(|error| Refusal {
                progress: 2 + self.taken,
                error: error.at_operand(self.taken.into()),
            })?;
            self.instruction.push_operand(operand);
            self.taken += u8::from(argument.is_some());
        }
        Ok(())
    }

    /// The operand that `argument` makes in this place, or that the form implies without one.
    #[inline]
    fn fitted(
        &mut self,
        isa: &Isa,
        request: &Request,
        place: &Place,
        argument: Option<&Argument>,
    ) -> Result<Operand, Error> {
        let Place { widths, slot, index, halves } = *place;
        let mut operand = match argument {
            Some(argument)
                if request.from_text
                    && request.validated
                    && is_repeat(widths.shape, index, argument) =>
            {
                self.instruction.operands.get(index - 1).copied().unwrap_or(Operand::OFF)
            }
            Some(argument) => self.operand(isa, request, widths, slot, argument)?,
            None => implied(isa, widths, slot),
        };
        if let Some(halves) = halves {
            operand = select_half(widths.shape, halves, index, argument, operand)?;
        }
        let unused = &mut Words::default();
        match encode::add_operand(isa, widths, &self.instruction, slot, index, operand, unused) {
            Ok(()) => Ok(operand),
            Err(misfit) => Err(misfit::explain(misfit, widths, &self.instruction, slot, operand)),
        }
    }

    #[inline(never)]
    pub(super) fn operand(
        &mut self,
        isa: &Isa,
        request: &Request,
        widths: &Widths,
        slot: Slot,
        argument: &Argument,
    ) -> Result<Operand, Error> {
        let mut flags = argument.flags.difference(NAMED_HALF);
        let value = match (argument.given, slot.codec) {
            (Given::Value(Value::Register(register)), _) => {
                let is_half =
                    slot.is(SlotTraits::HALF) && Operand::from(register).tag() == VGPR_TAG;
                if argument.flags.contains(NAMED_HALF) && !is_half {
                    return Err(bad("on this target, this operand cannot be half of a VGPR"));
                }
                Value::Register(match register.count {
                    0 => register.span(widths.lane_mask()),
                    count if widths.stands_for_address(slot, count) => {
                        let end = u32::from(register.first) + u32::from(count);
                        let is_odd = register.first & 1 == 1
                            && count > 1
                            && request.builder.target.has(feature::EVEN_VGPRS);
                        if end <= 256 && !is_odd {
                            register.span(widths.count(slot))
                        } else {
                            register
                        }
                    }
                    _ => register,
                })
            }
            (Given::Value(Value::Literal), _) => return Err(bad("give the literal's value")),
            (Given::Value(Value::Wait(counts)), _) => {
                Value::Wait(wait::clamp_maximum(isa.symbols, counts))
            }
            (Given::Value(value), _) => value,
            (Given::Addresses(list), _) if let Some(only) = list.as_only_entry() => {
                Value::Register(only)
            }
            (Given::Addresses(list), _) => {
                self.instruction.extra = Extra::Addresses(list);
                Value::Addresses
            }
            (_, Codec::Immediate(_) | Codec::Branch | Codec::Wait)
                if matches!(argument.placement, Placement::OneWord | Placement::TwoWords) =>
            {
                return Err(misfit::expected(slot));
            }
            (_, Codec::Immediate(format)) => {
                Value::Immediate(field_bits(slot, format.sign, argument)?)
            }
            (Given::TextAddress(target), Codec::Branch) => {
                let end = request.address.wrapping_add(self.instruction.length.into());
                Value::Branch(i32::try_from(target.wrapping_sub(end as i64)).unwrap_or(i32::MAX))
            }
            (Given::TextInteger(_), Codec::Branch) => Value::Branch(
                i32::from(field_bits(slot, Sign::Either, argument)? as i16) * WORD as i32,
            ),
            (_, Codec::Wait) => {
                let bits = field_bits(slot, Sign::Either, argument)?;
                let counters = wait::encode(isa.symbols, WaitCounts::NONE).unwrap_or(0);
                self.instruction.add_ignored_bits((bits & !counters).into());
                Value::Wait(wait::decode(isa.symbols, bits))
            }
            _ if slot
                .accepts
                .intersects(Classes::INLINE | Classes::LITERAL | Classes::LITERAL64) =>
            {
                let signs = OperandFlags::NEG | OperandFlags::ABS;
                let folds = slot.is(SlotTraits::FLOAT) && slot.flags & signs.bits() as u8 == 0;
                let folded = if folds
                    && form::shape(isa, self.instruction.form.id).has(Rules::FOLDS_SIGNS)
                {
                    flags & signs
                } else {
                    OperandFlags::empty()
                };
                flags -= folded;
                if widths.shape.has(Rules::DROPS_SEXT) && !slot.is(SlotTraits::FLOAT) {
                    flags -= OperandFlags::SEXT;
                }
                let number =
                    if request.from_text { widths.number_in_text(slot) } else { slot.ty.number };
                let codes = constant::codes(widths.shape, slot, argument.placement);
                let placed = constant::place(isa, number, codes, argument, folded)?;
                self.constant(widths.shape, placed)?
            }
            _ => return Err(misfit::expected(slot)),
        };
        Ok(Operand::new(value).with_flags(flags))
    }

    fn constant(&mut self, shape: Shape, placed: Placed) -> Result<Value, Error> {
        let (bits, words) = match placed {
            Placed::Inline(operand) => return Ok(operand.value()),
            Placed::Literal(bits) | Placed::Rounded(bits) => (bits.into(), 1),
            Placed::Long(bits) => (bits, 2),
        };
        self.lost_low_word |= matches!(placed, Placed::Rounded(_));
        let length = shape.kind().length + words * WORD as u8;
        if let Some(other) =
            self.literal.filter(|&other| (other, self.instruction.length) != (bits, length))
        {
            return Err(bad("an instruction has only one literal, and this one's is {}")
                .with(Detail::Hex(other)));
        }
        (self.literal, self.instruction.length) = (Some(bits), length);
        Ok(Value::Literal)
    }
}

/// The operand that `argument` makes in an instruction that is already whole, and the literal then.
pub(in crate::amd) fn refit(
    isa: &Isa,
    instruction: &mut Instruction,
    widths: &Widths,
    slot: Slot,
    literal: Option<u64>,
    argument: &Argument,
) -> Result<(Operand, Option<u64>), Error> {
    let builder = crate::Builder::new(instruction.target(), instruction.opcode());
    let request = Request {
        builder,
        operands: &[],
        suffix: None,
        alternative: false,
        address: 0,
        from_text: false,
        validated: true,
    };
    let mut attempt = Attempt {
        instruction: *instruction,
        literal,
        ..Attempt::new(builder.target, builder.opcode)
    };
    let operand = attempt.operand(isa, &request, widths, slot, argument)?;
    *instruction = attempt.instruction;
    Ok((operand, attempt.literal))
}

/// With `compr`, llvm-mc reads only the first source of each pair.
#[inline]
fn is_repeat(shape: Shape, index: usize, argument: &Argument) -> bool {
    let is_source = || match argument.given {
        Given::Value(Value::Register(register)) => register == v(register.first.min(255)),
        given => given == Given::Value(Value::Off),
    };
    shape.has(Rules::PAIRED_SOURCES)
        && matches!(index, 2 | 4)
        && argument.flags.is_empty()
        && is_source()
}

/// The operand that a field of zeros holds.
fn implied(isa: &Isa, widths: &Widths, slot: Slot) -> Operand {
    match slot.codec {
        Codec::Immediate(_) => Value::Immediate(0).into(),
        _ => operand_of(isa.codes.meaning(slot.base.into()), widths.count(slot)),
    }
}

fn field_bits(slot: Slot, sign: Sign, argument: &Argument) -> Result<u32, Error> {
    let (value, sign) = match argument.given {
        Given::Integer(value) | Given::TextInteger(value) => (value, sign),
        Given::Bits(bits) => (bits as i64, Sign::Unsigned),
        _ => return Err(misfit::expected(slot)),
    };
    let range = modifiers::range(sign, slot.bits);
    match range.contains(&value) {
        true => Ok(value as u32 & slot.bits.maximum()),
        false => {
            Err(bad("expected a number from {} to {}").with(*range.start()).with(*range.end()))
        }
    }
}

/// The values of the form's modifiers, and the `op_sel` that stands for HIGH flags.
#[inline]
fn modifier_values(
    isa: &Isa,
    request: &Request,
    shape: Shape,
) -> Result<(Values, Option<i32>), Error> {
    let (mut values, mut halves) = (Values::defaults(shape), None);
    // In VOPD, they belong to the second operation.
    let given = if shape.kind().paired == 0 { request.builder.modifiers } else { &[] };
    if shape.modifier_set().required != 0
        && let Some(modifier) = super::missing(request, shape).next()
    {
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
                |(slot, _): &(Slot, usize)| slot.flags & OperandFlags::HIGH.bits() as u8 != 0;
            let entries = shape.operands().zip(modifiers::op_sel_entries(shape));
            let usable = entries.filter(has_half).fold(0, |all, (_, entry)| all | 1 << entry);
            // llvm-mc passes over the other entries.
            if value & !usable != 0 && !request.from_text {
                return Err(error("{} picks a half of an operand that has none"));
            }
            halves = Some(value & usable).filter(|_| value != 0);
        } else {
            check_value(isa, field, value)?;
            values.set(modifier, value);
        }
    }
    Ok((values, halves))
}

#[inline]
pub(in crate::amd) fn check_value(
    isa: &Isa,
    field: &ModifierField,
    value: i32,
) -> Result<(), Error> {
    let error =
        |message| Err(Error::new(ErrorKind::BadModifier, message).with(modifiers::name(field)));
    let range = modifiers::range(field.format.sign, field.bits);
    if field.is(ModifierTraits::FIXED) && value != field.default.into() {
        error("with these operands, {} must be {}").map_err(|error| error.with(field.default))
    } else if !field.is(ModifierTraits::FIXED) && !range.contains(&value.into()) {
        error("{} must be from {} to {}")
            .map_err(|error| error.with(*range.start()).with(*range.end()))
    } else if !modifiers::keeps_frozen_bits(field, value) {
        error("with these operands, this instruction cannot have that {}")
    } else if !modifiers::has_meaning(isa, field.format, value as u32) {
        error("this target has no such {}")
    } else {
        Ok(())
    }
}

/// Applies an operand's entry in `op_sel`.
fn select_half(
    shape: Shape,
    halves: i32,
    index: usize,
    argument: Option<&Argument>,
    operand: Operand,
) -> Result<Operand, Error> {
    let high = modifiers::op_sel_entries(shape)
        .nth(index)
        .is_some_and(|entry| halves.wrapping_shr(entry as u32) & 1 == 1);
    let is_named =
        argument.is_some_and(|argument| argument.flags.intersects(NAMED_HALF | OperandFlags::HIGH));
    if is_named && high != operand.flags().contains(OperandFlags::HIGH) {
        return Err(Error::new(ErrorKind::BadModifier, "{} picks the other half of this operand")
            .with(OP_SEL));
    }
    Ok(if high { operand.with_flags(operand.flags() | OperandFlags::HIGH) } else { operand })
}
