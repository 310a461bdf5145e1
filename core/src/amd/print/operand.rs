//! Printing operands.

use gpuisa_tables::amd::{Codec, Number, Rules, Shape, Slot, SlotTraits};

use super::Context;
use crate::amd::constant;
use crate::amd::registers::{VGPR_TAG, alignment};
use crate::amd::scan::WORD;
use crate::amd::width;
use crate::amd::{InlineFloat, modifiers, write_register};
use crate::types::operand::tag;
use crate::types::writer::Writer;
use crate::{Operand, OperandFlags, Register, Value};

const FLOAT_TEXTS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

impl Context<'_> {
    pub(super) fn operands(&self, shape: Shape, operands: &[Operand], out: &mut Writer) {
        let mut separator = " ";
        for (slot, &operand) in shape.operands().zip(operands) {
            self.operand(slot, operand, out.text(separator));
            separator = if slot.is(SlotTraits::NO_COMMA) { " " } else { ", " };
        }
    }

    pub fn operand(&self, slot: Slot, operand: Operand, out: &mut Writer) {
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
        self.value(slot, operand, out.text(open));
        out.text(close);
    }

    fn value(&self, slot: Slot, operand: Operand, out: &mut Writer) {
        match operand.value() {
            Value::Register(register) => self.register(register, out),
            Value::InlineInteger(value) => drop(out.decimal(value.into())),
            other => self.other_value(slot, other, out),
        }
        if slot.is(SlotTraits::HALF) && operand.tag() == VGPR_TAG && self.names_halves() {
            out.text(if operand.flags().contains(OperandFlags::HIGH) { ".h" } else { ".l" });
        }
    }

    fn register(&self, mut register: Register, out: &mut Writer) {
        if !self.is_exact {
            // The hardware and llvm-mc both pass over the low bits of a scalar range.
            register.first &= !(alignment(register) - 1);
        }
        write_register(out, register);
    }

    fn other_value(&self, slot: Slot, value: Value, out: &mut Writer) {
        match (value, slot.codec) {
            (Value::InlineFloat(float), _) => {
                let number = width::widths(self.instruction, self.shape).number_in_text(slot);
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
            (Value::Wait(counts), _) => {
                crate::amd::symbolic::print_waits(self.isa.symbols, counts, out)
            }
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
