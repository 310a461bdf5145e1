//! Printing modifiers, and numbers in each style.

use gpuisa_tables::amd::{ModifierField, ModifierTraits, Style};
use gpuisa_tables::symbols::Syntax;

use super::Context;
use crate::amd::modifier::SCOPE;
use crate::amd::modifiers::Values;
use crate::amd::registers::VGPR_TAG;
use crate::amd::{modifiers, symbolic};
use crate::types::writer::Writer;
use crate::{Operand, OperandFlags};

/// `omod` 1, 2 and 3.
pub(in crate::amd) const OUTPUT_SCALES: [(&str, i64); 3] = [("mul", 2), ("mul", 4), ("div", 2)];

impl Context<'_> {
    pub fn modifiers(&self, out: &mut Writer) {
        for field in self.shape.modifiers() {
            let value = modifiers::value(self.instruction, self.shape, field);
            if value != field.default.into()
                || field.is(ModifierTraits::ALWAYS | ModifierTraits::REQUIRED)
            {
                self.modifier(field, value, out);
            }
        }
    }

    fn modifier(&self, field: &ModifierField, value: i32, out: &mut Writer) {
        let name = modifiers::name(field).name().unwrap_or("");
        let is_high_scalar = |operand: &Operand| {
            operand.flags().contains(OperandFlags::HIGH) && operand.tag() != VGPR_TAG
        };
        match field.format.style {
            Style::Flag => drop(out.byte(b' ').text(name)),
            Style::Omod => {
                let (name, factor) =
                    OUTPUT_SCALES.get(value.wrapping_sub(1) as usize).copied().unwrap_or_default();
                out.byte(b' ').text(name).byte(b':').decimal(factor);
            }
            Style::QuietHalves
                if !(self.printer.is_exact()
                    && self.instruction.operands.iter().any(is_high_scalar)) => {}
            Style::Halves | Style::HalvesOrWhole | Style::QuietHalves => {
                list(name, value, modifiers::op_sel_length(self.shape) as u32, out);
            }
            Style::List => list(name, value, field.bits.total_width(), out),
            Style::ListOfThree => list(name, value, 3, out),
            style @ Style::Symbolic(Syntax::LoadHint | Syntax::StoreHint | Syntax::AtomicHint) => {
                let bits =
                    symbolic::hint::with_scope(value, Values::of(self.instruction).get(SCOPE));
                self.number(style, bits, out.byte(b' ').text(name).byte(b':'));
            }
            style @ Style::Symbolic(Syntax::Dpp16) => self.number(style, value, out.byte(b' ')),
            style => self.number(style, value, out.byte(b' ').text(name).byte(b':')),
        }
    }

    pub(super) fn number(&self, style: Style, value: i32, out: &mut Writer) {
        match style {
            Style::Symbolic(syntax) => {
                symbolic::print(self.isa.symbols, syntax, value as u32, self.is_exact, out)
            }
            Style::Hex => drop(out.signed_hex(value.into())),
            Style::Small if value > 64 => drop(out.signed_hex(value.into())),
            Style::TruthTable if value > 10 => drop(out.signed_hex(value.into())),
            _ => drop(out.decimal(value.into())),
        }
    }
}

fn list(name: &str, bits: i32, length: u32, out: &mut Writer) {
    out.byte(b' ').text(name).byte(b':');
    for index in 0..length {
        out.byte(if index == 0 { b'[' } else { b',' })
            .byte(b'0' + (bits.wrapping_shr(index) & 1) as u8);
    }
    out.byte(b']');
}
