//! One operand to and from its bits.

use gpuisa_tables::sass::{Field, Kind, Slot, Table, Word, entry, style};

use super::address::layout;
use super::fault::Fault;
use super::{Address, Keyword, Space, Suffix, c, cx, register};
use crate::types::operand::SUFFIX_FLAGS;
use crate::{Operand, OperandFlags, Register, RegisterFile, Value};

/// The flags of [`Slot::flags`].
pub(super) const FLAGS: [OperandFlags; 4] =
    [OperandFlags::NEG, OperandFlags::ABS, OperandFlags::NOT, OperandFlags::REUSE];

pub(super) fn read(slot: Slot, word: &Word) -> Operand {
    let number = slot.value().get(word);
    // `NEG` and `ABS` are the two lowest flags, and `NOT` and `REUSE` another two in a row.
    let set = u16::from(slot.set_flags(word));
    let flags = OperandFlags::from_bits_retain((set & 3) | ((set >> 2) * OperandFlags::NOT.bits()));
    let name = slot.names().map_or(entry::EMPTY, |names| names.get(word));
    let operand = match slot.kind() {
        Kind::Register(file) => {
            let file = RegisterFile(file);
            Register::new(file, register::number(slot.isa, file, number), 1).into()
        }
        Kind::Keyword if name == entry::EMPTY => return Operand::OFF,
        Kind::Keyword => return Value::Keyword(Keyword(name)).into(),
        _ => read_other(slot, word, number),
    };
    operand.with_flags(flags | Suffix(name as u8).flags())
}

fn read_other(slot: Slot, word: &Word, number: i64) -> Operand {
    let term = |index, file: Option<RegisterFile>| {
        let code = slot.term(index).get(word);
        file.map_or(code as u16, |file| register::number(slot.isa, file, code)) as u8
    };
    Operand::new(match slot.kind() {
        Kind::Constant => Value::Constant(c(term(0, None), number as i32)),
        Kind::Bindless => Value::Constant(cx(term(0, Some(RegisterFile::UR)), number as i32)),
        Kind::Address(mode) => {
            let (first, second) = term_files(mode);
            let second = second.map(|file| term(1, Some(file)));
            Value::Address(Address::pack(mode, term(0, first), second, number as i32))
        }
        _ => immediate(slot, number),
    })
}

/// The register files of the first term of a kind of address, unless that is a bank, and of its second.
pub(super) fn term_files(mode: u8) -> (Option<RegisterFile>, Option<RegisterFile>) {
    let (space, [bank, base, uniform]) = layout(mode).unwrap_or_default();
    let sum = if base { RegisterFile::R } else { RegisterFile::UR };
    match bank {
        true => ((space != Space::Constant as u8).then_some(RegisterFile::UR), Some(sum)),
        false => (Some(sum), (base && uniform).then_some(RegisterFile::UR)),
    }
}

/// The value of an immediate or a branch whose field holds `number`.
pub(super) fn immediate(slot: Slot, number: i64) -> Value {
    let fits_signed = i32::try_from(number).is_ok();
    match slot.kind() {
        Kind::Branch if fits_signed => Value::Branch(number as i32),
        Kind::Integer if slot.value().is_signed() && fits_signed => Value::Immediate(number as u32),
        Kind::Integer if !slot.value().is_signed() && number >> 32 == 0 => {
            Value::Immediate(number as u32)
        }
        Kind::F16 => Value::Float16(number as u16),
        Kind::BF16 => Value::BFloat16(number as u16),
        Kind::F32 => Value::Float32(number as u32),
        Kind::F64 if number as u32 == 0 => Value::Float64High((number >> 32) as u32),
        _ => Value::Wide,
    }
}

/// The inverse of [`immediate`], but for `Value::Wide`.
pub(super) fn number(slot: Slot, value: Value) -> Option<i64> {
    Some(match (slot.kind(), value) {
        (Kind::Integer, Value::Immediate(bits)) if slot.value().is_signed() => (bits as i32).into(),
        (Kind::Integer, Value::Immediate(bits)) | (Kind::F32, Value::Float32(bits)) => bits.into(),
        (Kind::Branch, Value::Branch(offset)) => offset.into(),
        (Kind::F16, Value::Float16(bits)) | (Kind::BF16, Value::BFloat16(bits)) => bits.into(),
        (Kind::F64, Value::Float64High(bits)) => i64::from(bits) << 32,
        _ => return None,
    })
}

/// Puts `operand` into `word`, which already holds the earlier operands and the bits of a wide value.
pub(super) fn write(slot: Slot, operand: Operand, word: &mut Word) -> Result<(), Fault> {
    let mut name = operand.suffix().map_or(entry::EMPTY, |suffix| suffix.0.into());
    match (slot.kind(), operand.value()) {
        (Kind::Register(file), Value::Register(register)) if register.file.0 == file => {
            if register.count != 1 {
                return Err(Fault::Count);
            }
            write_register(slot, (slot.value(), style::ECHO), register.file, register.first, word)?;
        }
        (Kind::Keyword, Value::Keyword(Keyword(number @ 1..))) if name == entry::EMPTY => {
            name = number
        }
        (Kind::Keyword, Value::Off) if name == entry::EMPTY => {}
        _ => write_other(slot, operand, word)?,
    }
    let mut left = operand.flags();
    for (flag, bit) in FLAGS.into_iter().zip(slot.flags()) {
        if !bit.set(word, left.contains(flag)) {
            return Err(Fault::Flag(flag));
        }
        left.remove(flag);
    }
    if left != (left & SUFFIX_FLAGS).suffix().map_or(OperandFlags::empty(), Suffix::flags) {
        return Err(Fault::Flag(left));
    }
    match slot.names() {
        None if name == entry::EMPTY => Ok(()),
        Some(names) if write_name(names, name, word) => Ok(()),
        _ if slot.kind() == Kind::Keyword => Err(Fault::Keyword),
        _ => Err(Fault::Suffix),
    }
}

/// Of several values with one name, the word keeps the one that it has, or else gets the first.
fn write_name(names: Table, name: u16, word: &mut Word) -> bool {
    let set = |value| names.field().set(word, value as i64);
    name != entry::ILLEGAL
        && names.entries().items().position(|entry| entry == name).is_some_and(set)
}

fn write_register(
    slot: Slot,
    (field, echo): (Field, u16),
    file: RegisterFile,
    number: u16,
    word: &mut Word,
) -> Result<(), Fault> {
    match register::code(slot.isa, file, number) {
        Some(code) if slot.has(echo) && field.get(word) != code => Err(Fault::Echo),
        Some(code) if field.set(word, code) => Ok(()),
        Some(_) if field.reach() == 0 => Err(Fault::Echo),
        _ => Err(Fault::Register(file)),
    }
}

fn write_term(
    slot: Slot,
    index: usize,
    file: Option<RegisterFile>,
    number: u8,
    word: &mut Word,
) -> Result<(), Fault> {
    let echo = if index == 0 { style::TERM_ECHO } else { 0 };
    match file {
        Some(file) => write_register(slot, (slot.term(index), echo), file, number.into(), word),
        None => slot.term(index).set(word, number.into()).then_some(()).ok_or(Fault::Bank),
    }
}

/// Puts in the terms of what is in square brackets, and gives the offset.
fn write_terms(slot: Slot, operand: Operand, word: &mut Word) -> Result<i32, Fault> {
    let ((first, second), numbers, offset) = match (slot.kind(), operand.value()) {
        (kind @ (Kind::Constant | Kind::Bindless), Value::Constant(constant))
            if constant.bindless == (kind == Kind::Bindless) =>
        {
            (
                (constant.bindless.then_some(RegisterFile::UR), None),
                [constant.bank, 0],
                constant.offset(),
            )
        }
        (Kind::Address(mode), Value::Address(address)) if address.mode == mode => {
            (term_files(mode), [address.first, address.rest as u8], address.offset())
        }
        _ => return Err(Fault::Kind),
    };
    let terms = [first, second].into_iter().zip(numbers).take(1 + usize::from(second.is_some()));
    for (index, (file, number)) in terms.enumerate() {
        write_term(slot, index, file, number, word)?;
    }
    Ok(offset)
}

fn write_other(slot: Slot, operand: Operand, word: &mut Word) -> Result<(), Fault> {
    let value = operand.value();
    let number = match (slot.kind(), value) {
        (Kind::Constant | Kind::Bindless | Kind::Address(_), _) => {
            match write_terms(slot, operand, word)? {
                offset if offset >= 0 || slot.value().is_signed() || slot.value().reach() < 32 => {
                    offset.into()
                }
                offset => (offset as u32).into(),
            }
        }
        (Kind::Integer | Kind::Branch | Kind::F64, Value::Wide) => {
            let is_wide = immediate(slot, slot.value().get(word)) == Value::Wide;
            return is_wide.then_some(()).ok_or(Fault::Kind);
        }
        _ => number(slot, value).ok_or(Fault::Kind)?,
    };
    match slot.has(style::ECHO) {
        true => (slot.value().get(word) == number).then_some(()).ok_or(Fault::Echo),
        false => slot.value().set(word, number).then_some(()).ok_or(Fault::Range),
    }
}
