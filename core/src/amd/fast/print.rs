//! Vendor text from whole names and operands. The compact printer adds what the tables have no text for.

use gpuisa_tables::amd::fast::{Index, TEXTS};
use gpuisa_tables::texts::Texts;

use super::encode::entry_of;
use crate::amd::form;
use crate::amd::print::Context;
use crate::types::text::Printer;
use crate::types::writer::Writer;
use crate::{Instruction, Operand};

/// The lowest bit of an operand's count, which picks among its texts.
const COUNT: u32 = 8;

#[inline(always)]
pub(crate) fn print(
    index: &Index,
    instruction: &Instruction,
    printer: &Printer,
    out: &mut Writer,
) -> Option<()> {
    let entry = entry_of(index, instruction).filter(|_| !printer.is_exact())?;
    let (plan, (name, length)) = (entry.plan(), entry.name(0)?);
    let second = if instruction.paired_id().is_some() { Some(entry.name(1)?) } else { None };
    out.padded(name, length);
    for (at, operand) in instruction.operands().iter().enumerate() {
        if let Some((name, length)) = second.filter(|_| at == plan.first_count.into()) {
            out.retract(Texts::SEPARATOR.len()).text(" :: ").padded(name, length);
        }
        match TEXTS.get(operand.bits(), COUNT).filter(|_| plan.plain_texts >> (at % 8) & 1 == 1) {
            Some((text, length)) => drop(out.padded(text, length)),
            None => print_operand(index, instruction, printer, (at, *operand), out),
        }
    }
    out.retract(Texts::SEPARATOR.len());
    if !plan.is_quiet || instruction.modifiers[0] != plan.values {
        let shape = form::modified_shape(index.isa, instruction);
        Context { isa: index.isa, instruction, printer, shape, is_exact: false }.modifiers(out);
    }
    Some(())
}

#[inline(never)]
fn print_operand(
    index: &Index,
    instruction: &Instruction,
    printer: &Printer,
    (at, operand): (usize, Operand),
    out: &mut Writer,
) {
    if let Some((shape, slot)) = form::slot(index.isa, instruction, at) {
        Context { isa: index.isa, instruction, printer, shape, is_exact: false }
            .operand(slot, operand, out);
    }
    out.text(Texts::SEPARATOR);
}
