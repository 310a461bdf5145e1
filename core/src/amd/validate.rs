//! The rules that hold across fields.

use gpuisa_tables::amd::{
    AGPR_TAG, Classes, Codec, Isa, ModifierField, Number, Rules, Shape, Slot, SlotTraits, Space,
};
use gpuisa_tables::feature;
use gpuisa_tables::symbols::MSAA_DIMENSIONS;

use super::fault::broken;
use super::modifier::{
    ADDR64, DIM, DMASK, DPP_CTRL, DST_SEL, IDXEN, OFFEN, OP_SEL, OP_SEL_HI, SCALE_OFFSET,
};
use super::modifiers::{self, DWORD, Values};
use super::registers::{VGPR_TAG, alignment, class_of};
use super::width;
use super::{form, later_rules};
use crate::types::operand::tag;
use crate::{Error, Instruction, Operand, OperandFlags, Register, RegisterFile, Target};

pub(crate) fn validate(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    fields(isa, instruction)?;
    later_rules::check(isa, instruction)
}

/// The rules that choose among forms.
pub(super) fn fields(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let shape = form::shape(isa, instruction.form.id);
    all_modifiers(isa, instruction, shape)?;
    for (index, (slot, given)) in form::slots(isa, instruction).enumerate() {
        operand(isa, shape, slot, given, instruction.target())
            .map_err(|error| error.at_operand(index))?;
    }
    across_operands(isa, instruction)
}

#[inline(never)]
fn all_modifiers(isa: &Isa, instruction: &Instruction, shape: Shape) -> Result<(), Error> {
    let (values, space) = (Values::of(instruction), shape.behaviour().space);
    for field in shape.modifiers() {
        modifier(shape, field, values.get(modifiers::name(field)), instruction.target())?;
    }
    let is_indexed = values.is_set(IDXEN) || values.is_set(OFFEN);
    if space == Space::Buffer && values.is_set(ADDR64) && is_indexed {
        return Err(broken("{} does not go with idxen or offen").with(ADDR64));
    }
    let is_missing = |(slot, given): (Slot, Operand)| {
        matches!(slot.codec, Codec::Enabled(_)) && given == Operand::OFF
    };
    if space == Space::Scratch
        && values.is_set(SCALE_OFFSET)
        && form::slots(isa, instruction).any(is_missing)
    {
        return Err(broken("{} needs an address in a VGPR").with(SCALE_OFFSET));
    }
    let widths = width::widths(instruction, shape);
    match shape.operands().position(|slot| !widths.exists(slot)) {
        Some(index) => {
            Err(broken("this opcode has no form as wide as its modifiers ask for")
                .at_operand(index))
        }
        None => Ok(()),
    }
}

pub(super) fn modifier(
    shape: Shape,
    field: &ModifierField,
    value: i32,
    target: Target,
) -> Result<(), Error> {
    const ROW_BROADCAST: i32 = 0x150;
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
        DPP_CTRL if has(Rules::ONLY_ROW_BROADCAST) && value >> 4 != ROW_BROADCAST >> 4 => {
            return Err(broken("on the 64-bit unit, DPP takes only row_newbcast or row_share"));
        }
        DIM if has(Rules::MULTISAMPLE) && value < MSAA_DIMENSIONS[0] as i32 => {
            "{} must be an MSAA dimension"
        }
        _ => return Ok(()),
    };
    Err(broken(message).with(name))
}

pub(super) fn operand(
    isa: &Isa,
    shape: Shape,
    slot: Slot,
    operand: Operand,
    target: Target,
) -> Result<(), Error> {
    if let Codec::Immediate(format) = slot.codec {
        let is_legal = operand.payload() & !format.legal_bits() == 0;
        return if is_legal { Ok(()) } else { Err(broken("this offset cannot be negative")) };
    }
    let class = class_of(isa, operand);
    let Some(register) = operand.register() else {
        let is_refused = class == Classes::INLINE
            && matches!(slot.codec, Codec::Code)
            && !slot.legal.contains(class);
        return if is_refused {
            Err(broken("on {}, a constant cannot stand here").with(target))
        } else {
            Ok(())
        };
    };
    let is_even = class.intersects(Classes::VGPR | Classes::AGPR)
        && target.has(feature::EVEN_VGPRS)
        && (register.count > 1 || shape.has(Rules::EVEN_DATA))
        && !slot.is(SlotTraits::UNALIGNED);
    let alignment = if is_even { 2 } else { alignment(register) };
    if class == Classes::UNCOMMON && !target.has(feature::UNCOMMON)
        || class == Classes::LDS_DIRECT && target.has(feature::NO_LDS_DIRECT)
    {
        Err(broken("{} has no {}").with(target).with(register))
    } else if !slot.legal.intersects(class) && !matches!(slot.codec, Codec::Addresses(_)) {
        Err(broken("{} cannot stand here").with(register))
    } else if register.first & (alignment - 1) != 0 {
        Err(broken("{} must start at a multiple of {}").with(register).with(u32::from(alignment)))
    } else {
        Ok(())
    }
}

/// Operands that are `off` break none of these rules, so it also serves for part of an instruction.
#[inline(never)]
pub(super) fn across_operands(isa: &Isa, instruction: &Instruction) -> Result<(), Error> {
    let shape = form::shape(isa, instruction.form.id);
    if shape.behaviour().scalar_limit() != 0 {
        constant_bus(isa, instruction, shape)?;
    }
    if let Some(second) = instruction.paired_id() {
        banks(instruction, shape, form::shape(isa, second))?;
    }
    if shape.has(Rules::WHOLE_OVERLAP)
        && let [result, _, _, addend, ..] = &instruction.operands
        && let (Some(result), Some(addend)) = (result.register(), addend.register())
        && result.count > 4
        && result != addend
        && result.overlaps(addend)
    {
        return Err(
            broken("this must be the destination, or share no register with it").at_operand(3)
        );
    }
    if shape.has(Rules::LOW_SCALARS) {
        let high = Values::of(instruction).get(OP_SEL) | Values::of(instruction).get(OP_SEL_HI);
        let mut sources = instruction.operands.iter().skip(1).enumerate();
        if let Some((source, _)) = sources.find(|(source, given)| {
            high >> source & 1 == 1
                && given.register().is_some_and(|it| {
                    !matches!(it.file, RegisterFile::V | RegisterFile::TTMP | RegisterFile::NULL)
                })
        }) {
            return Err(broken("for a scalar source, op_sel and op_sel_hi must both be 0")
                .at_operand(source + 1));
        }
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
fn constant_bus(isa: &Isa, instruction: &Instruction, shape: Shape) -> Result<(), Error> {
    let mut read = heapless::Vec::<Operand, 4>::new();
    let second =
        instruction.paired_id().map_or(0, |id| form::shape(isa, id).behaviour().implicit_scalar());
    if let tag @ 1.. = shape.behaviour().implicit_scalar().max(second) {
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
        if read.len() >= shape.behaviour().scalar_limit().into() || read.push(value).is_err() {
            return Err(too_many_scalars(instruction.target(), shape, &read).at_operand(index));
        }
    }
    Ok(())
}

/// What an operand puts on the constant bus.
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
        ..=VGPR_TAG | AGPR_TAG => None,
        // Where the form implies vcc, llvm-mc counts all of it.
        tag if slot.field.bits.width == 0 => Some(Operand::pack(tag, 2, 0)),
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
    let error = match shape.behaviour().scalar_limit() {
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

/// The two operations of VOPD write different VGPRs, and read each source position from different banks.
fn banks(instruction: &Instruction, first: Shape, second: Shape) -> Result<(), Error> {
    let start = first.operand_count();
    let register = |index: usize| instruction.operands.get(index)?.register();
    if register(0).zip(register(start)).is_some_and(|(left, right)| left.overlaps(right)) {
        return Err(broken("the two operations cannot write the same register").at_operand(start));
    } else if first.has(Rules::COPIES) && second.has(Rules::COPIES) {
        return Ok(());
    }
    for (position, &banks) in first.banks().iter().enumerate() {
        let pair = source(instruction, first, 0, position).zip(source(
            instruction,
            second,
            start,
            position,
        ));
        let Some(((_, left), (index, right))) = pair else { continue };
        let banks_of = |register: Register| {
            (0..register.count.min(2)).fold(0, |all, step| {
                all | 1
                    << (register.first.wrapping_add(step.into()) & u16::from(banks).wrapping_sub(1))
            })
        };
        if banks_of(left) & banks_of(right) != 0
            && !(first.has(Rules::SHARES_SOURCES) && left == right)
        {
            let error = broken(
                "{} and {} are in the same one of {} banks, so the two operations cannot both read them",
            );
            return Err(error.with(left).with(right).with(banks).at_operand(index));
        }
    }
    Ok(())
}

/// The VGPRs that the operation whose operands begin at `start` reads at a source position, and their
/// operand's index.
fn source(
    instruction: &Instruction,
    shape: Shape,
    start: usize,
    position: usize,
) -> Option<(usize, Register)> {
    let own_index = if position == 2 && shape.has(Rules::ACCUMULATES) { 0 } else { position + 1 };
    let operand = instruction
        .operands
        .get(start + own_index)
        .filter(|_| own_index < shape.operand_count())?;
    operand
        .register()
        .filter(|_| operand.tag() == VGPR_TAG)
        .map(|register| (start + own_index, register))
}
