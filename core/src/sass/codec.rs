//! One operand to and from its bits.

use gpuisa_tables::sass::{Bits, Codec, Slot};

use super::{Constant, c, cx, register};
use crate::error::Detail;
use crate::{Error, ErrorKind, Operand, OperandFlags, Register, RegisterFile, Value};

/// A constant's offset is held in words of this many bytes.
pub(super) const WORD: i32 = 4;

/// The flags that SASS has, and where `slot` holds each.
#[inline]
pub(super) fn flag_fields(slot: &Slot) -> [(OperandFlags, Bits); 3] {
    [
        (OperandFlags::NOT, slot.not),
        (OperandFlags::HIGH, slot.high),
        (OperandFlags::REUSE, slot.reuse),
    ]
}

#[inline]
pub(super) fn read(slot: &Slot, word: u128) -> Operand {
    let bits = slot.value.get(word);
    let value = match slot.codec {
        Codec::Register(file) => {
            let file = RegisterFile(file);
            Value::Register(Register::new(file, register::number(file, slot.value, bits), 1))
        }
        Codec::Integer => Value::Immediate(bits),
        Codec::Float32 => Value::Float32(bits),
        Codec::Constant => {
            Value::Constant(c(slot.bank.get(word) as u8, signed(slot.value, bits) * WORD))
        }
        Codec::Bindless => {
            let handle = register::number(RegisterFile::UR, slot.bank, slot.bank.get(word));
            Value::Constant(cx(handle as u8, bits as i32 * WORD))
        }
    };
    let set = flag_fields(slot).into_iter().filter(|(_, field)| field.get(word) != 0);
    Operand::new(value).with_flags(set.map(|(flag, _)| flag).collect())
}

#[inline]
fn signed(field: Bits, bits: u32) -> i32 {
    let spare = u32::BITS - field.width();
    (bits.wrapping_shl(spare) as i32).wrapping_shr(spare)
}

/// Whether `value` is of the kind that `slot` holds, though it may not fit.
#[inline]
pub(super) fn is_of_kind(slot: &Slot, value: Value) -> bool {
    match (slot.codec, value) {
        (Codec::Register(file), Value::Register(register)) => register.file.0 == file,
        (Codec::Integer, Value::Immediate(_)) | (Codec::Float32, Value::Float32(_)) => true,
        (Codec::Constant, Value::Constant(constant)) => !constant.bindless,
        (Codec::Bindless, Value::Constant(constant)) => constant.bindless,
        _ => false,
    }
}

/// A word that holds only `operand`.
#[inline]
pub(super) fn write(slot: &Slot, operand: Operand) -> Result<u128, Error> {
    let mut word = match operand.value() {
        value if !is_of_kind(slot, value) => return Err(wrong_kind(slot)),
        Value::Register(Register { file, count: 1, first }) => {
            write_register(file, slot.value, first)?
        }
        Value::Immediate(bits) | Value::Float32(bits) => {
            slot.value.fit(bits).ok_or(refuse("the immediate does not fit"))?
        }
        Value::Constant(constant) => write_constant(slot, constant)?,
        _ => return Err(refuse("expected a single register")),
    };
    let mut left = operand.flags();
    for (flag, field) in flag_fields(slot) {
        if left.contains(flag) && field.width() != 0 {
            word |= field.place(1);
            left.remove(flag);
        }
    }
    if left.is_empty() { Ok(word) } else { Err(wrong_flags(left)) }
}

fn write_register(file: RegisterFile, field: Bits, number: u16) -> Result<u128, Error> {
    register::place(file, field, number).ok_or_else(|| {
        refuse("the register's number must be from 0 to {}").with(field.maximum().saturating_sub(1))
    })
}

fn write_constant(slot: &Slot, constant: Constant) -> Result<u128, Error> {
    let bank = match constant.bindless {
        true => write_register(RegisterFile::UR, slot.bank, constant.bank.into())?,
        false => slot.bank.fit(constant.bank.into()).ok_or_else(|| {
            refuse("the bank must be from 0 to {}").with(Detail::Hex(slot.bank.maximum().into()))
        })?,
    };
    let (least, most) = offsets(slot);
    if !(least..=most).contains(&constant.offset()) || constant.offset() % WORD != 0 {
        let message = "the offset must be a multiple of 4 from {} to {}";
        return Err(refuse(message).with(least).with(most));
    }
    Ok(bank | slot.value.place((constant.offset() / WORD) as u32))
}

/// The least and the greatest offset of a constant, in bytes.
pub(super) fn offsets(slot: &Slot) -> (i32, i32) {
    let most = slot.value.maximum() as i32;
    let least = if slot.codec == Codec::Constant { -(most / 2) - 1 } else { 0 };
    (least * WORD, (least + most) * WORD)
}

pub(super) const fn refuse(message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message)
}

#[cold]
pub(super) fn wrong_kind(slot: &Slot) -> Error {
    refuse(match slot.codec {
        Codec::Register(file) => match RegisterFile(file) {
            RegisterFile::R => "expected a register, such as R0",
            RegisterFile::UR => "expected a uniform register, such as UR4",
            _ => "expected a predicate, such as P0",
        },
        Codec::Integer => "expected an integer",
        Codec::Float32 => "expected a float, or its bits",
        Codec::Constant => "expected a constant, such as c[0x0][0x160]",
        Codec::Bindless => "expected a constant, such as cx[UR4][0x0]",
    })
}

#[cold]
fn wrong_flags(flags: OperandFlags) -> Error {
    refuse(match flags {
        OperandFlags::REUSE => "this operand cannot take .reuse",
        OperandFlags::HIGH => "this operand cannot take .H1",
        OperandFlags::NOT => "this operand cannot be inverted",
        OperandFlags::NEG => "this operand cannot be negated",
        OperandFlags::ABS => "this operand cannot take an absolute value",
        _ => "this operand cannot take these modifiers",
    })
}
