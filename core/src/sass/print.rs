//! From an instruction to text.

use gpuisa_tables::sass::{Isa, MNEMONICS, Slot};

use super::spelling::{control, float, register};
use super::{Constant, Guard, form};
use crate::text::{Printer, notes};
use crate::writer::Writer;
use crate::{Instruction, Operand, OperandFlags, Value};

#[inline(never)]
pub(crate) fn print(
    isa: &'static Isa,
    instruction: &Instruction,
    printer: &Printer,
    out: &mut Writer,
) {
    let id = instruction.form.id;
    let (Some(row), Some(shape), Some((guard, control))) =
        (form::row(isa, id), form::shape(isa, id), instruction.scheduling())
    else {
        return;
    };
    let exact = printer.is_exact();
    if exact {
        control::print(control, out);
    }
    if guard != Guard::ALWAYS {
        register::print(guard.predicate, out.text(if guard.negated { "@!" } else { "@" }));
        out.byte(b' ');
    }
    out.text(MNEMONICS.text(row.name));
    for (group, value) in shape.groups.iter().zip(form::group_values(instruction)) {
        if let Some(choice) = form::choice(group, value.into()).filter(|choice| !choice.is_default)
        {
            out.byte(b'.').text(choice.text);
        }
    }
    let hidden = if control.yields && !exact { OperandFlags::REUSE } else { OperandFlags::empty() };
    for (index, (slot, operand)) in shape.slots.iter().zip(instruction.operands()).enumerate() {
        let shown = operand.with_flags(operand.flags() - hidden);
        print_operand(slot, shown, exact, out.text(if index == 0 { " " } else { ", " }));
    }
    if exact {
        notes::print(instruction, out);
    }
    out.text(" ;");
}

fn print_operand(slot: &Slot, operand: Operand, exact: bool, out: &mut Writer) {
    if operand.flags().contains(OperandFlags::NOT) {
        out.byte(b'!');
    }
    match operand.value() {
        Value::Register(register) => register::print(register, out),
        Value::Immediate(bits) => drop(out.hex(bits.into())),
        Value::Float32(bits) => float::print(bits, exact, out),
        Value::Constant(constant) => print_constant(slot, constant, out),
        // Only `set_operand` can put anything else here, and `encode` refuses it.
        _ => drop(out.byte(b'?')),
    }
    for (suffix, flag) in register::SUFFIXES {
        if operand.flags().contains(flag) {
            out.byte(b'.').text(suffix);
        }
    }
}

fn print_constant(slot: &Slot, constant: Constant, out: &mut Writer) {
    match constant.handle() {
        Some(handle) => register::print(handle, out.text("cx[")),
        None => drop(out.text("c[").hex(constant.bank.into())),
    }
    out.text(if slot.spaced { "] [" } else { "][" })
        .signed_hex(constant.offset().into())
        .byte(b']');
}
