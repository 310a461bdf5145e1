//! The rules that hold across fields.

use gpuisa_tables::amd::{
    Classes, Codec, Isa, ModifierField, Number, Rules, Shape, Slot, SlotTraits, Space,
};
use gpuisa_tables::feature;

use super::modifier::{DIM, DMASK, DST_SEL};
use super::modifiers::{self, Values};
use super::registers::{VGPR_TAG, alignment, class_of};
use super::width::FIRST_MSAA_DIMENSION;
use super::{encode, form};
use crate::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand, OperandFlags, RegisterFile, Target};

const fn broken(message: &'static str) -> Error {
    Error::new(ErrorKind::BrokenRule, message)
}

pub(crate) fn validate(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let (shape, target) = (form::shape(isa, instruction.form.id), instruction.target());
    let values = Values::of(instruction);
    // Only in image instructions can the defaults break a rule.
    if values != Values::defaults(shape) || shape.behaviour().space == Space::Image {
        for field in shape.modifiers() {
            modifier(shape, field, values.get(modifiers::name(field)), target)?;
        }
        let widths = encode::widths(instruction, shape);
        if let Some(index) = shape.operands().position(|slot| !widths.exists(slot)) {
            return Err(broken("this opcode has no form as wide as its modifiers ask for")
                .at_operand(index));
        }
    }
    // VGPRs and inline constants break no rule by themselves, and most operands are those.
    let mut scalars = 0;
    for (index, (slot, given)) in form::slots(isa, instruction).enumerate() {
        if !matches!(given.tag(), VGPR_TAG | tag::INLINE_INTEGER | tag::INLINE_FLOAT) {
            operand(isa, slot, given, target).map_err(|error| error.at_operand(index))?;
            scalars += u8::from(!slot.is(SlotTraits::RESULT));
        }
    }
    let has_spare_bus = scalars + u8::from(shape.behaviour().implicit_scalar != 0)
        <= shape.behaviour().scalar_limit;
    if has_spare_bus && instruction.paired_id().is_none() && !shape.has(Rules::PAIRED_SOURCES) {
        return Ok(());
    }
    across_operands(isa, instruction)
}

#[inline]
pub(super) fn modifier(
    shape: Shape,
    field: &ModifierField,
    value: i32,
    target: Target,
) -> Result<(), Error> {
    const DWORD: i32 = 6;
    let name = modifiers::name(field);
    let has = |rule| shape.has(rule);
    let message = match name {
        _ if value as u32 & !field.format.legal_bits() != 0 => {
            return Err(broken("on {}, this instruction cannot have that {}")
                .with(target)
                .with(name));
        }
        DST_SEL if has(Rules::WHOLE_ACCUMULATOR) && value != DWORD => {
            "{} must be DWORD, as the destination is also read"
        }
        DMASK if has(Rules::ONE_CHANNEL) && value.count_ones() != 1 => {
            "{} must have exactly one bit set"
        }
        DMASK if has(Rules::ATOMIC_CHANNELS) && !matches!(value, 1 | 3) => "{} must be 0x1 or 0x3",
        DMASK if has(Rules::COMPARE_SWAP_CHANNELS) && !matches!(value, 3 | 15) => {
            "{} must be 0x3 or 0xf"
        }
        DIM if has(Rules::MULTISAMPLE) && value < FIRST_MSAA_DIMENSION => {
            "{} must be an MSAA dimension"
        }
        _ => return Ok(()),
    };
    Err(broken(message).with(name))
}

#[inline]
pub(super) fn operand(
    isa: &Isa,
    slot: Slot,
    operand: Operand,
    target: Target,
) -> Result<(), Error> {
    if let Codec::Immediate(format) = slot.codec {
        let is_legal = operand.payload() & !format.legal_bits() == 0;
        return if is_legal { Ok(()) } else { Err(broken("this offset cannot be negative")) };
    }
    let Some(register) = operand.register().filter(|_| operand.tag() != VGPR_TAG) else {
        return Ok(());
    };
    let class = class_of(isa, operand);
    if class == Classes::UNCOMMON && !target.has(feature::XNACK) {
        Err(broken("{} has no {}").with(target).with(register))
    } else if !slot.legal.intersects(class) {
        Err(broken("{} cannot stand here").with(register))
    } else if register.first & (alignment(register) - 1) != 0 {
        Err(broken("{} must start at a multiple of {}")
            .with(register)
            .with(u32::from(alignment(register))))
    } else {
        Ok(())
    }
}

/// Operands that are `off` break none of these rules, so it also serves for part of an instruction.
#[inline]
pub(super) fn across_operands(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let shape = form::shape(isa, instruction.form.id);
    if shape.behaviour().scalar_limit != 0 {
        constant_bus(isa, instruction, shape)?;
    }
    if let Some(second) = instruction.paired_id() {
        banks(instruction, shape, form::shape(isa, second))?;
    }
    if shape.has(Rules::PAIRED_SOURCES) {
        let (pairs, _) = instruction.operands.get(1..5).unwrap_or(&[]).as_chunks();
        if pairs.iter().any(|[first, second]| first != second) {
            return Err(broken("with compr, each source stands twice in a row"));
        }
    }
    Ok(())
}

/// A vector instruction has room for only one or two distinct scalar values.
#[inline]
fn constant_bus(isa: &Isa, instruction: &Instruction, shape: Shape) -> Result<(), Error> {
    let mut read = heapless::Vec::<Operand, 4>::new();
    let second =
        instruction.paired_id().map_or(0, |id| form::shape(isa, id).behaviour().implicit_scalar);
    if let tag @ 1.. = shape.behaviour().implicit_scalar.max(second) {
        let is_mask = tag == tag::REGISTER + RegisterFile::VCC.0;
        // llvm-mc counts all of vcc, even in wave32.
        let count = if is_mask { 2 } else { 1 };
        read.push(Operand::pack(tag, count, 0)).ok();
    }
    for (index, (slot, operand)) in form::slots(isa, instruction).enumerate() {
        let Some(value) =
            scalar_value(isa, shape, slot, operand, index).filter(|value| !read.contains(value))
        else {
            continue;
        };
        if read.len() >= shape.behaviour().scalar_limit.into() || read.push(value).is_err() {
            return Err(too_many_scalars(instruction.target(), shape, &read).at_operand(index));
        }
    }
    Ok(())
}

/// What an operand puts on the constant bus.
#[inline]
fn scalar_value(
    isa: &Isa,
    shape: Shape,
    slot: Slot,
    operand: Operand,
    index: usize,
) -> Option<Operand> {
    const LANE: usize = 2;
    match operand.tag() {
        _ if slot.is(SlotTraits::RESULT) => None,
        // The one literal counts twice when it is read at two widths.
        tag::LITERAL => Some(Operand::pack(
            tag::LITERAL,
            matches!(slot.ty.number, Number::I64 | Number::F64).into(),
            0,
        )),
        ..=VGPR_TAG => None,
        _ => {
            let class = class_of(isa, operand);
            let is_free =
                class == Classes::M0 && index == LANE && shape.has(Rules::M0_LANE_IS_FREE);
            let is_on_bus = !class.intersects(Classes::NULL | Classes::LDS_DIRECT) && !is_free;
            is_on_bus.then(|| operand.with_flags(OperandFlags::empty()))
        }
    }
}

#[cold]
fn too_many_scalars(target: Target, shape: Shape, read: &[Operand]) -> Error {
    let error = match shape.behaviour().scalar_limit {
        1 => broken("on {}, this instruction reads at most one scalar value, and already reads {}"),
        _ => broken(
            "on {}, this instruction reads at most two scalar values, and already reads {} and {}",
        ),
    };
    read.iter().fold(error.with(target), |error, value| match value.register() {
        Some(register) => error.with(register),
        None => error.with(&"a literal"),
    })
}

/// The two operations of VOPD read each source position from different VGPR banks.
fn banks(instruction: &Instruction, first: Shape, second: Shape) -> Result<(), Error> {
    const BANKS: [u32; 3] = [4, 4, 2];
    let (left, right) =
        (sources(instruction, first, 0), sources(instruction, second, first.operand_count()));
    for ((left, right), banks) in left.into_iter().zip(right).zip(BANKS) {
        if let (Some((_, left)), Some((index, right))) = (left, right)
            && (left ^ right) & (banks - 1) == 0
        {
            let error = broken(
                "v{} and v{} are in the same one of {} banks, so the two operations cannot both read them",
            );
            return Err(error.with(left).with(right).with(banks).at_operand(index));
        }
    }
    Ok(())
}

/// For each source position that holds a VGPR, the operand's index and the register's number.
fn sources(instruction: &Instruction, shape: Shape, start: usize) -> [Option<(usize, u32)>; 3] {
    let vgpr = |position: usize| {
        let operand = instruction
            .operands
            .get(start + position)
            .filter(|_| position < shape.operand_count())?;
        (operand.tag() == VGPR_TAG).then_some((start + position, operand.payload()))
    };
    [vgpr(1), vgpr(2), if shape.has(Rules::ACCUMULATES) { vgpr(0) } else { vgpr(3) }]
}
