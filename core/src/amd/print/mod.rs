//! From an instruction to text.

mod context;
mod literal;
mod modifier;
mod operand;

use gpuisa_tables::amd::{Isa, Rules, Shape, SlotTraits, Suffix};
use gpuisa_tables::feature;

pub(super) use self::context::Context;
pub(super) use self::modifier::OUTPUT_SCALES;
use super::form::{self, Shapes};
use crate::types::form::FormId;
use crate::types::text::{Printer, notes};
use crate::types::writer::Writer;
use crate::{Instruction, Operand, RegisterFile, Value};

/// Ends a mnemonic in exact text, to ask for the form that shares its text with an earlier one.
pub(super) const ALTERNATIVE: &str = "_alt";

pub(crate) fn print(isa: &Isa, instruction: &Instruction, printer: &Printer, out: &mut Writer) {
    let is_exact = printer.is_exact() || instruction.target().has(feature::OWN_TEXT);
    let mut context = Context {
        isa,
        instruction,
        printer,
        shape: form::shape(isa, instruction.form.id),
        is_exact,
    };
    context.operation(instruction.form.id, context.shape, &instruction.operands, out);
    if let Some(id) = instruction.paired_id() {
        let operands = instruction.operands.get(context.shape.operand_count()..).unwrap_or(&[]);
        context.shape = form::shape(isa, id);
        context.operation(id, context.shape, operands, out.text(" :: "));
    }
    context.modifiers(out);
    if printer.is_exact() {
        let is_illegal = super::validate::validate(isa, instruction).is_err();
        notes::print(instruction.ignored_bits(), is_illegal, out);
    }
}

pub(crate) fn print_operand(
    isa: &Isa,
    instruction: &Instruction,
    index: usize,
    printer: &Printer,
    out: &mut Writer,
) -> Option<()> {
    let (shape, slot) = form::slot(isa, instruction, index)?;
    let is_exact = printer.is_exact() || instruction.target().has(feature::OWN_TEXT);
    let context = Context { isa, instruction, printer, shape, is_exact };
    instruction.operands().get(index).map(|&operand| context.operand(slot, operand, out))
}

impl Context<'_> {
    fn operation(&self, id: FormId, shape: Shape, operands: &[Operand], out: &mut Writer) {
        if let Some([head, tail]) = form::mnemonic_pieces(self.isa, id) {
            out.padded(head.padded, head.length).padded(tail.padded, tail.length);
        }
        let (kind, is_needed) = (shape.kind(), self.is_exact && self.needs_suffix(id, shape));
        let (suffix, length) = kind.suffix.padded();
        out.padded(suffix, length * usize::from(kind.shows_suffix | is_needed));
        if kind.is_alternative && self.printer.is_exact() && self.has_a_twin(shape) {
            out.text(ALTERNATIVE);
        }
        if shape.operand_count() == 1 && self.is_silent_default(shape, operands) {
            return;
        }
        self.operands(shape, operands, out);
    }

    /// Whether nothing but the suffix tells this form from a shorter one.
    fn needs_suffix(&self, id: FormId, shape: Shape) -> bool {
        let presence = form::presence(self.isa, self.instruction.target().conditions());
        let shortest = Shapes::of_row(self.isa, presence, id.row).next();
        match shape.kind().suffix {
            Suffix::E32 => false,
            _ if shape.operand_count() == 0 => true,
            Suffix::E64 => shortest.is_some_and(|(_, it)| it.kind().length < shape.kind().length),
            _ => false,
        }
    }

    /// Whether an earlier form may have the same text as this alternative one.
    fn has_a_twin(&self, shape: Shape) -> bool {
        let [result, ..] = self.instruction.operands;
        !shape.has(Rules::MARKED_ONLY_WITH_VCC)
            || result.register().is_some_and(|it| it.file == RegisterFile::VCC)
    }

    /// `s_endpgm` shows its operand only when that is not 0.
    fn is_silent_default(&self, shape: Shape, operands: &[Operand]) -> bool {
        shape.operands().all(|slot| slot.is(SlotTraits::OPTIONAL))
            && operands.first() == Some(&Value::Immediate(0).into())
    }
}
