//! Finding forms in the tables, and what is known of them.

use gpuisa_tables::amd::{self as tables, Isa, Piece, Presence, Row, Rules, Shape, Slot, Usage};

use super::modifiers::{self, Values};
use super::width::{Widths, for_wave};
use crate::types::form::FormId;
use crate::{Encoding, Flow, Form, Instruction, Modifier, Opcode, Operand, Target};

/// No row has more shapes than this on one target.
const SHAPES_PER_ROW: usize = 16;

/// The shapes that a target has in its wave size.
pub(super) fn presence(isa: &Isa, conditions: u16) -> Presence {
    for_wave(&isa.presence, conditions)
}

pub(crate) fn shape(isa: &Isa, id: FormId) -> Shape {
    Shape::new(isa.family, id.shape)
}

fn row(isa: &Isa, index: u16) -> Row {
    isa.rows.get(usize::from(index)).copied().unwrap_or(Row::NONE)
}

pub(crate) fn opcode(isa: &Isa, id: FormId) -> Opcode {
    Opcode(row(isa, id.row).opcode())
}

/// The shapes of a row that some target has: the shortest first, and among those the most specific.
#[derive(Clone)]
pub(super) struct Shapes {
    family: &'static tables::Family,
    presence: Presence,
    next: Option<FormId>,
}

impl Shapes {
    pub fn of_row(isa: &Isa, presence: Presence, index: u16) -> Self {
        let next = Some(FormId { row: index, shape: row(isa, index).shape() });
        Self { family: isa.family, presence, next }
    }
}

impl Iterator for Shapes {
    type Item = (FormId, Shape);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let id = self.next?;
            let shape = Shape::new(self.family, id.shape);
            self.next =
                (!shape.is_last()).then(|| FormId { shape: id.shape.wrapping_add(1), ..id });
            if shape.is_in(self.presence) {
                return Some((id, shape));
            }
        }
    }
}

/// Each displaced row, with the place that another has taken.
pub(super) fn displaced(isa: &Isa) -> impl Iterator<Item = (u16, u16)> + use<> {
    let (first, places) = (isa.first_displaced, isa.displaced.iter().enumerate());
    places.map(move |(index, &place)| (first.wrapping_add(index as u16), place))
}

/// Where the opcode field of a row's formats leads.
pub(super) fn place_of(isa: &Isa, row: u16) -> u16 {
    isa.displaced.get(usize::from(row.wrapping_sub(isa.first_displaced))).copied().unwrap_or(row)
}

/// The shapes of an opcode, in either wave size.
pub(super) fn shapes_of(isa: &Isa, opcode: Opcode) -> Shapes {
    Shapes::of_row(isa, isa.presence_in_either_wave(), own_row(isa, opcode, isa.row_of(opcode.0)))
}

/// The same without the index, in the rows from `first` on.
pub(super) fn search(isa: &Isa, opcode: Opcode, first: u16) -> Option<Shapes> {
    find_row(isa, opcode, first).map(|row| Shapes::of_row(isa, isa.presence_in_either_wave(), row))
}

/// The row that the family's index gives, unless this instruction set has a displaced one.
fn own_row(isa: &Isa, opcode: Opcode, indexed: Option<u16>) -> u16 {
    let present = indexed.filter(|&row| isa.displaced.is_empty() || has_shapes(isa, row));
    present.or_else(|| find_row(isa, opcode, isa.first_displaced)).unwrap_or(u16::MAX)
}

fn find_row(isa: &Isa, opcode: Opcode, first: u16) -> Option<u16> {
    let mut rows = first..isa.first_displaced.wrapping_add(isa.displaced.len() as u16);
    rows.find(|&index| row(isa, index).opcode() == opcode.0 && has_shapes(isa, index))
}

fn has_shapes(isa: &Isa, row: u16) -> bool {
    Shapes::of_row(isa, isa.presence_in_either_wave(), row).next().is_some()
}

/// The shape that has the modifiers. In VOPD, that is the second.
pub(super) fn modified_shape(isa: &Isa, instruction: &Instruction) -> Shape {
    shape(isa, instruction.paired_id().unwrap_or(instruction.form.id))
}

/// The shape of the operation that has the operand at `index`, and that operand's slot.
pub(super) fn slot(isa: &Isa, instruction: &Instruction, index: usize) -> Option<(Shape, Slot)> {
    let first = shape(isa, instruction.form.id);
    let (shape, index) = match index.checked_sub(first.operand_count()) {
        Some(index) => (shape(isa, instruction.paired_id()?), index),
        None => (first, index),
    };
    Some((shape, shape.operand(index)?))
}

/// Each operand with its slot, through both halves of VOPD.
pub(super) fn slots<'a>(
    isa: &'a Isa,
    instruction: &'a Instruction,
) -> impl Iterator<Item = (Slot, Operand)> {
    let operands = instruction.operands().iter().enumerate();
    operands.map_while(|(index, &operand)| Some((slot(isa, instruction, index)?.1, operand)))
}

/// An upper bound on the indices of [`nth`].
pub(crate) fn count(isa: &Isa) -> usize {
    isa.rows.len() * SHAPES_PER_ROW
}

pub(crate) fn nth(isa: &Isa, target: Target, index: usize) -> Option<Form> {
    let (presence, row) = (presence(isa, target.conditions()), (index / SHAPES_PER_ROW) as u16);
    let (id, shape) = Shapes::of_row(isa, presence, row).nth(index % SHAPES_PER_ROW)?;
    let widths = Widths { shape, conditions: target.conditions(), values: Values::defaults(shape) };
    let is_real = shape.kind().usage == Usage::Form && !shape.has(Rules::WITHDRAWN);
    (is_real && widths.address_modes().next().is_some()).then(|| Form {
        target,
        opcode: opcode(isa, id),
        id,
    })
}

/// A form of `opcode`, if the target has one in its wave size.
fn first_of(isa: &Isa, target: Target, opcode: Opcode) -> Option<FormId> {
    let presence = presence(isa, target.conditions());
    shapes_of(isa, opcode).find(|(_, shape)| shape.is_in(presence)).map(|(id, _)| id)
}

pub(crate) fn mnemonic(isa: &Isa, target: Target, opcode: Opcode) -> Option<[&'static [u8]; 2]> {
    let [head, tail] = mnemonic_pieces(isa, first_of(isa, target, opcode)?)?;
    Some([head.text(), tail.text()])
}

pub(super) fn mnemonic_pieces(isa: &Isa, id: FormId) -> Option<[Piece; 2]> {
    isa.mnemonics.pieces(id.row).or_else(|| own_mnemonic(isa, opcode(isa, id)))
}

#[cold]
fn own_mnemonic(isa: &Isa, opcode: Opcode) -> Option<[Piece; 2]> {
    let &[name, _] = isa.own_names.iter().find(|[_, named]| *named == opcode.0)?;
    isa.mnemonics.pieces(name)
}

/// The opcode that this instruction set, or one of its family, calls `name`, and whether that
/// name is only for VOP3.
#[cfg(feature = "text")]
pub(super) fn opcode_named(isa: &Isa, name: &[u8]) -> Option<(Opcode, bool)> {
    let number = match isa.mnemonics.find(name, &isa.rows)? {
        (name, tables::OWN_NAME) => {
            isa.own_names.iter().find_map(|&[own, number]| (own == name).then_some(number))?
        }
        (_, number) => number,
    };
    Some((Opcode(number & !tables::LONG_NAME), number & tables::LONG_NAME != 0))
}

pub(crate) fn encoding(isa: &Isa, id: FormId) -> Option<Encoding> {
    Some(Encoding(shape(isa, id).kind().encoding.into()))
}

pub(super) fn flow_of(shape: Shape) -> Flow {
    flow(shape.behaviour().flow)
}

/// The same in the library's terms.
#[inline]
pub fn flow(flow: tables::Flow) -> Flow {
    match flow {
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
    let shape = modified_shape(isa, instruction);
    let field = shape.modifiers().nth(index)?;
    Some((modifiers::name(field), modifiers::value(instruction, shape, field)))
}

// Where the opcode is a constant, so is its row, and firmware links no index.
#[inline(always)]
pub(crate) fn supports(isa: &Isa, target: Target, opcode: Opcode) -> bool {
    let row = own_row(isa, opcode, isa.row_of(opcode.0));
    let first = Shapes::of_row(isa, presence(isa, target.conditions()), row).next();
    first.is_some_and(|(_, shape)| !shape.has(Rules::WITHDRAWN))
}

/// `None` if the form does not have it.
pub(super) fn modifier_value(isa: &Isa, instruction: &Instruction, name: Modifier) -> Option<i32> {
    let shape = modified_shape(isa, instruction);
    modifiers::find(shape, name).map(|field| modifiers::value(instruction, shape, field))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_has_more_shapes_than_the_list_of_forms_reaches() {
        for target in Target::all() {
            let Some(crate::types::target::Isa::Amd(isa)) = target.isa() else { continue };
            let shapes = |presence, row| Shapes::of_row(isa, presence, row).count();
            for row in 0..isa.rows.len() as u16 {
                assert!(
                    isa.presence.iter().all(|&wave| shapes(wave, row) <= SHAPES_PER_ROW),
                    "{target}"
                );
            }
        }
    }
}
