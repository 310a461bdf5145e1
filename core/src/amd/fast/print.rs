//! Vendor text from whole names and operands. The compact printer adds what the tables have no text for.

use gpuisa_tables::amd::fast::{Index, TEXTS};
use gpuisa_tables::fast::Texts;

use super::encode::entries;
use crate::amd::form;
use crate::amd::print::Context;
use crate::types::text::Printer;
use crate::types::writer::Writer;
use crate::{Instruction, Operand};

/// The lowest bit of an operand's count, which picks among its texts.
const COUNT: u32 = 8;

/// Gives the length of the text.
#[inline(never)]
pub(crate) fn print(
    index: &Index,
    instruction: &Instruction,
    printer: &Printer,
    buffer: &mut [u8],
) -> Option<usize> {
    let (entry, plan) = entries(index, instruction)?.next()?;
    let (mut out, mut plain) = (Writer::new(buffer), plan.plain_texts);
    let (mut operands, mut name) = (instruction.operands().iter().enumerate(), entry.first.name()?);
    for count in [plan.operand_count - plan.second_count, plan.second_count] {
        out.counted(name);
        for (at, operand) in operands.by_ref().take(count.into()) {
            match TEXTS.get(operand.bits(), COUNT).filter(|_| plain & 1 == 1) {
                Some(text) => out.counted(text),
                None => {
                    out.apart(|out| print_operand(index, instruction, printer, (at, *operand), out))
                }
            }
            plain >>= 1;
        }
        out.retract(Texts::SEPARATOR.len());
        if entry.second == 0 || operands.len() == 0 {
            break;
        }
        (_, name) = (out.text(" :: "), entry.second().name()?);
    }
    if !plan.is_quiet || instruction.modifiers[0] != plan.values {
        let shape = form::modified_shape(index.isa, instruction);
        out.apart(|out| {
            Context { isa: index.isa, instruction, printer, shape, is_exact: false }.modifiers(out)
        });
    }
    Some(out.length())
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
