//! From bytes to an instruction.

use gpuisa_tables::amd::{Bits, Codec, Isa, Shape, Slot};

use super::lanes::{self, Reading};
use super::modifiers::{self, Values};
use super::registers::{FIRST_VGPR, HIGH_HALF, meaning, operand_of};
use super::scan::{self, Found, WORD};
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, WaitCounts, v};
use crate::error::Detail;
use crate::form::FormId;
use crate::instruction::Extra;
use crate::operand::tag;
use crate::{
    Error, ErrorKind, Form, Instruction, Modifier, Opcode, Operand, OperandFlags, Target, Value,
};

/// What is wrong with a word whose form is known. It is small, to keep the good path fast.
#[derive(Clone, Copy)]
enum Fault {
    Reserved(u8),
    Operand(u8),
    Modifier(Modifier),
    SecondOpcode,
}

#[inline(always)]
pub(crate) fn decode(isa: &Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    // Each load here waits for the one before, so the shape itself is left alone.
    if let Some((bytes, _)) = code.split_first_chunk::<{ 3 * WORD }>()
        && let Some(word) = bytes.first_chunk().copied().map(u64::from_le_bytes)
        && let Some(format) = scan::format_of(isa, word.into())
        && let Some(index) = scan::row_of(format, word.into())
        && let Some(row) = isa.rows.get(usize::from(index))
        && let Some(lanes) = isa.lanes.get(usize::from(row.lanes))
        && lanes.is_whole & (word & lanes.mask == lanes.usual)
        && let Reading { operands, has_literal, is_sure: true } =
            lanes::read(isa, lanes, target.conditions(), word)
    {
        let form = Form {
            target,
            opcode: Opcode(row.opcode),
            id: FormId { row: index, shape: row.shape },
        };
        let (mut literal, mut length) = (0, format.length);
        if has_literal {
            // As a branch, this lets the next instruction start before the lanes are done.
            core::hint::cold_path();
            let next_word = bytes.get(length.into()..).and_then(<[u8]>::first_chunk);
            (literal, length) =
                (next_word.copied().map_or(0, u32::from_le_bytes), length + WORD as u8);
        }
        let blank = Instruction::blank(form, length, Extra::Amd { literal, paired: None });
        return Ok(Instruction {
            operands,
            modifiers: lanes::modifiers(lanes, word),
            operand_count: lanes.operand_count,
            ..blank
        });
    }
    decode_any(isa, target, code)
}

#[inline(never)]
fn decode_any(isa: &Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    let word = scan::load(code);
    let Some(found) = scan::identify(isa, target.conditions(), word) else {
        return Err(scan::unidentified(isa, target, word, code.len()));
    };
    let Found { id, opcode, shape } = found;
    let plain = Extra::Amd { literal: 0, paired: None };
    let mut instruction = Instruction::blank(Form { target, opcode, id }, shape.length, plain);
    match read(isa, shape, word, &mut instruction) {
        Ok(()) if instruction.length() <= code.len() => Ok(instruction),
        Ok(()) => Err(Error::truncated(instruction.length())),
        Err(fault) => Err(explain(isa, fault, target, found, word, code.len())),
    }
}

#[inline]
fn read(isa: &Isa, shape: &'static Shape, word: u128, out: &mut Instruction) -> Result<(), Fault> {
    let conditions = out.target().conditions();
    let (mut unread, mut has_literal) = (u8::MAX, false);
    if let Some(lanes) = isa.lanes.get(usize::from(shape.lanes))
        && lanes.operand_count > 1
        && let reading @ Reading { is_sure: true, .. } =
            lanes::read(isa, lanes, conditions, word as u64)
    {
        (out.operands, has_literal, unread) =
            (reading.operands, reading.has_literal, lanes.elsewhere);
    }
    out.operand_count = shape.operands.len() as u8;
    has_literal |= read_operation(isa, shape, word, 0, unread, out)?;
    if let Some(format) = shape.paired {
        let second = scan::find_in(isa, format, conditions, word).ok_or(Fault::SecondOpcode)?;
        out.operand_count += second.shape.operands.len() as u8;
        out.extra = Extra::Amd { literal: 0, paired: Some(second.id) };
        has_literal |= read_operation(isa, second.shape, word, shape.operands.len(), u8::MAX, out)?;
    }
    if has_literal {
        let literal = word.wrapping_shr(u32::from(shape.length) * 8) as u32;
        out.extra = Extra::Amd { literal, paired: out.paired_id() };
        out.length += WORD as u8;
    }
    Ok(())
}

/// Reads one operation, whose operands start at `first`: its modifiers, its flags, and the operands
/// that have a bit in `unread`. Tells whether one of those is the literal.
#[inline]
fn read_operation(
    isa: &Isa,
    shape: &'static Shape,
    word: u128,
    first: usize,
    mut unread: u8,
    out: &mut Instruction,
) -> Result<bool, Fault> {
    let unusual = word ^ shape.frame.usual;
    if unusual & shape.frame.reserved != 0 {
        return Err(Fault::Reserved((unusual & shape.frame.reserved).trailing_zeros() as u8));
    }
    out.add_ignored_bits(unusual & shape.frame.ignored);
    let widths = Widths {
        shape,
        conditions: out.target().conditions(),
        values: read_modifiers(isa, shape, word)?,
    };
    out.modifiers = [widths.values.bits, 0];

    let mut has_literal = false;
    while let Some(slot) =
        shape.operands.get(unread.trailing_zeros() as usize).filter(|_| unread != 0)
    {
        let index = first + unread.trailing_zeros() as usize;
        let operand = read_operand(isa, &widths, slot, word, out);
        let (place, operand) =
            out.operands.get_mut(index).zip(operand).ok_or(Fault::Operand(index as u8))?;
        *place = operand;
        has_literal |= operand.tag() == tag::LITERAL;
        unread &= unread - 1;
    }
    if word & shape.frame.flags != 0 {
        for (operand, slot) in out.operands.iter_mut().skip(first).zip(shape.operands) {
            *operand = operand.with_flags(operand.flags() | read_flags(slot, word));
        }
    }
    Ok(has_literal)
}

#[inline]
fn read_modifiers(isa: &Isa, shape: &Shape, word: u128) -> Result<Values, Fault> {
    let mut values = Values::defaults(shape);
    if word & shape.modifiers.mask != shape.modifiers.usual {
        for field in shape.modifiers.fields {
            let bits = field.bits.get(word);
            if bits == field.default.into() || field.fixed {
                continue;
            }
            if !modifiers::has_meaning(isa, &field.format, bits) {
                return Err(Fault::Modifier(modifiers::name(field)));
            }
            values.set(modifiers::name(field), modifiers::number(&field.format, field.bits, bits));
        }
    }
    Ok(values)
}

#[inline]
fn read_code(isa: &Isa, slot: &Slot, code: u32, count: u8) -> Option<Operand> {
    let code = meaning(isa, code);
    (slot.accepts.intersects(code.class) & (count <= code.room)).then(|| operand_of(code, count))
}

#[inline]
fn read_operand(
    isa: &Isa,
    widths: &Widths,
    slot: &Slot,
    word: u128,
    out: &mut Instruction,
) -> Option<Operand> {
    let bits = slot.bits.get(word);
    let code = u32::from(slot.base) + bits.wrapping_shl(slot.scale.into());
    let count = widths.count(slot);
    let register = |code| read_code(isa, slot, code, count);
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
        Codec::Code if count == 0 => Operand::OFF,
        Codec::Enabled(bit) if !is_set(word, bit) => Operand::OFF,
        Codec::Code | Codec::HalfCode | Codec::Enabled(_) => return register(code),
    };
    if bits != 0 || matches!(slot.codec, Codec::Addresses(_)) {
        out.add_ignored_bits(word & spare_bits(isa, widths, slot, word));
    }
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

/// The flags in bits of their own, which are all among the first 64. HIGH can also be part of the code.
#[inline]
fn read_flags(slot: &Slot, word: u128) -> OperandFlags {
    let flag = |bit: u8| (word as u64).wrapping_shr(bit.into()) as u16 & u16::from(bit != u8::MAX);
    OperandFlags::from_bits_retain(
        slot.flag_bits.iter().rev().fold(0, |flags, &bit| flags << 1 | flag(bit)),
    )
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
