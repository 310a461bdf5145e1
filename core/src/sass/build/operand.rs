//! From one argument to the operand that a form holds.

use gpuisa_tables::sass::{Kind, Slot, Word, ZeroBase};

use super::super::address::{Terms, ZERO, layout};
use super::super::fault::Fault;
use super::super::{Address, RZ, Space, Suffix, codec};
use crate::types::argument::Given;
use crate::types::float::{FloatFormat, narrow};
use crate::{Argument, Operand, OperandFlags, Value};

/// Whether an argument is of the kind that `slot` holds, though it may not fit.
pub(in super::super) fn is_of_kind(slot: Slot, given: &Given) -> bool {
    use Kind::*;
    match (slot.kind(), given) {
        (Register(file), Given::Value(Value::Register(register))) => register.file.0 == file,
        (Register(_), _) | (_, Given::Value(Value::Register(_))) => false,
        (Keyword, Given::Value(Value::Keyword(_) | Value::Off)) => true,
        (Constant, Given::Value(Value::Constant(constant))) => !constant.bindless,
        (Bindless, Given::Value(Value::Constant(constant))) => constant.bindless,
        (Address(mode), Given::Value(value)) => {
            !matches!(address(slot, mode, *value), Err(Fault::Kind))
        }
        (F16 | BF16 | F64, Given::Value(Value::Float32(bits))) => {
            !f32::from_bits(*bits).is_finite()
        }
        (_, Given::Value(value)) => codec::number(slot, *value).is_some(),
        (Integer | Branch, Given::Float(_) | Given::TextFloat(_)) | (_, Given::Label(_)) => false,
        (Integer | Branch | F16 | BF16 | F32 | F64, _) => true,
        _ => false,
    }
}

/// Puts an argument into `word`. A branch's number counts from `origin`.
#[inline(never)]
pub(in super::super) fn fit(
    slot: Slot,
    argument: &Argument,
    origin: i64,
    word: &mut Word,
) -> Result<Operand, Fault> {
    let value = match (slot.kind(), argument.given()) {
        (Kind::Register(_), Given::Value(Value::Register(register))) => {
            Value::Register(register.span(1))
        }
        (Kind::Address(mode), Given::Value(value)) => Value::Address(address(slot, mode, value)?),
        (
            Kind::Register(_) | Kind::Keyword | Kind::Constant | Kind::Bindless,
            Given::Value(value),
        ) => value,
        (_, given) => {
            let number = number(slot, given, origin)?;
            let value = codec::immediate(slot, number);
            let is_whole = match value {
                Value::Wide => slot.value().set(word, number),
                _ => codec::number(slot, value) == Some(number),
            };
            is_whole.then_some(value).ok_or(Fault::Range)?
        }
    };
    let operand = Operand::new(value)
        .with_flags(argument.flags() | unprinted_suffix(slot, value, argument.flags()));
    codec::write(slot, operand, word).map(|()| operand)
}

/// The suffix that an address needs, where text does not show it behind `RZ`.
fn unprinted_suffix(slot: Slot, value: Value, given: OperandFlags) -> OperandFlags {
    let is_unprinted = matches!(slot.zero_base(), ZeroBase::Absolute | ZeroBase::Number)
        && given.suffix().is_none()
        && matches!(value, Value::Address(address) if address.base() == Some(RZ));
    let least =
        slot.names().filter(|_| is_unprinted).and_then(|names| names.entries().items().min());
    Suffix(least.unwrap_or(0) as u8).flags()
}

/// A caller may name a wide operand by its first register, or by all of them.
pub(in super::super) fn check_count(
    slot: Slot,
    argument: &Argument,
    word: &Word,
) -> Result<(), Fault> {
    match argument.given() {
        Given::Value(Value::Register(register))
            if ![1, slot.width(0, word)].contains(&register.count) =>
        {
            Err(Fault::Count)
        }
        _ => Ok(()),
    }
}

/// The number that an immediate's field holds.
fn number(slot: Slot, given: Given, origin: i64) -> Result<i64, Fault> {
    let integer = match (slot.kind(), given) {
        (Kind::F16 | Kind::BF16 | Kind::F64, Given::Value(Value::Float32(bits))) => {
            return special(slot, bits);
        }
        (_, Given::Value(value)) => return codec::number(slot, value).ok_or(Fault::Kind),
        (_, Given::Bits(bits)) => bits as i64,
        (
            Kind::Integer | Kind::Branch,
            Given::Integer(value) | Given::TextInteger(value) | Given::TextAddress(value),
        ) => value,
        (_, Given::Float(value)) => return float(slot, value, false),
        (_, Given::TextFloat(value)) => return float(slot, value, true),
        // nvdisasm prints 1.0 as `1`.
        (_, Given::TextInteger(value)) => return float(slot, value as f64, true),
        _ => return Err(Fault::Kind),
    };
    // A word is the same with or without a sign.
    let is_word =
        slot.value().reach() == 32 && (i32::MIN.into()..=u32::MAX.into()).contains(&integer);
    Ok(match slot.kind() {
        Kind::Branch => integer.wrapping_sub(origin),
        Kind::Integer if is_word && slot.value().is_signed() => (integer as i32).into(),
        Kind::Integer if is_word => (integer as u32).into(),
        _ => integer,
    })
}

fn float(slot: Slot, value: f64, rounds: bool) -> Result<i64, Fault> {
    let format = match slot.kind() {
        Kind::F16 => FloatFormat::F16,
        Kind::BF16 => FloatFormat::BF16,
        Kind::F32 => FloatFormat::F32,
        Kind::F64 if rounds && !value.is_finite() => return Err(Fault::Overflow),
        Kind::F64 => return Ok(value.to_bits() as i64),
        _ => return Err(Fault::Kind),
    };
    match narrow(value, format) {
        narrowed if rounds && (narrowed.overflow || !value.is_finite()) => Err(Fault::Overflow),
        narrowed if rounds || narrowed.exact => Ok(narrowed.bits.into()),
        _ => Err(Fault::Inexact),
    }
}

/// The infinity or the plain NaN of another format that the bits of an `f32` stand for.
fn special(slot: Slot, bits: u32) -> Result<i64, Fault> {
    let (width, fraction_bits) = float_widths(slot.kind());
    let infinity = (1u64 << (width - 1)) - (1 << fraction_bits);
    let fraction = match (bits & !(1 << 31)) ^ f32::INFINITY.to_bits() {
        0 => 0,
        1 => 1u64.wrapping_shl(slot.value().shift()),
        0x40_0000 => 1 << (fraction_bits - 1),
        _ => return Err(Fault::Kind),
    };
    Ok((u64::from(bits >> 31) << (width - 1) | infinity | fraction) as i64)
}

/// How many bits a float has, and how many of them are its fraction.
pub(in super::super) fn float_widths(kind: Kind) -> (u32, u32) {
    match kind {
        Kind::F16 => (16, 10),
        Kind::BF16 => (16, 7),
        Kind::F32 => (32, 23),
        _ => (64, 52),
    }
}

/// The address of this mode that `value` stands for: text leaves out `RZ` where the form says so.
fn address(slot: Slot, mode: u8, value: Value) -> Result<Address, Fault> {
    let mut terms = match value {
        Value::Address(address) => address.checked_terms()?,
        Value::Constant(constant) => Terms::of_constant(constant),
        _ => return Err(Fault::Kind),
    };
    let (space, [_, has_base, _]) = layout(mode).ok_or(Fault::Kind)?;
    let [bank, base, uniform] = &mut terms.numbers;
    if slot.zero_base() != ZeroBase::Kept {
        if has_base {
            *base = base.or(ZERO);
        } else if uniform.is_none() && base.or(ZERO) == ZERO {
            (*base, *uniform) = (None, ZERO);
        }
    }
    if space == Space::Hidden as u8 && terms.space == Space::Memory && bank.or(*uniform).is_none() {
        return Err(Fault::Hidden);
    }
    let reach = slot.value().reach();
    let is_absolute = matches!(slot.zero_base(), ZeroBase::Absolute | ZeroBase::Number);
    if is_absolute
        && base.xor(*uniform) == ZERO
        && slot.value().is_signed()
        && terms.offset.checked_shr(reach) == Some(0)
    {
        let spare = 32u32.wrapping_sub(reach);
        terms.offset = terms.offset.wrapping_shl(spare).wrapping_shr(spare);
    }
    match (terms.pack(), Terms { offset: 0, ..terms }.pack()) {
        (address, _) if address.mode == mode => Ok(address),
        (_, plain) if plain.mode == mode => Err(Fault::Range),
        _ => Err(Fault::Kind),
    }
}
