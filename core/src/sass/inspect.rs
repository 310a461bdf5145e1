//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::sass::{Bits, Codec, Isa, Slot};

use super::{codec, form, register};
use crate::inspect::{
    Access, ControlField, MemoryAccess, OperandInfo, OperandPart, RegisterUses, Role,
};
use crate::{Instruction, Modifier, Opcode, OperandFlags, Register, RegisterFile, Target, Value};

pub(crate) fn supports(isa: &'static Isa, target: Target, opcode: Opcode) -> bool {
    form::forms_of(isa, target, opcode).next().is_some()
}

/// Each form of the spec writes its first operand, and reads the others.
pub(crate) fn operand(
    isa: &'static Isa,
    instruction: &Instruction,
    index: usize,
) -> Option<OperandInfo> {
    let slot = form::shape(isa, instruction.form.id)?.slots.get(index)?;
    let is_predicate = slot.codec == Codec::Register(RegisterFile::P.0);
    Some(OperandInfo {
        access: if index == 0 { Access::Write } else { Access::Read },
        width: if is_predicate { 1 } else { 32 },
        is_redirectable: false,
    })
}

pub(crate) fn registers(isa: &'static Isa, instruction: &Instruction, uses: &mut RegisterUses) {
    let mut add = |named: Register, access, index| {
        if named.first != register::unchanging(named.file).0 {
            uses.add(named, access, index);
        }
    };
    for (index, given) in instruction.operands().iter().enumerate() {
        let named = match given.value() {
            Value::Register(named) => Some(named),
            Value::Constant(constant) => constant.handle().map(|handle| handle.span(2)),
            _ => None,
        };
        if let Some((named, info)) = named.zip(operand(isa, instruction, index)) {
            add(named, info.access, Some(index));
        }
    }
    if let Some(guard) = instruction.guard() {
        add(guard.predicate, Access::Read, None);
    }
}

/// The spec has no load or store.
pub(crate) fn memory(_: &'static Isa, _: &Instruction) -> Option<MemoryAccess> {
    None
}

/// The role of a bit, and its place in the value that it is part of.
pub(crate) fn bit(isa: &'static Isa, instruction: &Instruction, bit: usize) -> (Role, usize) {
    let (common, word) = (&isa.common, 1u128.wrapping_shl(bit as u32));
    let Some(shape) = form::shape(isa, instruction.form.id) else { return (Role::Fixed, 0) };
    let shared = [
        (Role::Opcode, common.opcode),
        (Role::Guard(OperandPart::Value), common.guard),
        (Role::Guard(OperandPart::Flag(OperandFlags::NOT)), common.guard_not),
        (Role::Control(ControlField::Stall), common.stall),
        (Role::Control(ControlField::Yield), common.no_yield),
        (Role::Control(ControlField::WriteBarrier), common.write_barrier),
        (Role::Control(ControlField::ReadBarrier), common.read_barrier),
        (Role::Control(ControlField::WaitMask), common.wait_mask),
    ];
    let operands = shape.slots.iter().enumerate().flat_map(|(index, slot)| {
        parts(slot).map(move |(part, field)| (Role::Operand(index, part), field))
    });
    let groups = shape.groups.iter().zip(form::group_values(instruction));
    let modifiers = groups.filter_map(|(group, value)| {
        let set = form::choice(group, value.into()).and_then(|choice| choice.modifier);
        let any = || group.choices.iter().find_map(|choice| choice.modifier);
        Some((Role::Modifier(Modifier(set.or(group.raw_modifier).or_else(any)?)), group.bits))
    });
    let mut fields = shared.into_iter().chain(operands).chain(modifiers);
    match fields.find(|(_, field)| field.get(word) != 0) {
        Some((role, field)) => (role, field.get(word).trailing_zeros() as usize),
        None if shape.ignored & word != 0 => (Role::Ignored, 0),
        None => (Role::Fixed, 0),
    }
}

fn parts(slot: &Slot) -> impl Iterator<Item = (OperandPart, Bits)> {
    let value = if slot.bank.width() == 0 { OperandPart::Value } else { OperandPart::Offset };
    let flags = codec::flag_fields(slot).map(|(flag, field)| (OperandPart::Flag(flag), field));
    [(value, slot.value), (OperandPart::Bank, slot.bank)].into_iter().chain(flags)
}
