//! Finding forms in the tables, and what is known of them.

use gpuisa_tables::amd::{self as tables, Isa, SHAPES_PER_ROW, Shape, Slot, Usage};

use super::modifiers;
use crate::form::FormId;
use crate::{Encoding, Flow, Form, Instruction, Modifier, Opcode, Operand, Target};

/// Whether it has an SDWA, DPP or address word.
#[inline]
pub(super) fn is_extended(shape: &Shape) -> bool {
    shape.length > shape.format.length
}

#[inline]
pub(super) fn is_available(shape: &Shape, conditions: u16) -> bool {
    shape.needs & !conditions | shape.lacks & conditions == 0
}

/// Every id comes from these tables, so the fallback is never taken.
#[inline]
pub(super) fn shape(isa: &Isa, id: FormId) -> &'static Shape {
    isa.shapes.get(usize::from(id.shape)).unwrap_or(&tables::NO_SHAPE)
}

#[inline]
pub(super) fn opcode(isa: &Isa, id: FormId) -> Opcode {
    Opcode(isa.rows.get(usize::from(id.row)).map_or(0, |row| row.opcode))
}

/// The shapes of a row: the most specific first, and those with an extension word last.
#[inline]
pub(super) fn shapes_of_row(
    isa: &Isa,
    row: u16,
) -> impl Iterator<Item = (FormId, &'static Shape)> + Clone + use<> {
    let first = isa.rows.get(usize::from(row)).map_or(u16::MAX, |row| row.shape);
    let rest = isa.shapes.get(usize::from(first)..).unwrap_or(&[]);
    let count = rest.first().map_or(0, |shape| usize::from(shape.siblings));
    let shapes = rest.get(..count).unwrap_or(&[]).iter().enumerate();
    shapes.map(move |(index, shape)| (FormId { row, shape: first + index as u16 }, shape))
}

#[inline]
pub(super) fn rows_of(isa: &Isa, opcode: Opcode) -> [u16; 2] {
    isa.rows_by_opcode.get(usize::from(opcode.0)).copied().unwrap_or([u16::MAX; 2])
}

/// The shapes of an opcode, the shorter row's first.
#[inline]
pub(super) fn shapes_of(
    isa: &Isa,
    opcode: Opcode,
) -> impl Iterator<Item = (FormId, &'static Shape)> + Clone {
    let [short, long] = rows_of(isa, opcode);
    shapes_of_row(isa, short).chain(shapes_of_row(isa, long))
}

/// Each operand with its slot, through both halves of VOPD.
#[inline]
pub(super) fn slots<'i>(
    isa: &Isa,
    instruction: &'i Instruction,
) -> impl Iterator<Item = (&'static Slot, Operand)> + use<'i> {
    let first = shape(isa, instruction.form.id).operands;
    let second = instruction.paired_id().map_or(&[][..], |id| shape(isa, id).operands);
    instruction.operands.iter().enumerate().map_while(|(index, &operand)| {
        Some((*first.get(index).or_else(|| second.get(index - first.len()))?, operand))
    })
}

/// An upper bound on the indices of [`nth`].
pub(crate) fn count(isa: &Isa) -> usize {
    isa.rows.len() * SHAPES_PER_ROW
}

pub(crate) fn nth(isa: &Isa, target: Target, index: usize) -> Option<Form> {
    let (id, shape) =
        shapes_of_row(isa, (index / SHAPES_PER_ROW) as u16).nth(index % SHAPES_PER_ROW)?;
    let is_form = shape.usage == Usage::Form && is_available(shape, target.conditions());
    is_form.then(|| Form { target, opcode: opcode(isa, id), id })
}

pub(crate) fn mnemonic(isa: &Isa, target: Target, opcode: Opcode) -> Option<&'static str> {
    let (id, _) =
        shapes_of(isa, opcode).find(|(_, shape)| is_available(shape, target.conditions()))?;
    Some(isa.mnemonics.text(mnemonic_slot(isa, id)))
}

#[cfg(feature = "text")]
#[inline]
pub(super) fn padded_mnemonic(isa: &Isa, id: FormId) -> (&'static [u8; 48], usize) {
    isa.mnemonics.padded(mnemonic_slot(isa, id))
}

#[inline]
fn mnemonic_slot(isa: &Isa, id: FormId) -> u16 {
    isa.row_mnemonics.get(usize::from(id.row)).copied().unwrap_or(u16::MAX)
}

pub(crate) fn encoding(isa: &Isa, id: FormId) -> Option<Encoding> {
    Some(Encoding(shape(isa, id).encoding))
}

pub(crate) fn flow(isa: &Isa, id: FormId) -> Option<Flow> {
    Some(flow_of(shape(isa, id)))
}

#[inline]
pub(super) fn flow_of(shape: &Shape) -> Flow {
    match shape.flow {
        tables::Flow::Next => Flow::Next,
        tables::Flow::Branch => Flow::Branch,
        tables::Flow::ConditionalBranch => Flow::ConditionalBranch,
        tables::Flow::IndirectBranch => Flow::IndirectBranch,
        tables::Flow::Call => Flow::Call,
        tables::Flow::IndirectCall => Flow::IndirectCall,
        tables::Flow::Trap => Flow::Trap,
        tables::Flow::End => Flow::End,
    }
}

pub(crate) fn modifier(
    isa: &Isa,
    instruction: &Instruction,
    index: usize,
) -> Option<(Modifier, i32)> {
    let shape = shape(isa, instruction.form.id);
    let field = shape.modifiers.fields.get(index)?;
    Some((modifiers::name(field), modifiers::value(instruction, shape, field)))
}
