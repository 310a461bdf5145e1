//! Finding forms in the tables, and what they say about an instruction.

use gpuisa_tables::sass::{Choice, Group, Isa, MNEMONICS, Row, Shape};

use super::{Control, Guard, LENGTH};
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{Encoding, Flow, Form, Instruction, Modifier, Opcode, Target};

/// The value of each group of modifiers, in the order of the form's groups.
pub(super) type GroupValues = [u8; 16];

/// An upper bound on the indices of `nth`.
pub(crate) fn count(isa: &'static Isa) -> usize {
    isa.rows.len()
}

#[inline]
pub(crate) fn nth(isa: &'static Isa, target: Target, index: usize) -> Option<Form> {
    let row = isa.rows.get(index)?;
    Some(Form {
        target,
        opcode: Opcode(row.opcode),
        id: FormId { row: index as u16, shape: row.shape },
    })
}

pub(super) fn forms_of(
    isa: &'static Isa,
    target: Target,
    opcode: Opcode,
) -> impl Iterator<Item = Form> {
    let form = move |index: &u16| nth(isa, target, usize::from(*index));
    let first = isa
        .rows_by_opcode
        .partition_point(|index| form(index).is_some_and(|form| form.opcode < opcode));
    isa.rows_by_opcode
        .iter()
        .skip(first)
        .map_while(form)
        .take_while(move |form| form.opcode == opcode)
}

#[inline]
pub(super) fn row(isa: &'static Isa, id: FormId) -> Option<&'static Row> {
    isa.rows.get(usize::from(id.row))
}

#[inline]
pub(super) fn shape(isa: &'static Isa, id: FormId) -> Option<&'static Shape> {
    isa.shapes.get(usize::from(id.shape))
}

pub(crate) fn mnemonic(isa: &'static Isa, target: Target, opcode: Opcode) -> Option<&'static str> {
    Some(MNEMONICS.text(row(isa, forms_of(isa, target, opcode).next()?.id)?.name))
}

pub(crate) fn encoding(isa: &'static Isa, id: FormId) -> Option<Encoding> {
    shape(isa, id).map(|shape| Encoding(shape.encoding))
}

/// The spec has no instruction that branches.
pub(crate) fn flow(isa: &'static Isa, id: FormId) -> Option<Flow> {
    row(isa, id).map(|_| Flow::Next)
}

pub(crate) fn modifier(
    isa: &'static Isa,
    instruction: &Instruction,
    index: usize,
) -> Option<(Modifier, i32)> {
    let groups = shape(isa, instruction.form.id)?.groups.iter().zip(group_values(instruction));
    let mut modifiers = groups.flat_map(|(group, value)| {
        let flag =
            move |choice: &Choice| Some((choice.modifier?, i32::from(choice.value == value)));
        group
            .choices
            .iter()
            .filter_map(flag)
            .chain(group.raw_modifier.map(|raw| (raw, value.into())))
    });
    modifiers.nth(index).map(|(number, value)| (Modifier(number), value))
}

#[inline]
pub(super) fn choice(group: &Group, value: u32) -> Option<&'static Choice> {
    group.choices.iter().find(|choice| u32::from(choice.value) == value)
}

#[inline]
pub(super) fn group_values(instruction: &Instruction) -> GroupValues {
    let [low, high] = instruction.modifiers;
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

#[inline]
pub(super) fn halves(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> 64) as u64]
}

/// An instruction of `form` whose operands are still to be filled in.
#[inline]
pub(super) fn start(
    form: Form,
    shape: &Shape,
    values: GroupValues,
    guard: Guard,
    control: Control,
) -> Instruction {
    Instruction {
        modifiers: halves(u128::from_le_bytes(values)),
        operand_count: shape.slots.len() as u8,
        ..Instruction::blank(form, LENGTH as u8, Extra::Sass { guard, control })
    }
}
