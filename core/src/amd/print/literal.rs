//! Printing the literal.

use gpuisa_tables::amd::{Classes, Number, Slot};

use super::Context;
use crate::amd::constant::{self, Placed};
use crate::amd::encode;
use crate::amd::scan::WORD;
use crate::types::argument::{Given, Placement};
use crate::types::writer::Writer;
use crate::{Argument, OperandFlags, Value};

impl Context<'_> {
    fn is_long(&self) -> bool {
        encode::literal_size(self.instruction, self.shape) > WORD
    }

    /// The bits that llvm-mc prints. Of a double with a low word of zero, that is the high word.
    fn shown_bits(&self, number: Number) -> u64 {
        match (number, self.instruction.literal_bits()) {
            (Number::I16 | Number::F16, bits) => bits & 0xffff,
            (Number::F64 | Number::K64, bits) if self.is_long() && bits as u32 == 0 => bits >> 32,
            (_, bits) => bits,
        }
    }

    /// The call that the literal prints in, if any. llvm-mc leaves it out in some places that need it.
    pub(super) fn wrapper(&self, slot: Slot) -> Option<&'static str> {
        let (number, bits) = (slot.ty.number, self.instruction.literal_bits());
        let codes = constant::codes(self.shape, slot, Placement::Shortest);
        let is_wrapped = match (self.is_exact, self.is_long()) {
            (false, true) => bits >> 32 == 0,
            (false, false) => {
                number != Number::F64
                    && codes.contains(Classes::INLINE)
                    && constant::inline(number, bits).is_some()
            }
            (true, _) if number == Number::Offset32 => bits <= slot.field.bits.maximum().into(),
            (true, is_long) => {
                let text = Argument::new(Given::TextInteger(self.shown_bits(number) as i64));
                let meant = if is_long { Placed::Long(bits) } else { Placed::Literal(bits as u32) };
                constant::place(self.isa, number, codes, &text, OperandFlags::empty(), false)
                    != Ok(meant)
            }
        };
        let lit_may_differ = codes.contains(Classes::LITERAL64) || number == Number::Offset32;
        is_wrapped.then_some(match self.is_long() {
            true => "lit64(",
            false if lit_may_differ && self.is_exact => "lit32(",
            false => "lit(",
        })
    }

    pub(super) fn literal(&self, slot: Slot, out: &mut Writer) {
        let (number, bits) = (slot.ty.number, self.instruction.literal_bits());
        if let Some(call) = self.wrapper(slot) {
            out.text(call).hex(bits).byte(b')');
            return;
        }
        // llvm-mc prints these kinds of literal as the inline constant of the same value.
        let disguise = match number {
            Number::F64 | Number::K64 if self.is_long() => constant::inline(Number::F64, bits),
            Number::I64 if self.is_long() => constant::inline(number, bits),
            Number::F64 => constant::inline(number, bits << 32),
            Number::Raw32 => constant::inline(Number::B32, bits),
            Number::F16x2 if !slot.accepts.contains(Classes::INLINE) => {
                constant::inline(Number::I64, bits as i32 as u64)
            }
            _ => None,
        };
        match disguise {
            Some(Value::InlineInteger(value)) if !self.is_long() || !self.is_exact => {
                _ = out.decimal(value.into())
            }
            Some(Value::InlineFloat(float)) if !self.is_exact => {
                self.inline_float(number, float, out)
            }
            _ => _ = out.hex(self.shown_bits(number)),
        }
    }
}
