//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::amd::{
    Bits, Classes, Codec, Effects, Isa, Number, Shape, Slot, Space, Width, Words,
};
use gpuisa_tables::feature;

use super::modifier::{
    D16, DPP_CTRL, DPP8, DST_SEL, DST_UNUSED, GDS, GLC, LWE, ROW_EN, SC0, TFE, TH,
};
use super::modifiers::{DWORD, Values};
use super::registers::VGPR_TAG;
use super::width;
use super::{EXEC, M0, SCC, VCC, form, modifiers, s, scan};
use crate::types::inspect::{
    Access, AddressSpace, MemoryAccess, MemoryOperation, OperandInfo, OperandPart, RegisterUses,
    Role,
};
use crate::types::operand::tag;
use crate::{Flow, Instruction, OperandFlags, Register, RegisterFile};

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

/// An operand, and what its operation does with it.
#[derive(Clone, Copy)]
pub(crate) struct Named {
    pub index: usize,
    /// Its place among the sources of its operation, if it is one.
    #[cfg_attr(not(feature = "hazard"), allow(dead_code))]
    pub source: Option<u8>,
    pub access: Access,
    /// Whether `m0` is added to its number.
    pub is_relative: bool,
    /// Whether the bytes do not tell how many registers it has, so that it counts as the most that it can have.
    pub is_upper_bound: bool,
    shape: Shape,
    /// Its index in that.
    place: usize,
}

impl Named {
    fn width(self, instruction: &Instruction) -> u16 {
        self.shape.operand(self.place).map_or(0, |slot| width(instruction, self.shape, slot))
    }
}

#[inline]
fn each_operand(isa: &Isa, instruction: &Instruction, mut visit: impl FnMut(Named)) {
    for (shape, first) in operations(isa, instruction) {
        let (effects, results) = (shape.effects(), modifiers::result_count(shape));
        let keeps = results != 0 && keeps_old_result(instruction, shape);
        // Each pair is for the first result and the first source.
        let updated = [keeps, writes_source(isa, instruction, shape)];
        let relative =
            [Effects::RELATIVE_RESULT, Effects::RELATIVE_SOURCE].map(|it| effects.contains(it));
        let has_address = shape.behaviour().space != Space::None;
        for place in 0..shape.operand_count() {
            let source = place.checked_sub(results).map(|source| source as u8);
            let holds = |[of_result, of_source]: [bool; 2]| {
                (place == 0) & (results != 0) & of_result | (place == results) & of_source
            };
            let access = match source {
                _ if holds(updated) => Access::ReadWrite,
                Some(_) => Access::Read,
                None => Access::Write,
            };
            let is_upper_bound =
                has_address && shape.operand(place).is_some_and(|it| it.width == Width::Unstated);
            let (index, is_relative) = (first + place, holds(relative));
            visit(Named { index, source, access, is_relative, is_upper_bound, shape, place });
        }
    }
}

pub(crate) fn operand(isa: &Isa, instruction: &Instruction, index: usize) -> Option<OperandInfo> {
    let mut found = None;
    each_operand(isa, instruction, |named| {
        found = found.or((named.index == index).then_some(named))
    });
    let named @ Named { access, .. } = found?;
    let is_redirectable = is_redirectable(instruction, named);
    Some(OperandInfo { access, width: named.width(instruction), is_redirectable })
}

fn is_redirectable(instruction: &Instruction, named: Named) -> bool {
    let is_vgpr = instruction.operands.get(named.index).is_some_and(|it| it.tag() == VGPR_TAG);
    let target = instruction.target();
    named.is_relative
        || is_vgpr
            && target.has(feature::INDEX_MODE)
            && named.shape.effects().contains(Effects::VALU)
        || is_vgpr && target.has(feature::VGPR_MSB)
}

/// Whether the first result's old value is read, or partly kept.
#[inline]
fn keeps_old_result(instruction: &Instruction, shape: Shape) -> bool {
    const PRESERVE: i32 = 2;
    let values = Values::of(instruction);
    let may_keep = shape.kind().is_extended || !shape.effects().contains(Effects::VALU);
    shape.effects().contains(Effects::READS_RESULT)
        || may_keep
            && shape.modifiers().map(modifiers::name).any(|name| match name {
                // DPP leaves the lanes that it does not write as they are.
                DPP_CTRL | DPP8 => {
                    shape.operand(0).is_some_and(|it| it.accepts.contains(Classes::VGPR))
                }
                DST_UNUSED => values.get(DST_UNUSED) == PRESERVE && values.get(DST_SEL) != DWORD,
                TFE | LWE | D16 => values.is_set(name),
                _ => false,
            })
}

/// A buffer or image atomic that returns a value puts it where its data was.
#[inline]
fn writes_source(isa: &Isa, instruction: &Instruction, shape: Shape) -> bool {
    let is_odd = |name| form::modifier_value(isa, instruction, name).is_some_and(|it| it & 1 == 1);
    let returns = || [GLC, SC0, TH].into_iter().any(is_odd);
    let has_result = || modifiers::result_count(shape) != 0;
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
    let is_masked = form::shape(isa, instruction.form.id).effects().contains(Effects::READS_EXEC);
    each_register(isa, instruction, |register, access, named| {
        let may_skip = is_masked && matches!(register.file, RegisterFile::V | RegisterFile::A)
            || named.map_or(register == BRANCH_STACK, |it| is_redirectable(instruction, it));
        uses.add_unless(may_skip, register, access, named.map(|it| it.index));
    });
}

/// The registers of its operands in order, and then those that no operand names.
#[inline]
pub(crate) fn each_register(
    isa: &Isa,
    instruction: &Instruction,
    mut visit: impl FnMut(Register, Access, Option<Named>),
) {
    let mut effects = Effects::empty();
    each_operand(isa, instruction, |named| {
        let Some(given) = instruction.operands.get(named.index) else { return };
        match given.register() {
            Some(register) if register.file == RegisterFile::NULL => {}
            Some(mut register) => {
                if named.is_upper_bound {
                    let room = 256u16.saturating_sub(register.first);
                    register.count = (named.width(instruction) / REGISTER_BITS).min(room) as u8;
                }
                let derived = DERIVED.iter().find(|(file, _)| *file == register.file);
                effects |= derived.map_or(Effects::empty(), |(_, effect)| *effect);
                visit(register, named.access, Some(named));
            }
            None if given.tag() == tag::ADDRESSES => {
                let list = instruction.addresses().unwrap_or_default();
                list.registers().for_each(|entry| visit(entry, named.access, Some(named)));
            }
            None => {}
        }
    });
    let modified = form::modified_shape(isa, instruction);
    effects |= form::shape(isa, instruction.form.id).effects() | modified.effects();
    // It bounds GDS, and holds an export's row.
    let is_set =
        |name| Values::of(instruction).is_set(name) && modifiers::find(modified, name).is_some();
    if !effects.contains(Effects::VALU) && (is_set(GDS) || is_set(ROW_EN)) {
        effects |= Effects::READS_M0;
    }
    let lane_mask = width::widths(instruction, modified).lane_mask();
    for (register, reads, writes) in IMPLICIT {
        let access = match (effects.intersects(reads), effects.intersects(writes)) {
            (true, true) => Access::ReadWrite,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (false, false) => continue,
        };
        visit(if register.count == 0 { register.span(lane_mask) } else { register }, access, None);
    }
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
