//! From bytes to an instruction.

use gpuisa_tables::amd::{Bits, Classes, Codec, Isa, Shape, Slot, Width};

use super::modifiers::{self, Values};
use super::registers::{FIRST_VGPR, HIGH_HALF, meaning, operand_of};
use super::scan::{self, Found, WORD};
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, WaitCounts, form, v};
use crate::error::Detail;
use crate::instruction::Extra;
use crate::operand::tag;
use crate::{Error, ErrorKind, Form, Instruction, Modifier, Operand, OperandFlags, Target, Value};

/// What is wrong with a word whose form is known. It is small, to keep the good path fast.
#[derive(Clone, Copy)]
enum Fault {
    Reserved(u8),
    Operand(u8),
    Modifier(Modifier),
    SecondOpcode,
}

#[inline]
pub(crate) fn decode(isa: &Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    let word = scan::load(code);
    let conditions = form::conditions(target);
    let Some(found) = scan::identify(isa, conditions, word) else {
        return Err(scan::unidentified(isa, target, word, code.len()));
    };
    let Found { id, opcode, shape } = found;
    let plain = Extra::Amd { literal: 0, paired: None };
    let mut instruction = Instruction::blank(Form { target, opcode, id }, shape.length, plain);
    match read(isa, conditions, shape, word, &mut instruction) {
        Ok(()) if instruction.length() <= code.len() => Ok(instruction),
        Ok(()) => Err(Error::truncated(instruction.length())),
        Err(fault) => Err(explain(isa, fault, target, found, word, code.len())),
    }
}

#[inline]
fn read(
    isa: &Isa,
    conditions: u16,
    shape: &'static Shape,
    word: u128,
    out: &mut Instruction,
) -> Result<(), Fault> {
    let mut classes = read_operation(isa, conditions, shape, word, out)?;
    let mut paired = None;
    if let Some(format) = shape.paired {
        let second = scan::find_in(isa, format, conditions, word).ok_or(Fault::SecondOpcode)?;
        classes |= read_second_operation(isa, conditions, second.shape, word, out)?;
        paired = Some(second.id);
    }
    if let Extra::Amd { .. } = out.extra {
        let has_literal = classes.contains(Classes::LITERAL);
        let next_word = word.wrapping_shr(u32::from(shape.length) * 8) as u32;
        out.extra = Extra::Amd { literal: if has_literal { next_word } else { 0 }, paired };
        out.length += WORD as u8 * u8::from(has_literal);
    }
    Ok(())
}

#[inline(never)]
fn read_second_operation(
    isa: &Isa,
    conditions: u16,
    shape: &'static Shape,
    word: u128,
    out: &mut Instruction,
) -> Result<Classes, Fault> {
    read_operation(isa, conditions, shape, word, out)
}

/// Appends one operation's operands, and gives the classes of their codes.
#[inline(always)]
fn read_operation(
    isa: &Isa,
    conditions: u16,
    shape: &'static Shape,
    word: u128,
    out: &mut Instruction,
) -> Result<Classes, Fault> {
    let unusual = word ^ shape.frame.usual;
    if unusual & shape.frame.reserved != 0 {
        return Err(Fault::Reserved((unusual & shape.frame.reserved).trailing_zeros() as u8));
    }
    out.add_ignored_bits(unusual & shape.frame.ignored);
    let widths = Widths { shape, conditions, values: read_modifiers(isa, shape, word)? };
    out.modifiers = [widths.values.bits, 0];

    let first = usize::from(out.operand_count);
    let mut classes = Classes::empty();
    for slot in shape.operands {
        let index = out.operand_count;
        let operand = if matches!(slot.codec, Codec::Code) && slot.width == Width::Fixed {
            let code =
                u32::from(slot.base) + slot.bits.get_low(word).wrapping_shl(slot.scale.into());
            read_code(isa, slot, code, widths.count(slot), &mut classes)
        } else {
            read_other(isa, &widths, slot, word, out, &mut classes)
        };
        out.push_operand(operand.ok_or(Fault::Operand(index))?);
    }
    if word & shape.frame.flags != 0 {
        for (operand, slot) in out.operands.iter_mut().skip(first).zip(shape.operands) {
            *operand = operand.with_flags(operand.flags() | read_flags(slot, word));
        }
    }
    Ok(classes)
}

#[inline]
fn read_modifiers(isa: &Isa, shape: &Shape, word: u128) -> Result<Values, Fault> {
    let mut values = Values::defaults(shape);
    if word & shape.modifiers.mask != shape.modifiers.usual {
        for field in shape.modifiers.fields.iter().filter(|field| !field.fixed) {
            let bits = field.bits.get(word);
            if !modifiers::has_meaning(isa, &field.format, bits) {
                return Err(Fault::Modifier(modifiers::name(field)));
            }
            values.set(modifiers::name(field), modifiers::number(&field.format, field.bits, bits));
        }
    }
    Ok(values)
}

#[inline]
fn read_code(
    isa: &Isa,
    slot: &Slot,
    code: u32,
    count: u8,
    classes: &mut Classes,
) -> Option<Operand> {
    let code = meaning(isa, code);
    *classes |= code.class;
    (slot.accepts.intersects(code.class) & (count <= code.room)).then(|| operand_of(code, count))
}

fn read_other(
    isa: &Isa,
    widths: &Widths,
    slot: &Slot,
    word: u128,
    out: &mut Instruction,
    classes: &mut Classes,
) -> Option<Operand> {
    let bits = slot.bits.get(word);
    let code = u32::from(slot.base) + bits.wrapping_shl(slot.scale.into());
    let mut register = |code| read_code(isa, slot, code, widths.count(slot), classes);
    let operand = match slot.codec {
        Codec::Immediate(format) => {
            return modifiers::has_meaning(isa, format, bits)
                .then(|| Operand::pack(tag::IMMEDIATE, 0, bits));
        }
        Codec::Branch => return Some(Value::Branch(i32::from(bits as i16) * WORD as i32).into()),
        Codec::Off => return Some(Operand::OFF),
        Codec::HalfCode if code >= FIRST_VGPR + HIGH_HALF => {
            return register(code - HIGH_HALF)
                .map(|operand| operand.with_flags(OperandFlags::HIGH));
        }
        Codec::Opposite => return register(code | !out.operands.first()?.payload() & 1),
        Codec::Wait => Value::Wait(wait::decode(isa.symbols, bits)).into(),
        Codec::Addresses(others) => {
            out.extra = Extra::Addresses(read_addresses(widths, bits, others, word)?);
            Value::Addresses.into()
        }
        Codec::Code if widths.count(slot) == 0 => Operand::OFF,
        Codec::Enabled(bit) if !is_set(word, bit) => Operand::OFF,
        Codec::Code | Codec::HalfCode | Codec::Enabled(_) => return register(code),
    };
    out.add_ignored_bits(word & spare_bits(isa, widths, slot, word));
    Some(operand)
}

fn read_addresses(widths: &Widths, first: u32, others: Bits, word: u128) -> Option<AddressList> {
    let mut list = AddressList::default();
    let numbers = [first as u8].into_iter().chain(others.get(word).to_le_bytes());
    for (number, count) in numbers.zip(widths.list_counts()) {
        list.push(v(number.into()).span(count)).ok()?;
    }
    list.registers().nth(1).map(|_| list)
}

/// The bits of an operand's field that its value in `word` leaves without meaning.
#[inline]
pub(super) fn spare_bits(isa: &Isa, widths: &Widths, slot: &Slot, word: u128) -> u128 {
    let is_on = |other: &&Slot| {
        other.bits == slot.bits && matches!(other.codec, Codec::Enabled(bit) if is_set(word, bit))
    };
    match slot.codec {
        Codec::Wait => slot.bits.place(!wait::encode(isa.symbols, WaitCounts::NONE).unwrap_or(0)),
        Codec::Code if widths.count(slot) == 0 => slot.bits.mask(),
        Codec::Enabled(_) if !widths.shape.operands.iter().any(is_on) => slot.bits.mask(),
        Codec::Addresses(others) => {
            let used = widths.list_counts().count().saturating_sub(1) as u32;
            others.place(u32::MAX.checked_shl(used * 8).unwrap_or(0))
        }
        _ => 0,
    }
}

#[inline]
fn is_set(word: u128, bit: u8) -> bool {
    word.checked_shr(bit.into()).is_some_and(|rest| rest & 1 == 1)
}

/// The flags in bits of their own. HIGH can also be part of the code.
#[inline]
fn read_flags(slot: &Slot, word: u128) -> OperandFlags {
    let flags = slot
        .flag_bits
        .iter()
        .rev()
        .fold(0, |flags, &bit| flags << 1 | u16::from(is_set(word, bit)));
    OperandFlags::from_bits_retain(flags)
}

#[cold]
fn explain(
    isa: &Isa,
    fault: Fault,
    target: Target,
    found: Found,
    word: u128,
    available: usize,
) -> Error {
    let Found { opcode, shape, .. } = found;
    if available < shape.length.into() {
        return Error::truncated(shape.length.into());
    }
    let illegal =
        |message| Error::new(ErrorKind::IllegalField, message).with(Detail::Opcode(target, opcode));
    let error = match fault {
        Fault::SecondOpcode => return scan::unidentified(isa, target, word, available),
        Fault::Reserved(bit) => illegal("illegal field: {} reserves bit {}").with(bit),
        Fault::Modifier(modifier) => illegal("illegal field: {} has no such {}").with(modifier),
        Fault::Operand(index) => {
            illegal("illegal field: {} takes no such operand").at_operand(index.into())
        }
    };
    let scanned =
        usize::from(shape.length) + WORD * usize::from(scan::has_literal(isa, shape, word));
    error.with_length(scanned.max(scan::likely_length(isa, word).unwrap_or(0)))
}
