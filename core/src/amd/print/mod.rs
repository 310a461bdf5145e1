//! From an instruction to text.

mod modifier;
mod operand;

use gpuisa_tables::amd::{Isa, Shape, SlotTraits, Style, Suffix};
use gpuisa_tables::feature;

pub(super) use self::modifier::OUTPUT_SCALES;
use super::{form, modifiers};
use crate::form::FormId;
use crate::text::{Printer, notes};
use crate::writer::Writer;
use crate::{Instruction, Operand, OperandFlags, Value};

/// What printing one instruction needs at hand.
struct Context<'a> {
    isa: &'a Isa,
    instruction: &'a Instruction,
    printer: &'a Printer<'a>,
    shape: Shape,
}

#[inline]
pub(crate) fn print(isa: &Isa, instruction: &Instruction, printer: &Printer, out: &mut Writer) {
    let context =
        Context { isa, instruction, printer, shape: form::shape(isa, instruction.form.id) };
    context.operation(instruction.form.id, context.shape, &instruction.operands, out);
    if let Some(id) = instruction.paired_id() {
        let operands = instruction.operands.get(context.shape.operand_count()..).unwrap_or(&[]);
        context.operation(id, form::shape(isa, id), operands, out.text(" :: "));
    }
    context.modifiers(out);
    if printer.is_exact() {
        notes::print(instruction, out);
    }
}

impl Context<'_> {
    #[inline]
    fn operation(&self, id: FormId, shape: Shape, operands: &[Operand], out: &mut Writer) {
        let (mnemonic, length) = form::padded_mnemonic(self.isa, id);
        out.padded(mnemonic, length);
        // Without operands, nothing else tells one form from another.
        let is_needed = shape.operand_count() == 0
            && shape.kind().suffix != Suffix::E32
            && self.printer.is_exact();
        let (suffix, length) = shape.kind().suffix.padded();
        out.padded(suffix, length * usize::from(shape.kind().shows_suffix | is_needed));
        if shape.operand_count() == 1 && self.is_silent_default(shape, operands) {
            return;
        }
        let mut comma = false;
        for (slot, &operand) in shape.operands().zip(operands) {
            out.padded(if comma { b", " } else { b"  " }, 1 + usize::from(comma));
            self.operand(slot, operand, out);
            comma = !slot.is(SlotTraits::NO_COMMA);
        }
    }

    /// `s_endpgm` shows its operand only when that is not 0.
    fn is_silent_default(&self, shape: Shape, operands: &[Operand]) -> bool {
        shape.operands().all(|slot| slot.is(SlotTraits::OPTIONAL))
            && operands.first() == Some(&Value::Immediate(0).into())
    }

    /// Whether 16-bit VGPRs show `.l` and `.h`. They do wherever nothing else could show a high half.
    fn names_halves(&self) -> bool {
        let has_high = || {
            self.instruction
                .operands
                .iter()
                .any(|operand| operand.flags().contains(OperandFlags::HIGH))
        };
        let op_sel = || modifiers::find(self.shape, super::modifier::OP_SEL);
        self.printer.true16.unwrap_or_else(|| self.instruction.target().has(feature::TRUE16))
            || has_high() && op_sel().is_none_or(|field| field.format.style != Style::HalvesOrWhole)
    }
}
