//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::amd::{Bits, Classes, Codec, Effects, Isa, Slot, Space, Words};
use gpuisa_tables::feature;

use super::modifier::GDS;
use super::operation::{BRANCH_STACK, Operation, Tags, each_implied};
use super::registers::VGPR_TAG;
use super::{form, modifiers, scan, width};
use crate::types::inspect::{
    AddressSpace, MemoryAccess, MemoryOperation, OperandInfo, OperandPart, RegisterUses, Role,
};
use crate::{Flow, Instruction, OperandFlags, RegisterFile};

pub(crate) fn operand(isa: &Isa, instruction: &Instruction, index: usize) -> Option<OperandInfo> {
    let operation = Operation::first(isa, instruction)
        .and_second()
        .filter(|it| it.first_operand <= index)
        .last()?;
    let own = index - operation.first_operand;
    Some(OperandInfo {
        access: operation.access(own),
        width: width::bits(instruction, operation.shape, operation.shape.operand(own)?),
        is_redirectable: is_redirectable(&operation, own),
    })
}

fn is_redirectable(operation: &Operation, own: usize) -> bool {
    let is_vgpr = operation.operands().get(own).is_some_and(|it| it.tag() == VGPR_TAG);
    let (target, effects) = (operation.instruction.target(), operation.shape.effects());
    operation.is_relative(own)
        || is_vgpr && target.has(feature::INDEX_MODE) && effects.contains(Effects::VALU)
        || is_vgpr && target.has(feature::VGPR_MSB)
}

pub(crate) fn registers(isa: &Isa, instruction: &Instruction, uses: &mut RegisterUses) {
    let is_masked = form::shape(isa, instruction.form.id).effects().contains(Effects::READS_EXEC);
    let mut effects = Effects::empty();
    for operation in Operation::first(isa, instruction).and_second() {
        effects |= operation.effects();
        operation.each_register(|own, register| {
            let may_skip = is_masked && matches!(register.file, RegisterFile::V | RegisterFile::A)
                || is_redirectable(&operation, own);
            let index = Some(operation.first_operand + own);
            uses.add_unless(may_skip, register, operation.access(own), index);
        });
    }
    each_implied(instruction.target(), Tags::of(instruction), effects, |register, access| {
        uses.add_unless(register == BRANCH_STACK, register, access, None)
    });
}

pub(crate) fn reads_pc(isa: &Isa, instruction: &Instruction) -> bool {
    form::shape(isa, instruction.form.id).effects().contains(Effects::READS_PC)
}

pub(crate) fn memory(isa: &Isa, instruction: &Instruction) -> Option<MemoryAccess> {
    let shape = form::shape(isa, instruction.form.id);
    let operation = match shape.effects() {
        effects if effects.contains(Effects::ATOMIC) => MemoryOperation::Atomic,
        effects if effects.contains(Effects::STORES) => MemoryOperation::Store,
        effects if effects.contains(Effects::LOADS) => MemoryOperation::Load,
        _ if Tags::of(instruction).has(RegisterFile::SRC_LDS_DIRECT) => MemoryOperation::Load,
        _ => return None,
    };
    let space = match shape.behaviour().space {
        Space::None => AddressSpace::Shared,
        Space::Constant => AddressSpace::Constant,
        Space::Lds if form::modifier_value(isa, instruction, GDS) == Some(1) => AddressSpace::Gds,
        Space::Lds => AddressSpace::Shared,
        Space::Buffer => AddressSpace::Buffer,
        Space::Image => AddressSpace::Image,
        Space::Flat => AddressSpace::Flat,
        Space::Global => AddressSpace::Global,
        Space::Scratch => AddressSpace::Private,
    };
    let other_end = shape.effects().contains(Effects::COPIES_LDS).then_some(AddressSpace::Shared);
    Some(MemoryAccess { operation, space, other_end })
}

/// The role of a bit, and its place in the value that it is part of.
pub(crate) fn bit(isa: &Isa, instruction: &Instruction, bit: usize) -> (Role, usize) {
    let first = form::shape(isa, instruction.form.id);
    if let Some(place) = bit.checked_sub(8 * usize::from(first.kind().length)) {
        return (Role::Literal, place);
    }
    let owned = Operation::first(isa, instruction).and_second().find_map(
        |Operation { shape, first_operand, .. }| {
            let opcode = if first_operand == 0 { Role::Opcode } else { Role::PairedOpcode };
            let mut operands = shape.operands().zip(first_operand..);
            let mut fields = shape.modifiers();
            let op = scan::format(isa, shape.kind().format)?.op(1u32.unbounded_shl(bit as u32));
            ((op != 0).then(|| (opcode, op.trailing_zeros() as usize)))
                .or_else(|| {
                    operands.find_map(|(slot, index)| {
                        operand_part(slot, bit)
                            .map(|(part, place)| (Role::Operand(index, part), place))
                    })
                })
                .or_else(|| {
                    fields.find_map(|field| {
                        Some((Role::Modifier(modifiers::name(field)), place_in(field.bits, bit)?))
                    })
                })
        },
    );
    let is_ignored = Operation::first(isa, instruction)
        .and_second()
        .filter(|it| it.shape.framed_words().contains(&(bit / 32)))
        .any(|it| it.shape.frame(bit / 32).ignored() >> (bit % 32) & 1 == 1);
    owned.unwrap_or((if is_ignored { Role::Ignored } else { Role::Fixed }, 0))
}

fn operand_part(slot: Slot, bit: usize) -> Option<(OperandPart, usize)> {
    const HIGH_HALF_PLACE: usize = 7;
    if let Some(flag) = slot.field.flag_bits.iter().position(|&at| usize::from(at) == bit) {
        return Some((OperandPart::Flag(OperandFlags::from_bits_retain(1 << flag)), 0));
    }
    let is_only_vgpr = slot.accepts == Classes::VGPR;
    match (slot.codec, place_in(slot.field.bits, bit)) {
        (Codec::HalfCode, Some(HIGH_HALF_PLACE)) if is_only_vgpr => {
            Some((OperandPart::Flag(OperandFlags::HIGH), 0))
        }
        (_, Some(place)) => Some((OperandPart::Value, place)),
        (Codec::Enabled(at), _) if usize::from(at) == bit => Some((OperandPart::Enable, 0)),
        _ if usize::from(slot.field.agpr_bit) == bit && slot.accepts.contains(Classes::VGPR) => {
            Some((OperandPart::Value, slot.field.bits.total_width() as usize))
        }
        (Codec::Addresses(others), _) => {
            let mut bytes = (0..others.count).map(|byte| others.field(byte)).zip(1..);
            bytes.find_map(|(field, entry)| {
                Some((OperandPart::Value, 8 * entry + place_in(field, bit)?))
            })
        }
        _ => None,
    }
}

/// Which bit of the value of `field` stands at `bit`.
fn place_in(field: Bits, bit: usize) -> Option<usize> {
    let mut words = Words::default();
    words.raise(bit.try_into().ok()?, true);
    let value = words.get(field);
    (value != 0).then(|| value.trailing_zeros() as usize)
}

pub(crate) fn flow(isa: &Isa, instruction: &Instruction) -> Option<Flow> {
    Some(form::flow_of(form::shape(isa, instruction.form.id)))
}
