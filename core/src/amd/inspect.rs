//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::amd::{
    Bits, Classes, Codec, Effects, Isa, Number, Shape, Slot, SlotTraits, Space, Width, Words,
};
use gpuisa_tables::feature;

use super::modifier::{
    D16, DPP_CTRL, DPP8, DST_SEL, DST_UNUSED, GDS, GLC, LWE, ROW_EN, SC0, TFE, TH,
};
use super::modifiers::DWORD;
use super::registers::VGPR_TAG;
use super::width;
use super::{EXEC, M0, SCC, VCC, form, modifiers, s, scan};
use crate::types::inspect::{
    Access, AddressSpace, MemoryAccess, MemoryOperation, OperandInfo, OperandPart, RegisterUses,
    Role,
};
use crate::{Flow, Instruction, OperandFlags, Register, RegisterFile, Value};

const REGISTER_BITS: u16 = 32;

/// Forks and joins keep a stack of eight entries of four SGPRs, from `s0` on.
const BRANCH_STACK: Register = s(0).span(32);

/// The registers that an instruction can use without naming them, and the effects that read and write each.
const IMPLICIT: [(Register, Effects, Effects); 6] = [
    (EXEC, Effects::READS_EXEC, Effects::WRITES_EXEC),
    (VCC, Effects::READS_VCC, Effects::empty()),
    (SCC, Effects::READS_SCC, Effects::WRITES_SCC),
    (M0, Effects::READS_M0, Effects::WRITES_M0),
    (
        Register::new(RegisterFile::FLAT_SCRATCH, 0, 2),
        Effects::READS_FLAT_SCRATCH,
        Effects::empty(),
    ),
    (BRANCH_STACK, Effects::USES_BRANCH_STACK, Effects::USES_BRANCH_STACK),
];

/// The sources that stand for something about other registers, and what reading each also does.
const DERIVED: [(RegisterFile, Effects); 3] = [
    (RegisterFile::SRC_VCCZ, Effects::READS_VCC),
    (RegisterFile::SRC_EXECZ, Effects::READS_EXEC),
    (RegisterFile::SRC_LDS_DIRECT, Effects::READS_M0),
];

fn names(instruction: &Instruction, file: RegisterFile) -> bool {
    instruction.operands().iter().any(|it| it.register().is_some_and(|it| it.file == file))
}

/// The shape of each operation, with the index of its first operand.
fn operations(isa: &Isa, instruction: &Instruction) -> impl Iterator<Item = (Shape, usize)> {
    let first = form::shape(isa, instruction.form.id);
    let both = [(first, 0), (form::modified_shape(isa, instruction), first.operand_count())];
    both.into_iter().take(1 + usize::from(instruction.paired_id().is_some()))
}

pub(crate) fn operand(isa: &Isa, instruction: &Instruction, index: usize) -> Option<OperandInfo> {
    let (shape, slot) = form::slot(isa, instruction, index)?;
    let first_count = form::shape(isa, instruction.form.id).operand_count();
    let first = if index < first_count { 0 } else { first_count };
    let results = shape.operands().filter(|slot| slot.is(SlotTraits::RESULT)).count();
    let (is_first_result, is_first_source) =
        (index == first && results != 0, index == first + results);
    let effects = shape.effects();
    let access = match slot.is(SlotTraits::RESULT) {
        true if is_first_result && keeps_old_result(isa, instruction, shape, slot) => {
            Access::ReadWrite
        }
        true => Access::Write,
        false if is_first_source && writes_source(isa, instruction, shape) => Access::ReadWrite,
        false => Access::Read,
    };
    let is_vgpr = instruction.operands.get(index)?.tag() == VGPR_TAG;
    let target = instruction.target();
    let is_redirectable = is_first_result && effects.contains(Effects::RELATIVE_RESULT)
        || is_first_source && effects.contains(Effects::RELATIVE_SOURCE)
        || is_vgpr && target.has(feature::INDEX_MODE) && effects.contains(Effects::VALU)
        || is_vgpr && target.has(feature::VGPR_MSB);
    Some(OperandInfo { access, width: width(instruction, shape, slot), is_redirectable })
}

/// Whether the first result's old value is read, or partly kept.
fn keeps_old_result(isa: &Isa, instruction: &Instruction, shape: Shape, slot: Slot) -> bool {
    const PRESERVE: i32 = 2;
    let value = |modifier| form::modifier_value(isa, instruction, modifier);
    let is_set = |modifier| value(modifier).is_some_and(|value| value != 0);
    // DPP leaves the lanes that it does not write as they are.
    let is_dpp = value(DPP_CTRL).or(value(DPP8)).is_some() && slot.accepts.contains(Classes::VGPR);
    shape.effects().contains(Effects::READS_RESULT)
        || is_dpp
        || value(DST_UNUSED) == Some(PRESERVE) && value(DST_SEL) != Some(DWORD)
        || is_set(TFE)
        || is_set(LWE)
        || is_set(D16)
}

/// A buffer or image atomic that returns a value puts it where its data was.
fn writes_source(isa: &Isa, instruction: &Instruction, shape: Shape) -> bool {
    let is_odd = |name| form::modifier_value(isa, instruction, name).is_some_and(|it| it & 1 == 1);
    let returns = || [GLC, SC0, TH].into_iter().any(is_odd);
    let has_result = || shape.operands().any(|slot| slot.is(SlotTraits::RESULT));
    let is_in_place =
        matches!(shape.behaviour().space, Space::Buffer | Space::Image | Space::Constant);
    shape.effects().contains(Effects::WRITES_SOURCE)
        || shape.effects().contains(Effects::ATOMIC) && is_in_place && !has_result() && returns()
}

fn width(instruction: &Instruction, shape: Shape, slot: Slot) -> u16 {
    let widths = width::widths(instruction, shape);
    let registers = match (slot.codec, slot.width) {
        (Codec::Immediate(_) | Codec::Branch | Codec::Wait | Codec::Off, _) => {
            return slot.field.bits.total_width() as u16;
        }
        (Codec::Addresses(bytes), _) => widths.list_counts(bytes).fold(0, u8::wrapping_add),
        (_, Width::Unstated) => *widths.unstated_range().end(),
        _ => widths.count(slot),
    };
    match slot.ty.number {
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
    let shape = form::shape(isa, instruction.form.id);
    let lane_mask = width::widths(instruction, shape).lane_mask();
    let mut effects = shape.effects() | form::modified_shape(isa, instruction).effects();
    // It bounds GDS, and holds an export's row.
    if [GDS, ROW_EN].iter().any(|&flag| form::modifier_value(isa, instruction, flag) == Some(1)) {
        effects |= Effects::READS_M0;
    }
    for (file, effect) in DERIVED {
        effects.set(effect, effects.contains(effect) || names(instruction, file));
    }
    for (register, reads, writes) in IMPLICIT {
        let access = match (effects.intersects(reads), effects.intersects(writes)) {
            (true, true) => Access::ReadWrite,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (false, false) => continue,
        };
        uses.add(
            if register.count == 0 { register.span(lane_mask) } else { register },
            access,
            None,
        );
    }
    uses.may_skip(|used| {
        let is_per_lane = matches!(used.register.file, RegisterFile::V | RegisterFile::A);
        used.register == BRANCH_STACK && used.operand().is_none()
            || is_per_lane && effects.contains(Effects::READS_EXEC)
            || used
                .operand()
                .and_then(|it| operand(isa, instruction, it))
                .is_some_and(|it| it.is_redirectable)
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
        _ if names(instruction, RegisterFile::SRC_LDS_DIRECT) => MemoryOperation::Load,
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
    let owned = operations(isa, instruction).find_map(|(shape, first_operand)| {
        let opcode = if first_operand == 0 { Role::Opcode } else { Role::PairedOpcode };
        let mut operands = shape.operands().zip(first_operand..);
        let mut fields = shape.modifiers();
        let op = scan::format(isa, shape.kind().format)?.op(1u32.unbounded_shl(bit as u32));
        ((op != 0).then(|| (opcode, op.trailing_zeros() as usize)))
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
    let is_ignored = operations(isa, instruction)
        .filter(|(shape, _)| shape.framed_words().contains(&(bit / 32)))
        .any(|(shape, _)| shape.frame(bit / 32).ignored() >> (bit % 32) & 1 == 1);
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
