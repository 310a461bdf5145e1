//! From bytes to an instruction.

use gpuisa_tables::amd::{
    AddressBytes, Codec, FIRST_AGPR, FIRST_VGPR, Isa, ModifierTraits, Shape, Slot, Words,
};

use super::modifiers::{self, Values};
use super::registers::{HIGH_HALF, has_room, operand_of};
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, form, ignored, v};
use crate::types::error::Detail;
use crate::types::instruction::Extra;
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Form, Instruction, Modifier, Operand, OperandFlags, Target, Value};

/// What is wrong with a word whose form is known. It takes less stack than an error.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    Reserved(u8),
    Operand(u8),
    Modifier(Modifier),
    SecondOpcode,
}

pub(crate) fn decode(isa: &Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    let mut instruction = Instruction::unread(target);
    decode_into(isa, code, &mut instruction).map(|()| instruction)
}

/// Without a copy of the instruction on the stack. `out` gives the target.
pub(crate) fn decode_into(isa: &Isa, code: &[u8], out: &mut Instruction) -> Result<(), Error> {
    let (words, target) = (scan::load(code), out.target());
    let Some((id, shape)) = scan::identify(isa, form::presence(isa, target.conditions()), &words)
    else {
        return Err(scan::unidentified(isa, target, &words, code.len()));
    };
    let form = Form { target, opcode: form::opcode(isa, id), id };
    *out = Instruction::blank(form, shape.kind().length, Extra::amd([0; 2], None));
    match read(isa, shape, &words, out) {
        Ok(()) if out.length() <= code.len() => Ok(()),
        Ok(()) => Err(Error::truncated(out.length())),
        Err(fault) => Err(explain(isa, fault, form, &words, code.len())),
    }
}

fn read(isa: &Isa, shape: Shape, words: &Words, out: &mut Instruction) -> Result<(), Fault> {
    let (kind, mut literal_size) = (shape.kind(), 0);
    read_operation(isa, shape, words, &mut literal_size, out)?;
    if kind.paired != 0 {
        let presence = form::presence(isa, out.target().conditions());
        let (id, second) =
            scan::find_in(isa, kind.paired, presence, words).ok_or(Fault::SecondOpcode)?;
        out.extra = Extra::amd([0; 2], Some(id));
        read_operation(isa, second, words, &mut literal_size, out)?;
    }
    ignored::read(isa, words, out);
    if literal_size != 0 {
        let word =
            |index: u8| words.starting_at(kind.length.wrapping_add(index * 4).wrapping_mul(8));
        let literal = [word(0), if literal_size > WORD { word(1) } else { 0 }];
        out.extra = Extra::amd(literal, out.paired_id());
        out.length += literal_size as u8;
    }
    Ok(())
}

/// Adds one operation's modifiers and operands, and notes the size of its literal.
fn read_operation(
    isa: &Isa,
    shape: Shape,
    words: &Words,
    literal_size: &mut usize,
    out: &mut Instruction,
) -> Result<(), Fault> {
    for index in shape.framed_words() {
        let frame = shape.frame(index);
        if let wrong @ 1.. = (words[index] ^ frame.blank()) & frame.reserved() {
            return Err(Fault::Reserved((index as u32 * u32::BITS + wrong.trailing_zeros()) as u8));
        }
    }
    let values = read_modifiers(isa, shape, words)?;
    let widths = Widths { shape, conditions: out.target().conditions(), values };
    values.add_to(out);

    for slot in shape.operands() {
        let fault = Fault::Operand(out.operand_count);
        let operand = read_operand(isa, &widths, slot, words, out).ok_or(fault)?;
        if operand.tag() == tag::LITERAL {
            let code = isa.codes.meaning(slot.code(words.get(slot.field.bits)));
            let size = scan::size_of_literal(code.class);
            if core::mem::replace(literal_size, size) | size != size {
                return Err(fault);
            }
        }
        out.push_operand(operand.with_flags(operand.flags() | read_flags(slot, words)));
    }
    Ok(())
}

pub(super) fn read_modifiers(isa: &Isa, shape: Shape, words: &Words) -> Result<Values, Fault> {
    let mut values = Values::defaults(shape);
    for field in shape.modifiers() {
        let bits = words.get(field.bits);
        if bits == field.default.into() || field.is(ModifierTraits::FIXED) {
            continue;
        }
        if !modifiers::has_meaning(isa, field.format, bits) {
            return Err(Fault::Modifier(modifiers::name(field)));
        }
        values.set(modifiers::name(field), modifiers::number(field.format, field.bits, bits));
    }
    Ok(values)
}

fn read_operand(
    isa: &Isa,
    widths: &Widths,
    slot: Slot,
    words: &Words,
    out: &mut Instruction,
) -> Option<Operand> {
    let bits = words.get(slot.field.bits);
    let (mut code, mut flags, count) = (slot.code(bits), OperandFlags::empty(), widths.count(slot));
    match slot.codec {
        Codec::Code if count == 0 => return Some(Operand::OFF),
        Codec::Code if code >= FIRST_VGPR && words.has(slot.field.agpr_bit) => {
            code += FIRST_AGPR - FIRST_VGPR
        }
        Codec::HalfCode if code >= FIRST_VGPR + HIGH_HALF => {
            (code, flags) = (code - HIGH_HALF, OperandFlags::HIGH);
        }
        Codec::Opposite => code |= !out.operands.first()?.payload() & 1,
        Codec::Enabled(bit) if !words.has(bit) => return Some(Operand::OFF),
        Codec::Code | Codec::HalfCode | Codec::Enabled(_) => {}
        Codec::Immediate(format) => {
            let has_meaning = modifiers::has_meaning(isa, format, bits);
            return has_meaning.then(|| Operand::pack(tag::IMMEDIATE, 0, bits));
        }
        Codec::Branch => return Some(Value::Branch(i32::from(bits as i16) * WORD as i32).into()),
        Codec::Off => return Some(Operand::OFF),
        Codec::Wait => return Some(Value::Wait(wait::decode(isa.symbols, bits)).into()),
        Codec::Addresses(others) => return read_addresses(widths, bits, others, words, out),
    }
    let code = isa.codes.meaning(code);
    let fits = slot.accepts.intersects(code.class) & has_room(code, count);
    fits.then(|| operand_of(code, count).with_flags(flags))
}

/// A list of one is just that register.
fn read_addresses(
    widths: &Widths,
    first: u32,
    others: AddressBytes,
    words: &Words,
    out: &mut Instruction,
) -> Option<Operand> {
    let (mut list, length) = (AddressList::default(), widths.list_length(others));
    for index in 0..length {
        let number = index.checked_sub(1).map_or(first, |byte| words.get(others.field(byte)));
        list.push(v(number as u16).span(widths.entry_width(others, index))).ok()?;
    }
    let operand = list.as_only_entry().map_or(Value::Addresses, Value::Register);
    if operand == Value::Addresses {
        out.extra = Extra::Addresses(list);
    }
    let mut rest = widths.free_bytes(others).max(length.saturating_sub(1))..others.count;
    let is_rest_clear = rest.all(|byte| words.get(others.field(byte)) == 0);
    (is_rest_clear && widths.holds_list(others)).then_some(operand.into())
}

/// The flags in bits of their own. HIGH can also be part of the code.
fn read_flags(slot: Slot, words: &Words) -> OperandFlags {
    let bits = slot.field.flag_bits.iter().rev();
    OperandFlags::from_bits_retain(
        bits.fold(0, |flags, &bit| flags << 1 | u16::from(words.has(bit))),
    )
}

#[cold]
fn explain(isa: &Isa, fault: Fault, form: Form, words: &Words, available: usize) -> Error {
    let shape = form::shape(isa, form.id);
    let length = usize::from(shape.kind().length);
    if available < length {
        return Error::truncated(length);
    }
    let illegal = |message| {
        Error::new(ErrorKind::IllegalField, message).with(Detail::Opcode(form.target, form.opcode))
    };
    let error = match fault {
        Fault::SecondOpcode => return scan::unidentified(isa, form.target, words, available),
        Fault::Reserved(bit) => illegal("illegal field: {} reserves bit {}").with(bit),
        Fault::Modifier(modifier) => illegal("illegal field: {} has no such {}").with(modifier),
        Fault::Operand(index) => {
            illegal("illegal field: {} takes no such operand").at_operand(index.into())
        }
    };
    error.with_length(
        (length + scan::literal_size(isa, shape, words)).max(scan::likely_length(isa, words)),
    )
}
