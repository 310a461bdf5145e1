//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::amd::{
    Bits, Classes, Codec, Isa, Number, Rules, Shape, Slot, SlotTraits, Width,
};

use super::{encode, form, modifiers};
use crate::inspect::{Access, MemoryAccess, OperandInfo, OperandPart, RegisterUses, Role};
use crate::{Instruction, Opcode, Operand, OperandFlags, RegisterFile, Target, Value};

const REGISTER_BITS: u16 = 32;

pub(crate) fn supports(isa: &Isa, target: Target, opcode: Opcode) -> bool {
    form::shapes_of(isa, opcode).any(|(_, shape)| form::is_available(shape, target.conditions()))
}

/// The shape of each operation, with the index of its first operand.
fn operations(
    isa: &Isa,
    instruction: &Instruction,
) -> impl Iterator<Item = (&'static Shape, usize)> {
    let first = form::shape(isa, instruction.form.id);
    let second = instruction.paired_id().map(|id| (form::shape(isa, id), first.operands.len()));
    [(first, 0)].into_iter().chain(second)
}

pub(crate) fn operand(isa: &Isa, instruction: &Instruction, index: usize) -> Option<OperandInfo> {
    let (shape, slot) = operations(isa, instruction).find_map(|(shape, first)| {
        Some((shape, *shape.operands.get(index.checked_sub(first)?)?))
    })?;
    let access = match slot.traits.contains(SlotTraits::RESULT) {
        true if shape.rules.contains(Rules::ACCUMULATES) => Access::ReadWrite,
        true => Access::Write,
        false => Access::Read,
    };
    Some(OperandInfo { access, width: width(instruction, shape, slot), is_redirectable: false })
}

fn width(instruction: &Instruction, shape: &'static Shape, slot: &Slot) -> u16 {
    let widths = encode::widths(instruction, shape);
    let registers = match (slot.codec, slot.width) {
        (Codec::Immediate(_) | Codec::Branch | Codec::Wait | Codec::Off, _) => {
            return slot.bits.total_width() as u16;
        }
        (Codec::Addresses(_), _) => widths.list_counts().fold(0, u8::wrapping_add),
        (_, Width::Unstated) => *widths.unstated_range().end(),
        _ => widths.count(slot),
    };
    match slot.number {
        Number::I16 | Number::F16 | Number::Bf16 | Number::K16 if registers == 1 => 16,
        _ => u16::from(registers) * REGISTER_BITS,
    }
}

pub(crate) fn registers(isa: &Isa, instruction: &Instruction, uses: &mut RegisterUses) {
    for (index, (slot, given)) in form::slots(isa, instruction).enumerate() {
        let Some(OperandInfo { access, width, .. }) = operand(isa, instruction, index) else {
            break;
        };
        match given.value() {
            Value::Register(register) if register.file == RegisterFile::NULL => {}
            Value::Register(register) if slot.width == Width::Unstated => {
                let room = 256u16.saturating_sub(register.first);
                uses.add(
                    register.span((width / REGISTER_BITS).min(room) as u8),
                    access,
                    Some(index),
                );
            }
            Value::Register(register) => uses.add(register, access, Some(index)),
            Value::Addresses => {
                let list = instruction.addresses().unwrap_or_default();
                list.registers().for_each(|entry| uses.add(entry, access, Some(index)));
            }
            _ => {}
        }
    }
    for (shape, _) in operations(isa, instruction) {
        let read = shape.implicit_read.and_then(|tag| Operand::pack(tag, 1, 0).register());
        if let Some(register) = read {
            let lane_mask = encode::widths(instruction, shape).lane_mask();
            let count = if register.file == RegisterFile::VCC { lane_mask } else { 1 };
            uses.add(register.span(count), Access::Read, None);
        }
    }
}

pub(crate) fn memory(_: &Isa, _: &Instruction) -> Option<MemoryAccess> {
    None
}

/// The role of a bit, and its place in the value that it is part of.
pub(crate) fn bit(isa: &Isa, instruction: &Instruction, bit: usize) -> (Role, usize) {
    let first = form::shape(isa, instruction.form.id);
    if let Some(place) = bit.checked_sub(8 * usize::from(first.length)) {
        return (Role::Literal, place);
    }
    let owned = operations(isa, instruction).find_map(|(shape, first_operand)| {
        let opcode = if first_operand == 0 { Role::Opcode } else { Role::PairedOpcode };
        let mut operands = shape.operands.iter().zip(first_operand..);
        let mut fields = shape.modifiers.fields.iter();
        (place_in(shape.format.op, bit).map(|place| (opcode, place)))
            .or_else(|| {
                operands.find_map(|(slot, index)| {
                    operand_part(slot, bit).map(|(part, place)| (Role::Operand(index, part), place))
                })
            })
            .or_else(|| {
                fields.find_map(|field| {
                    Some((Role::Modifier(modifiers::name(field)), place_in(field.bits, bit)?))
                })
            })
    });
    let is_ignored = first.frame.ignored.checked_shr(bit as u32).is_some_and(|rest| rest & 1 == 1);
    owned.unwrap_or((if is_ignored { Role::Ignored } else { Role::Fixed }, 0))
}

fn operand_part(slot: &Slot, bit: usize) -> Option<(OperandPart, usize)> {
    const HIGH_HALF_PLACE: usize = 7;
    if let Some(flag) = slot.flag_bits.iter().position(|&at| usize::from(at) == bit) {
        return Some((OperandPart::Flag(OperandFlags::from_bits_retain(1 << flag)), 0));
    }
    let is_only_vgpr = slot.accepts == Classes::VGPR;
    match (slot.codec, place_in(slot.bits, bit)) {
        (Codec::HalfCode, Some(HIGH_HALF_PLACE)) if is_only_vgpr => {
            Some((OperandPart::Flag(OperandFlags::HIGH), 0))
        }
        (_, Some(place)) => Some((OperandPart::Value, place)),
        (Codec::Enabled(at), _) if usize::from(at) == bit => Some((OperandPart::Enable, 0)),
        (Codec::Addresses(others), _) => {
            Some((OperandPart::Value, slot.bits.total_width() as usize + place_in(others, bit)?))
        }
        _ => None,
    }
}

/// Which bit of the value of `field` stands at `bit`.
fn place_in(field: Bits, bit: usize) -> Option<usize> {
    let value = field.get(1u128.checked_shl(bit as u32)?);
    (value != 0).then(|| value.trailing_zeros() as usize)
}
