//! Printing operands.

use gpuisa_tables::amd::{Codec, Number, Rules, Slot, SlotTraits};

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

/// Writes `v7`, `s[2:3]` or `64`, and tells whether the operand was such a one. These kinds follow each
/// other at random, so it picks among them with as few branches as it can.
#[inline]
fn write_plain(operand: Operand, out: &mut Writer) -> bool {
    const SGPR_TAG: u8 = tag::register(RegisterFile::S.0);
    let (first, more) = (operand.payload(), u32::from(operand.count().saturating_sub(1)));
    let is_sgpr = (operand.tag() == SGPR_TAG) & (first & (more | more >> 1) & 3 == 0);
    let is_register = (operand.tag() == VGPR_TAG) | is_sgpr;
    if !(is_register | (operand.tag() == tag::INLINE_INTEGER)) | (first > 255 - more) {
        return false;
    }
    let letter = if is_sgpr { b's' } else { b'v' };
    let (digits, length) = small_decimal(first as u8);
    if more == 0 {
        let text = if is_register { digits << 8 | u32::from(letter) } else { digits };
        out.padded(&text.to_le_bytes(), (length + u32::from(is_register)) as usize);
    } else {
        let (last, last_length) = small_decimal((first + more) as u8);
        out.bytes(&[letter, b'[']).padded(&digits.to_le_bytes(), length as usize);
        out.byte(b':').padded(&last.to_le_bytes(), last_length as usize).byte(b']');
    }
    true
}

#[inline]
fn write_padded(text: &[u8; 8], length: usize, out: &mut Writer) {
    out.padded(text, length);
}

impl Context<'_> {
    #[inline]
    pub(super) fn operand(&self, slot: Slot, operand: Operand, out: &mut Writer) {
        let is_bare = operand.flags().is_empty() & !slot.is(SlotTraits::HALF);
        if !(is_bare && write_plain(operand, out)) {
            self.with_flags(slot, operand, out);
        }
    }

    #[inline(never)]
    fn with_flags(&self, slot: Slot, operand: Operand, out: &mut Writer) {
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

    #[inline(always)]
    fn value(&self, slot: Slot, operand: Operand, out: &mut Writer) {
        match operand.value() {
            _ if write_plain(operand, out) => {}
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
        // These two stand in a third of all compiled instructions.
        let suffix = if register.count == 1 { 3 } else { 0 };
        match (register.file, register.first) {
            (RegisterFile::VCC, 0) => return write_padded(b"vcc_lo  ", 3 + suffix, out),
            (RegisterFile::EXEC, 0) => return write_padded(b"exec_lo ", 4 + suffix, out),
            _ => {}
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
                self.number(format.style, modifiers::number(format, slot.bits, bits), out);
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
