//! Vendor text from whole operands. The compact printer adds what the tables have no text for.

use gpuisa_tables::fast::Texts;
use gpuisa_tables::sass::fast::{Index, TEXTS};
use gpuisa_tables::sass::{MODIFIERS, Row};

use super::codec::encode;
use crate::sass::spelling::{name, operand};
use crate::sass::{Guard, form, print};
use crate::types::text::Printer;
use crate::types::writer::Writer;
use crate::{Instruction, Operand, OperandFlags};

/// The lowest bit of an operand's flags, which pick among its texts.
const FLAGS: u32 = 16;
/// The count of a register, which its text does not depend on.
const ONE_REGISTER: u64 = 1 << 8;

/// Gives the length of the text.
#[inline(never)]
pub(crate) fn print(
    index: &Index,
    instruction: &Instruction,
    printer: &Printer,
    buffer: &mut [u8],
) -> Option<usize> {
    let (plan, (guard, control)) =
        (index.plan(instruction.form.id.row)?, instruction.scheduling()?);
    let (mut out, mut phrases) = (Writer::new(buffer), plan.phrases(instruction.modifiers[1]));
    let row = || form::row(index.isa, instruction);
    if guard != Guard::ALWAYS {
        out.apart(|out| print::guard(guard, out));
    }
    out.counted(phrases.next()??);
    if plan.has_aliases
        && let Some(alias) = print::alias_of(row()?, &encode(index, instruction)?.bits.into())
    {
        out.apart(|out| name::print(&MODIFIERS, alias, out.byte(b'.')));
    }
    phrases.try_for_each(|phrase| phrase.map(|text| out.counted(text)))?;
    let (start, mut shown) = (out.byte(b' ').length(), plan.shown);
    // The yield flag hides `.reuse`, and so sends it to the compact printer.
    let hidden = u64::from(u16::from(control.yields) * OperandFlags::REUSE.bits()) << FLAGS;
    for (at, operand) in instruction.operands().iter().enumerate() {
        let is_plain = u64::from(!shown & 1) | operand.bits() & hidden == 0;
        match is_plain.then(|| TEXTS.get(operand.bits() & !ONE_REGISTER, FLAGS)).flatten() {
            Some(text) => out.counted(text),
            None => {
                let row = row()?;
                out.apart(|out| print_operand(row, instruction, printer, at, out));
            }
        }
        shown >>= 1;
    }
    let length = if out.length() == start { 1 } else { Texts::SEPARATOR.len() };
    Some(out.retract(length).text(" ;").length())
}

#[inline(never)]
fn print_operand(
    row: Row,
    instruction: &Instruction,
    printer: &Printer,
    at: usize,
    out: &mut Writer,
) {
    let (given, yields) =
        (form::operand(instruction, at), instruction.control().is_some_and(|it| it.yields));
    if let Some(slot) = row.slot(at)
        && given != Operand::OFF
        && !print::is_omitted(row, instruction, at, slot, given, false)
    {
        operand::print(
            slot,
            print::as_shown(slot, given, yields),
            &form::held(instruction),
            printer,
            out,
        );
        out.text(Texts::SEPARATOR);
    }
}
