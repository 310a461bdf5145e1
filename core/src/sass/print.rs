//! From an instruction to text.

use gpuisa_tables::sass::{
    Isa, Kind, MNEMONICS, MODIFIERS, Row, Slot, Word, common, style, traits,
};

use super::build::modifiers::Wishes;
use super::build::select::Request;
use super::spelling::address::Shown;
use super::spelling::{control, far, name, note, operand, register};
use super::{Guard, URZ, codec, encode, form};
use crate::types::argument::Given;
use crate::types::instruction::MAX_OPERANDS;
use crate::types::text::{Printer, notes};
use crate::types::writer::Writer;
use crate::{Argument, Instruction, Operand, OperandFlags, Value};

pub(crate) fn print(
    isa: &'static Isa,
    instruction: &Instruction,
    printer: &Printer,
    out: &mut Writer,
) {
    let (Some(row), Some((guard, control))) =
        (form::row(isa, instruction), instruction.scheduling())
    else {
        return;
    };
    let (exact, held) = (printer.is_exact(), form::held(instruction));
    if exact {
        control::print(control, out);
    }
    if guard != Guard::ALWAYS {
        self::guard(guard, out);
    }
    name::print(&MNEMONICS, row.opcode(), out);
    let modifiers = alias(row, instruction).into_iter().chain(form::set_modifiers(row, held));
    modifiers.for_each(|modifier| name::print(&MODIFIERS, modifier, out.byte(b'.')));
    let mut is_first = true;
    for (index, slot) in row.slots().enumerate() {
        let operand = form::operand(instruction, index);
        if slot.has(style::FAR_OFFSET) {
            print_far_address(instruction, index, slot, out);
        } else if matches!(slot.kind(), Kind::Address(_))
            && row.slot(index + 1).is_some_and(|next| next.has(style::FAR_OFFSET))
        {
            out.text(if core::mem::take(&mut is_first) { " " } else { ", " });
        } else if !is_omitted(row, instruction, index, slot, operand, exact) {
            if !core::mem::take(&mut is_first) && !slot.has(style::JOINED) {
                out.byte(b',');
            }
            operand::print(
                slot,
                as_shown(slot, operand, control.yields && !exact),
                &held,
                printer,
                out.byte(b' '),
            );
        }
    }
    if exact {
        print_notes(row, instruction, out);
    }
    out.text(" ;");
}

/// Prints a guard that is not `@PT`.
pub(super) fn guard(Guard { predicate, negated }: Guard, out: &mut Writer) {
    register::print(predicate, out.text(if negated { "@!" } else { "@" }));
    out.byte(b' ');
}

/// nvdisasm does not show a `.reuse` that the yield flag voids.
pub(super) fn as_shown(slot: Slot, operand: Operand, yields: bool) -> Operand {
    let is_hidden = yields && slot.has_control_reuse();
    operand.with_flags(
        operand.flags() - if is_hidden { OperandFlags::REUSE } else { OperandFlags::empty() },
    )
}

/// The offset is the operand at `index`.
#[cold]
fn print_far_address(instruction: &Instruction, index: usize, slot: Slot, out: &mut Writer) {
    let value = |index| instruction.operand(index).map_or(Value::Off, Operand::value);
    let offset = form::wide_value(instruction, index, slot).or(codec::number(slot, value(index)));
    if let (Value::Address(address), Some(offset)) = (value(index.wrapping_sub(1)), offset) {
        far::print(address.uniform().unwrap_or(URZ), offset, out);
    }
}

pub(crate) fn print_operand(
    isa: &'static Isa,
    instruction: &Instruction,
    index: usize,
    printer: &Printer,
    out: &mut Writer,
) -> Option<()> {
    let slot = form::row(isa, instruction)?.slot(index)?;
    let given = form::operand(instruction, index);
    if given != Operand::OFF {
        operand::print(slot, given, &form::held(instruction), printer, out);
    }
    Some(())
}

/// The suffix that nvdisasm adds for the values of the operands.
fn alias(row: Row, instruction: &Instruction) -> Option<u16> {
    let mut word = row.aliases().next().map(|_| Word::ZERO)?;
    encode::assemble(row, instruction, &mut word).ok()?;
    alias_of(row, &word)
}

pub(super) fn alias_of(row: Row, word: &Word) -> Option<u16> {
    row.aliases().find(|alias| alias.matches(word)).map(|it| it.modifier).filter(|&it| it != 0)
}

pub(super) fn is_omitted(
    row: Row,
    instruction: &Instruction,
    index: usize,
    slot: Slot,
    operand: Operand,
    exact: bool,
) -> bool {
    if !form::is_default(slot, operand) {
        return false;
    }
    let neighbour = |index| {
        row.slot(index)
            .map(|slot| (slot, form::is_default(slot, form::operand(instruction, index))))
    };
    let is_default = |index| neighbour(index).is_some_and(|(_, is_default)| is_default);
    // Without the first of two like operands, the parser would take the second for it.
    let is_needed = || {
        let is_like = |next: Slot| next.has(style::OMIT) && next.kind() == slot.kind();
        operand.flags().contains(OperandFlags::REUSE)
            || neighbour(index + 1).is_some_and(|(next, is_default)| is_like(next) && !is_default)
    };
    (!slot.has(style::WITH_PREVIOUS) || is_default(index.wrapping_sub(1)))
        && (!slot.has(style::WITH_NEXT) || is_default(index + 1))
        && !(exact && operand != Operand::OFF && is_needed())
}

/// The notes tell the instruction from the one that its text gives.
fn print_notes(row: Row, instruction: &Instruction, out: &mut Writer) {
    let mut word = Word::ZERO;
    if encode::assemble(row, instruction, &mut word).is_ok()
        && let Some((parsed, other, is_ambiguous)) = reparse(row, instruction)
    {
        let mut apart = row.ignored();
        [
            common::STALL,
            common::NO_YIELD,
            common::WRITE_BARRIER,
            common::READ_BARRIER,
            common::WAIT_MASK,
        ]
        .into_iter()
        .chain([common::GUARD, common::GUARD_NOT].into_iter().filter(|_| other.guard().is_some()))
        .for_each(|run| run.set(&mut apart, u32::MAX));
        let difference = word.xor(parsed).without(apart);
        if difference != Word::ZERO || is_ambiguous {
            note::TWIN.print(difference, out);
        }
    }
    let mut rest = Word::from_halves(instruction.ignored);
    let reuse = common::REUSE.get(&rest);
    if reuse != 0 && row.traits() & traits::UNPRINTED_REUSE != 0 {
        note::REUSE.print(Word([reuse, 0, 0, 0]), out);
        common::REUSE.set(&mut rest, 0);
    }
    let is_illegal = super::validate::validate(row.isa, instruction).is_err();
    notes::print(rest.into(), is_illegal, out);
}

/// The word that the parser makes of an instruction's exact text without its notes, its form, and
/// whether that text could also hide a descriptor.
fn reparse(row: Row, instruction: &Instruction) -> Option<(Word, Row, bool)> {
    let mut wishes = Wishes::NONE;
    for modifier in
        alias(row, instruction).into_iter().chain(form::set_modifiers(row, form::held(instruction)))
    {
        wishes.push(modifier);
    }
    let mut arguments = [Argument::new(Given::Value(Value::Off)); MAX_OPERANDS];
    let shown = row.slots().enumerate().filter_map(|(index, slot)| {
        let operand = form::operand(instruction, index);
        (!is_omitted(row, instruction, index, slot, operand, true))
            .then(|| as_text(instruction, index, slot, operand))
    });
    let count = arguments.iter_mut().zip(shown).map(|(place, argument)| *place = argument).count();
    let arguments = arguments.get(..count)?;
    let request = Request {
        opcode: instruction.opcode(),
        encoding: None,
        wishes: &wishes,
        arguments,
        origin: 0,
        is_version_1: false,
    };
    let found = request.select(row.isa).ok()?;
    Some((found.word, found.row, request.hidden_reading(row.isa).is_some()))
}

/// The argument that the parser makes of an operand's text.
fn as_text(instruction: &Instruction, index: usize, slot: Slot, operand: Operand) -> Argument {
    match (Shown::new(slot, operand), operand.value()) {
        (Some(shown), _) => Argument::from(shown.value()).with(shown.flags),
        (None, value @ Value::Immediate(_)) => {
            Argument::from(codec::number(slot, value).unwrap_or(0)).with(operand.flags())
        }
        _ => form::argument(instruction, index, slot),
    }
}
