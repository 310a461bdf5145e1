//! Valid instructions of a given form, drawn from a fuzzer's bytes. Neither the decoder nor the
//! encoder has a say, so that a fault in one of them cannot hide the instructions that show it.

use arbitrary::{Error, Result, Unstructured};
use gpuisa_tables::amd::{Classes, Codec, Isa, Rules, Slot, SlotTraits, Usage, Width, ones};

use super::decode::spare_bits;
use super::modifiers::{self, Values};
use super::registers::{FIRST_VGPR, HIGH_HALF, VGPR_TAG, meaning, operand_of};
use super::scan::WORD;
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, form, modifier, v, validate};
use crate::instruction::Extra;
use crate::{Form, Instruction, Operand, OperandFlags, Value};

const CODES: u32 = 512;

pub(crate) fn instruction(
    isa: &Isa,
    form: Form,
    entropy: &mut Unstructured,
) -> Result<Instruction> {
    let (shape, conditions) = (form::shape(isa, form.id), form.target.conditions());
    let paired = shape.paired.map(|format| {
        let shapes =
            (0..format.row_count).flat_map(|op| form::shapes_of_row(isa, format.first_row + op));
        let mut halves =
            shapes.filter(|(_, shape)| shape.usage == Usage::SecondHalf).map(|(id, _)| id);
        let index = entropy.choose_index(halves.clone().count())?;
        halves.nth(index).ok_or(Error::EmptyChoose)
    });
    let paired = paired.transpose()?;
    let mut instruction = Instruction::blank(form, shape.length, Extra::Amd { literal: 0, paired });
    let widths = modifiers(
        isa,
        form,
        Widths { shape, conditions, values: Values::defaults(shape) },
        entropy,
    )?;
    instruction.modifiers = [widths.values.bits, 0];
    instruction.operand_count = form::slots(isa, &instruction).count() as u8;

    // Operands with the least choice get the constant bus and the VGPR banks first.
    let freedom = |slot: &Slot| match slot.bits.width {
        0 => 0,
        _ if slot.traits.contains(SlotTraits::RESULT) => 0,
        _ => 1 + u8::from(slot.legal.intersects(Classes::VGPR | Classes::INLINE)),
    };
    let blank = instruction;
    for round in 0..3 {
        for (index, (slot, _)) in
            form::slots(isa, &blank).enumerate().filter(|(_, (slot, _))| freedom(slot) == round)
        {
            add_operand(isa, &widths, slot, index, &mut instruction, entropy)?;
        }
    }
    if instruction.literal().is_some() {
        instruction.extra = Extra::Amd { literal: edgy(entropy)?, paired };
        instruction.length += WORD as u8;
    }
    if entropy.ratio(1, 4)? {
        instruction
            .add_ignored_bits(entropy.arbitrary::<u128>()? & ignorable(isa, &widths, &instruction));
    }
    Ok(instruction)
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
        .modifiers
        .fields
        .iter()
        .filter(|field| !field.fixed && !modifiers::shows_halves(field))
    {
        let count = ones(field.bits.total_width()) + 1;
        let start = if entropy.arbitrary()? {
            entropy.int_in_range(0..=count - 1)?
        } else {
            field.default.into()
        };
        let value = first_from(start & field.format.legal, count, |bits| {
            let value = modifiers::number(&field.format, field.bits, bits);
            let is_legal = validate::modifier(shape, field, value, form.target).is_ok();
            (is_legal && modifiers::has_meaning(isa, &field.format, bits)).then_some(value)
        })?;
        widths.values.set(modifiers::name(field), value);
    }
    // These values suit every image opcode.
    const THREE_DIMENSIONS: i32 = 2;
    for slot in shape.operands {
        let is_lone_entry =
            matches!(slot.codec, Codec::Addresses(_)) && widths.list_counts().count() < 2;
        match slot.width {
            _ if widths.exists(slot) && !is_lone_entry => {}
            Width::GatherData => widths.values.set(modifier::TFE, 0),
            _ => widths.values.set(modifier::DIM, THREE_DIMENSIONS),
        }
    }
    Ok(widths)
}

fn add_operand(
    isa: &Isa,
    widths: &Widths,
    slot: &Slot,
    index: usize,
    instruction: &mut Instruction,
    entropy: &mut Unstructured,
) -> Result<()> {
    let all_bits = ones(slot.bits.total_width());
    let value = match slot.codec {
        Codec::Immediate(format) => {
            let start = edgy(entropy)? & all_bits & format.legal;
            first_from(start, all_bits + 1, |bits| {
                modifiers::has_meaning(isa, format, bits).then_some(Value::Immediate(bits))
            })?
            .into()
        }
        Codec::Branch => Value::Branch(i32::from(entropy.arbitrary::<i16>()?) * WORD as i32).into(),
        Codec::Wait => {
            Value::Wait(wait::decode(isa.symbols, entropy.arbitrary::<u16>()?.into())).into()
        }
        Codec::Addresses(_) => {
            let mut list = AddressList::default();
            for count in widths.list_counts() {
                let first = entropy.int_in_range(0..=256 - u16::from(count))?;
                list.push(v(first).span(count)).map_err(|_| Error::IncorrectFormat)?;
            }
            instruction.extra = Extra::Addresses(list);
            Value::Addresses.into()
        }
        Codec::Enabled(_)
            if widths.shape.rules.contains(Rules::PAIRED_SOURCES) && index.is_multiple_of(2) =>
        {
            instruction.operands.get(index - 1).copied().unwrap_or(Operand::OFF)
        }
        Codec::Enabled(_) if entropy.ratio(1, 3)? => Operand::OFF,
        _ if widths.count(slot) == 0 => Operand::OFF,
        _ => coded_operand(isa, widths, slot, index, instruction, entropy)?,
    };
    let mut flags = OperandFlags::from_bits_retain(u16::from(
        slot.flags & entropy.arbitrary::<u8>()? & entropy.arbitrary::<u8>()?,
    ));
    if matches!(slot.codec, Codec::HalfCode) && value.tag() != VGPR_TAG {
        flags -= OperandFlags::HIGH;
    }
    instruction.set_operand(index, value.with_flags(flags)).map_err(|_| Error::IncorrectFormat)
}

fn coded_operand(
    isa: &Isa,
    widths: &Widths,
    slot: &Slot,
    index: usize,
    instruction: &Instruction,
    entropy: &mut Unstructured,
) -> Result<Operand> {
    // Each kind of operand gets a fair share, however few codes it has.
    let starts = [FIRST_VGPR..=CODES - 1, 0..=101, 102..=127, 128..=208, 233..=254, 255..=255];
    let kind = entropy.choose(&starts)?.clone();
    let start = entropy.int_in_range(kind)?;
    let in_field = |code: u32| {
        code.checked_sub(slot.base.into())
            .filter(|steps| steps >> slot.scale <= ones(slot.bits.width.into()))
    };
    let start = if in_field(start).is_some() {
        start
    } else {
        u32::from(slot.base)
            + entropy.int_in_range(0..=ones((slot.bits.width + slot.scale).into()))?
    };
    let count = widths.count(slot);
    first_from(start, CODES, |code| {
        let parity = instruction.operands.first()?.payload() & 1;
        let is_held = match slot.codec {
            Codec::Opposite => in_field(code)? & 1 != parity,
            Codec::HalfCode => in_field(code).is_some() && code < FIRST_VGPR + HIGH_HALF,
            _ => in_field(code)? & ones(slot.scale.into()) == 0,
        };
        let meant = meaning(isa, code);
        let operand = operand_of(meant, count);
        let mut trial = *instruction;
        trial.set_operand(index, operand).ok()?;
        let is_legal = is_held
            && slot.legal.intersects(meant.class)
            && count <= meant.room
            && validate::operand(isa, slot, operand, instruction.target()).is_ok()
            && (matches!(slot.codec, Codec::Enabled(_))
                || validate::across_operands(isa, &trial).is_ok());
        is_legal.then_some(operand)
    })
}

/// The bits that this instruction ignores, without those that could select another form.
fn ignorable(isa: &Isa, widths: &Widths, instruction: &Instruction) -> u128 {
    let enables = form::slots(isa, instruction).fold(0, |word, (slot, operand)| match slot.codec {
        Codec::Enabled(bit) if operand != Operand::OFF => word | 1 << bit,
        _ => word,
    });
    let spare = widths
        .shape
        .operands
        .iter()
        .fold(0, |all, slot| all | spare_bits(isa, widths, slot, enables));
    let selecting = form::shapes_of_row(isa, instruction.form.id.row)
        .fold(0, |all, (_, shape)| all | shape.select_mask);
    (spare | widths.shape.frame.ignored) & !u128::from(selecting)
}
