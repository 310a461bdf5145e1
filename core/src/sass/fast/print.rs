//! Vendor text from whole operands. The compact printer adds what the tables have no text for.

use gpuisa_tables::sass::fast::{Index, TEXTS};
use gpuisa_tables::texts::Texts;

use super::codec::word_of;
use crate::sass::spelling::operand;
use crate::sass::{form, print};
use crate::types::text::Printer;
use crate::types::writer::Writer;
use crate::{Instruction, OperandFlags};

/// The lowest bit of an operand's flags, which pick among its texts.
const FLAGS: u32 = 16;
/// The count of a register, which its text does not depend on.
const ONE_REGISTER: u64 = 1 << 8;

#[inline]
pub(crate) fn print(
    index: &Index,
    instruction: &Instruction,
    printer: &Printer,
    out: &mut Writer,
) -> Option<()> {
    let plan =
        index.plan(instruction.form.id.row).filter(|it| it.has_commas && !printer.is_exact())?;
    let (row, (guard, control)) = (form::row(index.isa, instruction)?, instruction.scheduling()?);
    let alias = match row.aliases().next() {
        Some(_) => print::alias_of(row, &word_of(index, instruction)?),
        None => None,
    };
    print::operation(row, guard, alias, instruction, out);
    let start = out.byte(b' ').length();
    for (at, &given) in instruction.operands().iter().enumerate() {
        let is_shown = plan.shown >> (at % 16) & 1 == 1;
        if !is_shown && print::is_omitted(row, instruction, at, row.slot(at)?, given, false) {
            continue;
        }
        let may_hide = control.yields & given.flags().contains(OperandFlags::REUSE);
        match TEXTS.get(given.bits() ^ ONE_REGISTER, FLAGS).filter(|_| !may_hide) {
            Some((text, length)) => drop(out.padded(text, length)),
            None if given == crate::Operand::OFF => {}
            None => {
                let slot = row.slot(at)?;
                let given = print::as_shown(slot, given, control.yields);
                operand::print(slot, given, &form::held(instruction), printer, out);
                out.text(Texts::SEPARATOR);
            }
        }
    }
    out.retract(if out.length() == start { 1 } else { Texts::SEPARATOR.len() }).text(" ;");
    Some(())
}
