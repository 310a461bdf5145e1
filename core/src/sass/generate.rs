//! Valid instructions of any form, made from typed parts and not by the decoder.

use arbitrary::{Result, Unstructured};
use gpuisa_tables::sass::{Bits, Codec, Common, Isa, Shape, Slot};

use super::codec::{self, WORD};
use super::form::{self, GroupValues};
use super::{Control, Guard, c, cx, p, register};
use crate::{Form, Instruction, Operand, OperandFlags, Register, RegisterFile, Value};

pub(crate) fn instruction(
    isa: &'static Isa,
    form: Form,
    entropy: &mut Unstructured,
) -> Result<Instruction> {
    let common = &isa.common;
    let shape = form::shape(isa, form.id).ok_or(arbitrary::Error::EmptyChoose)?;
    let mut values = GroupValues::default();
    for (group, value) in shape.groups.iter().zip(&mut values) {
        *value = entropy.choose(group.choices)?.value;
    }
    let guard =
        Guard { predicate: p(any(common.guard, entropy)? as u16), negated: entropy.arbitrary()? };
    let control = control(common, entropy)?;
    let reuse = reuse_bits(common, shape, control, entropy)?;
    let mut instruction = form::start(form, shape, values, guard, control);
    for (slot, operand) in shape.slots.iter().zip(&mut instruction.operands) {
        let mut flags = OperandFlags::empty();
        flags.set(OperandFlags::NOT, any(slot.not, entropy)? != 0);
        flags.set(OperandFlags::HIGH, any(slot.high, entropy)? != 0);
        flags.set(OperandFlags::REUSE, slot.reuse.get(reuse) != 0);
        *operand = Operand::new(value(slot, entropy)?).with_flags(flags);
    }
    let noise: u128 = if entropy.arbitrary()? { entropy.arbitrary()? } else { 0 };
    instruction.ignored =
        form::halves((noise & !common.reuse.place(u32::MAX) | reuse) & shape.ignored);
    Ok(instruction)
}

fn any(field: Bits, entropy: &mut Unstructured) -> Result<u32> {
    entropy.int_in_range(0..=field.maximum())
}

fn control(common: &Common, entropy: &mut Unstructured) -> Result<Control> {
    let mut barrier = |field: Bits| {
        any(field, entropy).map(|value| (value != field.maximum()).then_some(value as u8))
    };
    let (write_barrier, read_barrier) =
        (barrier(common.write_barrier)?, barrier(common.read_barrier)?);
    let yields = entropy.arbitrary()?;
    let stall = match yields {
        true => any(common.stall, entropy)? as u8,
        false => entropy.int_in_range(common.stall_without_yield.clone())?,
    };
    Ok(Control {
        stall,
        yields,
        write_barrier,
        read_barrier,
        wait_mask: any(common.wait_mask, entropy)? as u8,
    })
}

/// A word with reuse bits that go with `control`.
fn reuse_bits(
    common: &Common,
    shape: &Shape,
    control: Control,
    entropy: &mut Unstructured,
) -> Result<u128> {
    Ok(match control {
        Control { yields: false, .. } => {
            common.reuse.place(any(common.reuse, entropy)?) & !shape.ignored
        }
        Control { stall: 0, .. } => 0,
        _ => common.reuse.place(entropy.int_in_range(common.reuse_with_yield.clone())?.into()),
    })
}

fn value(slot: &Slot, entropy: &mut Unstructured) -> Result<Value> {
    Ok(match slot.codec {
        Codec::Register(file) => {
            let file = RegisterFile(file);
            Value::Register(Register::new(
                file,
                register::number(file, slot.value, any(slot.value, entropy)?),
                1,
            ))
        }
        Codec::Integer => Value::Immediate(any(slot.value, entropy)?),
        Codec::Float32 => Value::Float32(float_bits(entropy)?),
        Codec::Constant => {
            Value::Constant(c(any(slot.bank, entropy)? as u8, offset(slot, entropy)?))
        }
        Codec::Bindless => {
            let handle = register::number(RegisterFile::UR, slot.bank, any(slot.bank, entropy)?);
            Value::Constant(cx(handle as u8, offset(slot, entropy)?))
        }
    })
}

fn offset(slot: &Slot, entropy: &mut Unstructured) -> Result<i32> {
    let (least, most) = codec::offsets(slot);
    Ok(entropy.int_in_range(least / WORD..=most / WORD)? * WORD)
}

/// Favours what uniform bits would seldom give: zeros, subnormals, whole numbers, infinities and NaNs.
fn float_bits(entropy: &mut Unstructured) -> Result<u32> {
    const EXPONENT: u32 = f32::INFINITY.to_bits();
    const SIGN: u32 = (-0f32).to_bits();
    let bits: u32 = entropy.arbitrary()?;
    let short = bits & 0xffc0_0000;
    let choices =
        [bits, bits, short, short | EXPONENT, bits | EXPONENT, bits & !EXPONENT, bits & SIGN];
    entropy.choose(&choices).copied()
}
