//! Finding forms in the tables, and what they say about an instruction.

use gpuisa_tables::sass::{
    ENCODINGS, Field, Isa, Kind, MNEMONICS, Row, Slot, Table, Word, common, entry, style, traits,
};
use gpuisa_tables::{SASS_BASE, sass::FIRST_INVALID};

use super::{Control, Guard, NOT_SASS, codec, register};
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::types::operand::tag;
use crate::{
    Argument, Encoding, Error, Flow, Form, Instruction, Modifier, Opcode, Operand, OperandFlags,
    Register, RegisterFile, Target, Value,
};

/// The size in bytes of every instruction.
pub(crate) const LENGTH: usize = 16;

/// An upper bound on the indices of `nth`.
pub(crate) fn count(isa: &'static Isa) -> usize {
    isa.rows.len()
}

pub(crate) fn nth(isa: &'static Isa, target: Target, index: usize) -> Option<Form> {
    let opcode = Opcode(isa.row(index)?.opcode());
    Some(Form { target, opcode, id: FormId { row: index as u16, shape: 0 } })
}

/// The forms of `opcode`, each with its index.
pub(super) fn rows_of(
    isa: &'static Isa,
    opcode: Opcode,
) -> impl Iterator<Item = (usize, Row)> + Clone {
    let row = move |index: &[u8; 2]| {
        let index = usize::from(u16::from_le_bytes(*index));
        Some((index, isa.row(index)?))
    };
    let first = isa
        .rows_by_opcode
        .partition_point(|index| row(index).is_some_and(|(_, row)| row.opcode() < opcode.0));
    isa.rows_by_opcode
        .iter()
        .skip(first)
        .map_while(row)
        .take_while(move |(_, row)| row.opcode() == opcode.0)
}

pub(crate) fn row(isa: &'static Isa, instruction: &Instruction) -> Option<Row> {
    isa.row(instruction.form.id.row.into())
}

pub(crate) fn mnemonic(isa: &'static Isa, _: Target, opcode: Opcode) -> Option<[&'static [u8]; 2]> {
    rows_of(isa, opcode).next().and_then(|_| Some([MNEMONICS.name(opcode.0)?.as_bytes(), &[]]))
}

pub(crate) fn encoding(isa: &'static Isa, id: FormId) -> Option<Encoding> {
    isa.row(id.row.into()).map(encoding_of)
}

pub(super) fn encoding_of(row: Row) -> Encoding {
    let variant = row.code() >> common::OPCODE.width();
    Encoding(ENCODINGS.get(variant as usize).copied().unwrap_or(0))
}

/// Only a branch or an end looks at `word`.
pub(super) fn flow_of(row: Row, word: &Word) -> Flow {
    let has = |traits| row.traits() & traits != 0;
    let is_direct = || {
        let is_address = |slot: Slot| slot.has(style::JOINED);
        row.roles().has_target() && !row.slots().any(is_address)
    };
    let has_no_guard = || guard(row, word) == Guard::ALWAYS;
    let holds = |slot: Slot| is_default(slot, codec::read(slot, word));
    let is_unguarded = || {
        let is_predicate = |slot: Slot| slot.kind() == Kind::Register(RegisterFile::P.0);
        has_no_guard() && row.slots().all(|slot| !is_predicate(slot) || holds(slot))
    };
    // Any other operand or modifier of a direct branch is a condition too.
    let is_certain = || {
        has_no_guard()
            && row.slots().all(|slot| slot.kind() == Kind::Branch || holds(slot))
            && word.and(row.modifier_mask()) == Word::ZERO
    };
    match () {
        () if has(traits::END) && is_unguarded() => Flow::End,
        () if has(traits::END) => Flow::ConditionalEnd,
        () if has(traits::TRAP) => Flow::Trap,
        () if has(traits::CALL) => {
            if is_direct() {
                Flow::Call
            } else {
                Flow::IndirectCall
            }
        }
        () if !has(traits::BRANCH) => Flow::Next,
        () if !is_direct() && is_unguarded() => Flow::IndirectBranch,
        () if !is_direct() => Flow::ConditionalIndirectBranch,
        () if is_certain() => Flow::Branch,
        () => Flow::ConditionalBranch,
    }
}

/// What an operand is where text leaves it out, if text can.
pub(super) fn default(slot: Slot) -> Option<Operand> {
    match slot.kind() {
        Kind::Keyword => {
            slot.names()?.entries().items().any(|name| name == entry::EMPTY).then_some(Operand::OFF)
        }
        _ if !slot.has(style::OMIT) => None,
        Kind::Register(file) => {
            let file = RegisterFile(file);
            let operand = Operand::from(Register::new(file, register::unchanging(file).0, 1));
            Some(operand.with_flags(if slot.has(style::OMIT_NOT) {
                OperandFlags::NOT
            } else {
                OperandFlags::empty()
            }))
        }
        _ => Some(Value::Immediate(slot.default()).into()),
    }
}

pub(super) fn is_default(slot: Slot, operand: Operand) -> bool {
    operand == Operand::OFF
        || slot.has(style::OMIT)
            && default(slot) == Some(operand.with_flags(operand.flags() - OperandFlags::REUSE))
}

/// The bits that an instruction holds as they are: those of its modifiers and of its wide values.
pub(super) fn held(instruction: &Instruction) -> Word {
    Word::from_halves(instruction.modifiers)
}

/// Gives an instruction its operand at `index`, which `word` holds.
pub(super) fn keep(
    instruction: &mut Instruction,
    index: usize,
    slot: Slot,
    operand: Operand,
    word: &Word,
) {
    instruction.operands.get_mut(index).into_iter().for_each(|place| *place = operand);
    if operand.tag() == tag::WIDE {
        instruction.modifiers = held(instruction).or(word.and(slot.value().mask())).halves();
    }
}

pub(super) fn operand(instruction: &Instruction, index: usize) -> Operand {
    instruction.operands.get(index).copied().unwrap_or(Operand::OFF)
}

/// The argument that gives the operand at `index`.
pub(crate) fn argument(instruction: &Instruction, index: usize, slot: Slot) -> Argument {
    let operand = operand(instruction, index);
    let number = slot.value().get(&held(instruction));
    match operand.value() {
        Value::Wide if slot.kind() == Kind::F64 => {
            Argument::bits(number as u64).with(operand.flags())
        }
        Value::Wide => Argument::from(number).with(operand.flags()),
        _ => operand.into(),
    }
}

/// The modifiers that are set, in the order of the text.
pub(super) fn set_modifiers(row: Row, held: Word) -> impl Iterator<Item = u16> + Clone {
    row.modifiers().flat_map(move |table| table.phrase(table.get(&held)))
}

/// The modifiers in all of a table's entries.
pub(super) fn modifiers_of(table: Table) -> impl Iterator<Item = u16> {
    let legal = table.entries().items().filter(|&name| name != entry::ILLEGAL);
    legal.flat_map(move |name| table.phrase(name))
}

/// First those that are set, then the form's other flags, and then the whole fields.
pub(crate) fn modifier(
    isa: &'static Isa,
    instruction: &Instruction,
    index: usize,
) -> Option<(Modifier, i32)> {
    let (row, held) = (row(isa, instruction)?, held(instruction));
    let mut seen = [0u32; 64];
    let mut is_new = |modifier: u16| {
        let place = usize::from(modifier.wrapping_sub(SASS_BASE));
        let bit = 1 << (place % 32);
        seen.get_mut(place / 32)
            .is_some_and(|bits| core::mem::replace(bits, *bits | bit) & bit == 0)
    };
    let set = set_modifiers(row, held).map(|modifier| (modifier, 1));
    let all = row.modifiers().flat_map(modifiers_of);
    let flags =
        set.chain(all.filter(|&modifier| modifier < FIRST_INVALID).map(|modifier| (modifier, 0)));
    let flags = flags.filter(|&(modifier, value)| is_new(modifier) || value == 1);
    let word = held.or(row.fixed().1);
    let wholes = wholes(row).map(|(modifier, field)| (modifier, field.get(&word) as i32));
    flags.chain(wholes).nth(index).map(|(number, value)| (Modifier(number), value))
}

/// The modifiers that stand for whole fields of a form.
pub(super) fn wholes(row: Row) -> impl Iterator<Item = (u16, Field)> {
    let own = row.isa.wholes.iter().filter(move |[_, opcode, _]| *opcode == row.opcode());
    own.map(move |&[modifier, _, field]| (modifier, Field::new(row.isa, field)))
}

/// An instruction of this form whose operands are still to be filled in. `word` has its modifiers.
pub(super) fn start(
    target: Target,
    (index, row): (usize, Row),
    word: &Word,
    guard: Guard,
    control: Control,
) -> Instruction {
    let form =
        Form { target, opcode: Opcode(row.opcode()), id: FormId { row: index as u16, shape: 0 } };
    Instruction {
        modifiers: word.and(row.modifier_mask()).halves(),
        operand_count: row.slot_count() as u8,
        ..Instruction::blank(form, LENGTH as u8, Extra::Sass { guard, control })
    }
}

pub(crate) fn supports(isa: &'static Isa, _: Target, opcode: Opcode) -> bool {
    rows_of(isa, opcode).next().is_some()
}

/// The number that the operand at `index` stands for, if it is wide.
pub(crate) fn wide_value(instruction: &Instruction, index: usize, slot: Slot) -> Option<i64> {
    (operand(instruction, index).value() == Value::Wide)
        .then(|| slot.value().get(&held(instruction)))
}

#[inline]
pub(super) fn guard(row: Row, word: &Word) -> Guard {
    guard_of(row.guard(), word)
}

/// The same for a form whose guard is of this file.
#[inline]
pub(super) fn guard_of(file: Option<u8>, word: &Word) -> Guard {
    let (number, negated) = (common::GUARD.get(word), common::GUARD_NOT.get(word) != 0);
    match file.filter(|_| negated || number != common::GUARD.maximum()) {
        Some(file) => {
            Guard { predicate: Register::new(RegisterFile(file), number as u16, 1), negated }
        }
        None => Guard::ALWAYS,
    }
}

/// The form of `opcode` with the fewest operands, with no modifier and every default.
pub(super) fn plainest(
    isa: &'static Isa,
    target: Target,
    opcode: Opcode,
    control: Control,
) -> Result<Instruction, Error> {
    let found = rows_of(isa, opcode).min_by_key(|(_, row)| row.slot_count());
    let (index, row) = found.ok_or(NOT_SASS)?;
    let mut instruction = start(target, (index, row), &Word::ZERO, Guard::ALWAYS, control);
    for (slot, place) in row.slots().zip(&mut instruction.operands) {
        *place = default(slot).unwrap_or(Operand::new(Value::Branch(0)));
    }
    Ok(instruction)
}
