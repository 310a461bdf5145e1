//! Valid instructions of a given form, drawn from a fuzzer's bytes. Neither the decoder nor the
//! encoder has a say, so that a fault in one of them cannot hide the instructions that show it.

use arbitrary::{Error, Result, Unstructured};
use gpuisa_tables::amd::{
    Classes, Codec, FIRST_AGPR, FIRST_VGPR, Isa, ModifierTraits, Rules, Slot, SlotTraits, Words,
    ones,
};

use super::form::Shapes;
use super::modifiers::{self, Values};
use super::registers::{HIGH_HALF, VGPR_TAG, has_room, operand_of};
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, form, ignored, later_rules, modifier, v, validate};
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::{Form, Instruction, Operand, OperandFlags, Value};

/// Draws again until the later rules hold, as they do for what no entropy gives.
pub(crate) fn instruction(
    isa: &Isa,
    form: Form,
    entropy: &mut Unstructured,
) -> Result<Instruction> {
    loop {
        let is_last = entropy.is_empty();
        let drawn = draw(isa, form, entropy)?;
        match later_rules::check(isa, &drawn) {
            Ok(()) => return Ok(drawn),
            Err(_) if is_last => return Err(Error::IncorrectFormat),
            Err(_) => {}
        }
    }
}

fn draw(isa: &Isa, form: Form, entropy: &mut Unstructured) -> Result<Instruction> {
    let (shape, conditions) = (form::shape(isa, form.id), form.target.conditions());
    let paired = match shape.kind().paired {
        0 => None,
        format => Some(second_half(isa, format, conditions, entropy)?),
    };
    let mut instruction = Instruction::blank(form, shape.kind().length, Extra::amd([0; 2], paired));
    let widths = modifiers(
        isa,
        form,
        Widths { shape, conditions, values: Values::defaults(shape) },
        entropy,
    )?;
    widths.values.add_to(&mut instruction);
    if let Some(shape) = paired.map(|id| form::shape(isa, id)) {
        modifiers(isa, form, Widths { shape, values: Values::defaults(shape), ..widths }, entropy)?
            .values
            .add_to(&mut instruction);
    }
    instruction.operand_count =
        (0..).map_while(|index| form::slot(isa, &instruction, index)).count() as u8;

    // Operands with the least choice get the constant bus and the VGPR banks first.
    let freedom = |slot: Slot| match slot.field.bits.width {
        0 => 0,
        _ if slot.is(SlotTraits::RESULT) => 0,
        _ => 1 + u8::from(slot.legal.intersects(Classes::VGPR | Classes::INLINE)),
    };
    let blank = instruction;
    for round in 0..3 {
        for (index, (slot, _)) in
            form::slots(isa, &blank).enumerate().filter(|(_, (slot, _))| freedom(*slot) == round)
        {
            add_operand(isa, &widths, slot, index, &mut instruction, entropy)?;
        }
    }
    if instruction.literal().is_some() {
        let literals =
            form::slots(isa, &instruction).filter(|(_, operand)| operand.value() == Value::Literal);
        let classes = literals.fold(Classes::all(), |all, (slot, _)| all & slot.legal);
        let is_long = classes.contains(Classes::LITERAL64)
            && (!classes.contains(Classes::LITERAL) || entropy.arbitrary()?);
        let high = if is_long && entropy.ratio(3, 4)? { edgy(entropy)? } else { 0 };
        let literal = [edgy(entropy)?, high];
        instruction.extra = Extra::amd(literal, paired);
        instruction.length += (WORD as u8) << u8::from(is_long);
    }
    if entropy.ratio(1, 4)? {
        let mut bits = ignorable(isa, &widths, &instruction);
        bits.0
            .iter_mut()
            .filter(|word| **word != 0)
            .try_for_each(|word| entropy.arbitrary().map(|drawn: u32| *word &= drawn))?;
        ignored::keep(&mut instruction, &bits);
    }
    Ok(instruction)
}

/// A second operation of VOPD, in the format at `index`.
fn second_half(
    isa: &Isa,
    index: u8,
    conditions: u16,
    entropy: &mut Unstructured,
) -> Result<FormId> {
    let format = scan::format(isa, index).ok_or(Error::IncorrectFormat)?;
    let rows = format.first_row..format.first_row + format.row_count;
    let shapes = rows.flat_map(|row| Shapes::of_row(isa, form::presence(isa, conditions), row));
    let mut halves = shapes.filter(|(_, shape)| shape.kind().format == index).map(|(id, _)| id);
    let index = entropy.choose_index(halves.clone().count())?;
    halves.nth(index).ok_or(Error::EmptyChoose)
}

/// A word, often one of those that have a spelling of their own.
fn edgy(entropy: &mut Unstructured) -> Result<u32> {
    let word: u32 = entropy.arbitrary()?;
    Ok(match entropy.choose_index(8)? {
        0 => word & 0xffff,
        1 => word & 0x7f,
        2 => word | !0x1f,
        3 => word & 0x8000_0000 | (0x3f00_0000 + (word & 0x01e0_0000)),
        4 => word & 0xbc00 | 0x3800,
        5 => word as i16 as u32,
        _ => word,
    })
}

/// The first of `count` numbers from `start`, going round, that `accept` likes.
fn first_from<T>(start: u32, count: u32, accept: impl FnMut(u32) -> Option<T>) -> Result<T> {
    (start..count).chain(0..start).find_map(accept).ok_or(Error::IncorrectFormat)
}

fn modifiers(
    isa: &Isa,
    form: Form,
    mut widths: Widths,
    entropy: &mut Unstructured,
) -> Result<Widths> {
    let shape = widths.shape;
    for field in shape
        .modifiers()
        .filter(|field| !field.is(ModifierTraits::FIXED) && !modifiers::shows_halves(field))
    {
        let count = field.bits.maximum() + 1;
        let start = if entropy.arbitrary()? {
            entropy.int_in_range(0..=count - 1)?
        } else {
            field.default.into()
        };
        let value = first_from(start & field.format.legal_bits(), count, |bits| {
            let value = modifiers::number(field.format, field.bits, bits);
            let is_legal = validate::modifier(shape, field, value, form.target).is_ok()
                && modifiers::keeps_frozen_bits(field, value);
            (is_legal && modifiers::has_meaning(isa, field.format, bits)).then_some(value)
        })?;
        widths.values.set(modifiers::name(field), value);
    }
    if widths.shape.has(Rules::ONE_CHANNEL) && widths.address_modes().next().is_none() {
        widths.values.set(modifier::TFE, 0);
    }
    if modifiers::find(shape, modifier::ADDR64).is_some() && widths.values.is_set(modifier::ADDR64)
    {
        [modifier::IDXEN, modifier::OFFEN]
            .into_iter()
            .for_each(|other| widths.values.set(other, 0));
    }
    if !widths.has_operands() {
        let index = entropy.choose_index(widths.address_modes().count())?;
        return widths.address_modes().nth(index).ok_or(Error::EmptyChoose);
    }
    Ok(widths)
}

fn add_operand(
    isa: &Isa,
    widths: &Widths,
    slot: Slot,
    index: usize,
    instruction: &mut Instruction,
    entropy: &mut Unstructured,
) -> Result<()> {
    let all_bits = slot.field.bits.maximum();
    let value = match slot.codec {
        Codec::Immediate(format) => {
            let start = edgy(entropy)? & all_bits & format.legal_bits();
            first_from(start, all_bits + 1, |bits| {
                modifiers::has_meaning(isa, format, bits).then_some(Value::Immediate(bits))
            })?
            .into()
        }
        Codec::Branch => Value::Branch(i32::from(entropy.arbitrary::<i16>()?) * WORD as i32).into(),
        Codec::Wait => {
            Value::Wait(wait::decode(isa.symbols, entropy.arbitrary::<u16>()?.into())).into()
        }
        Codec::Addresses(bytes) => {
            let mut list = AddressList::default();
            for count in widths.list_counts(bytes) {
                let first = entropy.int_in_range(0..=256 - u16::from(count))?;
                list.push(v(first).span(count)).map_err(|_| Error::IncorrectFormat)?;
            }
            list.as_only_entry().map_or_else(
                || {
                    instruction.extra = Extra::Addresses(list);
                    Value::Addresses.into()
                },
                Operand::from,
            )
        }
        Codec::Enabled(_) if widths.shape.has(Rules::PAIRED_SOURCES) && index.is_multiple_of(2) => {
            instruction.operands.get(index - 1).copied().unwrap_or(Operand::OFF)
        }
        Codec::Enabled(_) if !is_scaled(widths) && entropy.ratio(1, 3)? => Operand::OFF,
        _ if widths.count(slot) == 0 => Operand::OFF,
        _ => coded_operand(isa, widths, slot, index, instruction, entropy)?,
    };
    let mut flags = OperandFlags::from_bits_retain(u16::from(
        slot.field.flags & entropy.arbitrary::<u8>()? & entropy.arbitrary::<u8>()?,
    ));
    if matches!(slot.codec, Codec::HalfCode) && value.tag() != VGPR_TAG {
        flags -= OperandFlags::HIGH;
    }
    instruction.set_operand(index, value.with_flags(flags)).map_err(|_| Error::IncorrectFormat)
}

fn is_scaled(widths: &Widths) -> bool {
    modifiers::find(widths.shape, modifier::SCALE_OFFSET).is_some()
        && widths.values.is_set(modifier::SCALE_OFFSET)
}

fn coded_operand(
    isa: &Isa,
    widths: &Widths,
    slot: Slot,
    index: usize,
    instruction: &Instruction,
    entropy: &mut Unstructured,
) -> Result<Operand> {
    // Each kind of operand gets a fair share, however few codes it has.
    let starts = [FIRST_VGPR..=FIRST_AGPR - 1, 0..=101, 102..=127, 128..=208, 230..=253, 254..=255];
    let kind = entropy.choose(&starts)?.clone();
    let start = entropy.int_in_range(kind)?;
    let in_field = |code: u32| {
        Some(slot.steps(code)).filter(|steps| steps >> slot.scale <= slot.field.bits.maximum())
    };
    let start = match in_field(start) {
        Some(_) => start,
        None => slot.code(entropy.int_in_range(0..=slot.field.bits.maximum())?),
    };
    let (count, is_agpr) =
        (widths.count(slot), takes_agpr(widths, slot, index, instruction, entropy)?);
    first_from(start, FIRST_AGPR, |code| {
        let parity = instruction.operands.first()?.payload() & 1;
        let is_held = match slot.codec {
            Codec::Opposite => in_field(code)? & 1 != parity,
            Codec::HalfCode => in_field(code).is_some() && code < FIRST_VGPR + HIGH_HALF,
            _ => in_field(code)? & ones(slot.scale.into()) == 0,
        };
        let code =
            if is_agpr && code >= FIRST_VGPR { code - FIRST_VGPR + FIRST_AGPR } else { code };
        let meant = isa.codes.meaning(code);
        let operand = operand_of(meant, count);
        let mut trial = *instruction;
        trial.set_operand(index, operand).ok()?;
        let is_legal = is_held
            && slot.legal.intersects(meant.class)
            && has_room(meant, count)
            && validate::operand(isa, widths.shape, slot, operand, instruction.target()).is_ok()
            && (matches!(slot.codec, Codec::Enabled(_))
                || validate::across_operands(isa, &trial).is_ok());
        is_legal.then_some(operand)
    })
}

/// Whether a vector register in `slot` is to be an AGPR. Operands that share the bit for it agree.
fn takes_agpr(
    widths: &Widths,
    slot: Slot,
    index: usize,
    instruction: &Instruction,
    entropy: &mut Unstructured,
) -> Result<bool> {
    if !slot.legal.contains(Classes::AGPR | Classes::VGPR) {
        return Ok(slot.legal.contains(Classes::AGPR));
    }
    let mut others = widths.shape.operands().zip(instruction.operands).enumerate();
    let settled = others.find(|(at, (other, operand))| {
        *at != index && other.field.agpr_bit == slot.field.agpr_bit && operand.register().is_some()
    });
    settled.map_or_else(|| entropy.arbitrary(), |(_, (_, operand))| Ok(operand.tag() != VGPR_TAG))
}

/// The bits that this instruction ignores, without those that could select another form.
fn ignorable(isa: &Isa, widths: &Widths, instruction: &Instruction) -> Words {
    let mut enables = Words::default();
    for (slot, operand) in form::slots(isa, instruction) {
        if let Codec::Enabled(bit) = slot.codec {
            enables.raise(bit, operand != Operand::OFF);
        }
    }
    let mut bits = Words::default();
    ignored::add_possible(isa, widths, &enables, &mut bits);
    let siblings = form::shapes_of(isa, instruction.opcode()).map(|(_, shape)| shape);
    for sibling in siblings.filter(|sibling| sibling.kind().format == widths.shape.kind().format) {
        sibling.framed_words().for_each(|index| bits[index] &= !sibling.frame(index).selecting());
    }
    bits
}
