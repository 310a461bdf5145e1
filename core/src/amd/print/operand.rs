//! Printing operands.

use gpuisa_tables::amd::{Codec, Number, Rules, Shape, Slot, SlotTraits};

use super::Context;
use crate::amd::constant;
use crate::amd::registers::{VGPR_TAG, alignment};
use crate::amd::scan::WORD;
use crate::amd::symbolic::wait;
use crate::amd::{InlineFloat, encode, modifiers, write_register};
use crate::operand::tag;
use crate::writer::{Writer, small_decimal};
use crate::{Operand, OperandFlags, Register, RegisterFile, Value};

const FLOAT_TEXTS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

/// What stands before an operand: its bytes from the lowest up, and how many they are.
#[derive(Clone, Copy)]
struct Separator(u64, u32);

impl Separator {
    const NONE: Self = Self(0, 0);
    const SPACE: Self = Self(b' ' as u64, 1);
    const COMMA: Self = Self(u16::from_le_bytes(*b", ") as u64, 2);

    /// Writes it, and up to six more bytes.
    #[inline(always)]
    fn write(self, text: u64, length: u32, out: &mut Writer) {
        let all = text.wrapping_shl(8 * self.1) | self.0;
        out.padded(&all.to_le_bytes(), (self.1 + length) as usize);
    }
}

/// Writes `v7`, `s[2:3]`, `64` or `vcc`, and tells whether the operand was such a one. These kinds
/// follow each other at random, so it picks among them with as few branches as it can.
#[inline(always)]
fn write_plain(separator: Separator, operand: Operand, out: &mut Writer) -> bool {
    const SGPR_TAG: u8 = tag::register(RegisterFile::S.0);
    let (first, count) = (operand.payload(), u32::from(operand.count()));
    let (is_sgpr, is_vgpr) = (operand.tag() == SGPR_TAG, operand.tag() == VGPR_TAG);
    let letter = u64::from(if is_sgpr { b's' } else { b'v' });
    let (digits, length) = small_decimal(first as u8);
    let is_register = is_sgpr | is_vgpr;
    if (is_register | (operand.tag() == tag::INLINE_INTEGER)) & (first | count << 7 < 256) {
        let text = if is_register { u64::from(digits) << 8 | letter } else { digits.into() };
        separator.write(text, length + u32::from(is_register), out);
        return true;
    }
    let more = count.wrapping_sub(1);
    if (is_vgpr | is_sgpr & (first & (more | more >> 1) & 3 == 0))
        & (first.saturating_add(count) <= 256)
    {
        let (last, last_length) = small_decimal(first.wrapping_add(more) as u8);
        separator.write(u64::from(digits) << 16 | u64::from(b'[') << 8 | letter, length + 2, out);
        let end = u64::from(b']').wrapping_shl(8 * last_length) | u64::from(last);
        Separator(b':'.into(), 1).write(end, last_length + 1, out);
        return true;
    }
    let is_vcc = (operand.tag() == tag::register(RegisterFile::VCC.0)) & (first == 0);
    if is_vcc {
        separator.write(u64::from_le_bytes(*b"vcc_lo\0\0"), if count == 1 { 6 } else { 3 }, out);
    }
    is_vcc
}

impl Context<'_> {
    #[inline(always)]
    pub(super) fn operands(&self, shape: Shape, operands: &[Operand], out: &mut Writer) {
        let mut separator = Separator::SPACE;
        for (index, (traits, &operand)) in shape.operand_traits().zip(operands).enumerate() {
            let is_special = traits.intersects(SlotTraits::HALF | SlotTraits::NO_COMMA);
            if !is_special && operand.flags().is_empty() && write_plain(separator, operand, out) {
                separator = Separator::COMMA;
                continue;
            }
            separator.write(0, 0, out);
            shape.operand(index).into_iter().for_each(|slot| self.operand(slot, operand, out));
            let has_comma = !traits.contains(SlotTraits::NO_COMMA);
            separator = if has_comma { Separator::COMMA } else { Separator::SPACE };
        }
    }

    #[inline(never)]
    pub(super) fn operand(&self, slot: Slot, operand: Operand, out: &mut Writer) {
        if operand.flags().is_empty() {
            return self.value(slot, operand, out);
        }
        let has = |flag| operand.flags().contains(flag);
        let is_vendor_lit =
            operand.tag() == tag::LITERAL && !self.is_exact && self.wrapper(slot).is_some();
        let (open, close) = match (has(OperandFlags::NEG), has(OperandFlags::ABS)) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // `-1` would be another constant than 1 with its sign bit flipped.
            (true, false) if operand.tag() < tag::REGISTER && !is_vendor_lit => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) if has(OperandFlags::SEXT) => ("sext(", ")"),
            (false, false) => ("", ""),
        };
        self.value(slot, operand, open.bytes().fold(&mut *out, Writer::byte));
        close.bytes().fold(out, Writer::byte);
    }

    fn value(&self, slot: Slot, operand: Operand, out: &mut Writer) {
        match operand.value() {
            _ if write_plain(Separator::NONE, operand, out) => {}
            Value::Register(register) => self.register(register, out),
            Value::InlineInteger(value) => drop(out.decimal(value.into())),
            other => self.other_value(slot, other, out),
        }
        if slot.is(SlotTraits::HALF) && operand.tag() == VGPR_TAG && self.names_halves() {
            out.text(if operand.flags().contains(OperandFlags::HIGH) { ".h" } else { ".l" });
        }
    }

    #[inline]
    fn register(&self, mut register: Register, out: &mut Writer) {
        if (register.file, register.first) == (RegisterFile::EXEC, 0) {
            out.padded(b"exec_lo ", if register.count == 1 { 7 } else { 4 });
            return;
        }
        if !self.is_exact {
            // The hardware and llvm-mc both pass over the low bits of a scalar range.
            register.first &= !(alignment(register) - 1);
        }
        write_register(out, register);
    }

    fn other_value(&self, slot: Slot, value: Value, out: &mut Writer) {
        match (value, slot.codec) {
            (Value::InlineFloat(float), _) => {
                let number = encode::widths(self.instruction, self.shape).number_in_text(slot);
                self.inline_float(number, float, out);
            }
            (Value::Literal, _) => self.literal(slot, out),
            (Value::Immediate(0), _)
                if self.shape.has(Rules::ZERO_OFFSET_IS_NULL) && slot.is(SlotTraits::OPTIONAL) =>
            {
                out.text("null");
            }
            (Value::Immediate(bits), Codec::Immediate(format)) => {
                self.number(format.style, modifiers::number(format, slot.field.bits, bits), out);
            }
            (Value::Branch(offset), _) => match self.printer.label {
                Some(label) => drop(out.text(label)),
                None => drop(out.decimal(((offset / WORD as i32) as u16).into())),
            },
            (Value::Wait(counts), _) => wait::print(self.isa.symbols, counts, out),
            (Value::Addresses, _) => {
                for (index, register) in
                    self.instruction.addresses().unwrap_or_default().registers().enumerate()
                {
                    self.register(register, out.text(if index == 0 { "[" } else { ", " }));
                }
                out.byte(b']');
            }
            _ => drop(out.text("off")),
        }
    }

    pub(super) fn inline_float(&self, number: Number, float: InlineFloat, out: &mut Writer) {
        match number {
            Number::I16 if !self.is_exact => out.hex(constant::F16.bits(float)),
            Number::F16Twice if self.is_exact => out.hex(constant::F16.bits(float) * 0x1_0001),
            Number::I64 | Number::F64 | Number::K64 if float == InlineFloat::InverseTwoPi => {
                out.text("0.15915494309189532")
            }
            _ => out.text(FLOAT_TEXTS.get(float as usize).unwrap_or(&"")),
        };
    }
}
