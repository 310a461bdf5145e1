//! What the tables say of an instruction's operands, registers, memory and bits.

use gpuisa_tables::sass::{Field, Isa, Kind, Row, Run, Slot, Word, common, entry, traits};

use super::coded::{Coded, access, single};
use super::{Space, codec, encode, form};
use crate::types::inspect::{
    Access, AddressSpace, ControlField, MemoryAccess, MemoryOperation, OperandInfo, OperandPart,
    RegisterUses, Role,
};
use crate::{Flow, Instruction, Modifier, OperandFlags, RegisterFile};

/// The word of an instruction, or as much of it as encodes.
fn word(row: Row, instruction: &Instruction) -> Word {
    let mut word = Word::ZERO;
    encode::assemble(row, instruction, &mut word).ok();
    word
}

pub(crate) fn operand(
    isa: &'static Isa,
    instruction: &Instruction,
    index: usize,
) -> Option<OperandInfo> {
    let row = form::row(isa, instruction)?;
    let slot = row.slot(index)?;
    let word = word(row, instruction);
    let registers = |term| 32 * u16::from(slot.width(term, &word));
    let width = match slot.kind() {
        Kind::Register(file)
            if matches!(RegisterFile(file), RegisterFile::P | RegisterFile::UP) =>
        {
            1
        }
        Kind::Register(_) | Kind::Constant | Kind::Bindless => registers(0),
        Kind::Address(_) => registers(1).max(registers(2)),
        Kind::Keyword => slot.names().map_or(0, |names| names.field().reach() as u16),
        _ => slot.value().reach() as u16,
    };
    let is_named = matches!(slot.kind(), Kind::Register(_) | Kind::Keyword);
    let is_plain = !is_named && row.effect(Some(index), &word).is_none();
    let access = if is_plain { Access::Read } else { access((row, row.roles()), &word, index) };
    Some(OperandInfo { access, width, is_redirectable: false })
}

pub(crate) fn registers(isa: &'static Isa, instruction: &Instruction, uses: &mut RegisterUses) {
    let Some(row) = form::row(isa, instruction) else { return };
    let coded = Coded { row, word: word(row, instruction) };
    let roles = row.roles();
    for (index, &operand) in instruction.operands().iter().enumerate() {
        let add = &mut |register, access| uses.add(register, access, Some(index));
        if !roles.is_plain(index) {
            coded.each_intricate(roles, (index, operand), add);
        } else if let Some(register) = single(operand) {
            add(register, access((row, roles), &coded.word, index));
        }
    }
    coded.guard().into_iter().for_each(|guard| uses.add(guard.predicate, Access::Read, None));
}

pub(crate) fn reads_pc(isa: &'static Isa, instruction: &Instruction) -> bool {
    form::row(isa, instruction).is_some_and(|row| row.traits() & traits::READS_PC != 0)
}

pub(crate) fn memory(isa: &'static Isa, instruction: &Instruction) -> Option<MemoryAccess> {
    use {AddressSpace::*, MemoryOperation::*};
    let row = form::row(isa, instruction)?;
    let [operation, space, other_end] = row
        .effect(None, &word(row, instruction))?
        .map(|number| usize::from(number).wrapping_sub(1));
    let spaces = [Flat, Global, Shared, Private, Constant, Image, Tensor];
    Some(MemoryAccess {
        operation: *[Load, Store, Atomic].get(operation)?,
        space: *spaces.get(space)?,
        other_end: spaces.get(other_end).copied(),
    })
}

/// The role of a bit, and its place in the value that it is part of.
pub(crate) fn bit(isa: &'static Isa, instruction: &Instruction, bit: usize) -> (Role, usize) {
    let Some(row) = form::row(isa, instruction) else { return (Role::Fixed, 0) };
    let mut probe = Word::ZERO;
    Run(bit as u16 & 127 | 1 << 8).set(&mut probe, 1);
    if probe.and(row.ignored()) != Word::ZERO {
        return (Role::Ignored, 0);
    }
    let shared = [
        (Role::Opcode, common::OPCODE),
        (Role::Guard(OperandPart::Value), common::GUARD),
        (Role::Guard(OperandPart::Flag(OperandFlags::NOT)), common::GUARD_NOT),
        (Role::Control(ControlField::Stall), common::STALL),
        (Role::Control(ControlField::Yield), common::NO_YIELD),
        (Role::Control(ControlField::WriteBarrier), common::WRITE_BARRIER),
        (Role::Control(ControlField::ReadBarrier), common::READ_BARRIER),
        (Role::Control(ControlField::WaitMask), common::WAIT_MASK),
    ];
    let flags = row.slots().enumerate().flat_map(|(index, slot)| {
        let role = move |flag| Role::Operand(index, OperandPart::Flag(flag));
        codec::FLAGS.into_iter().zip(slot.flags()).map(move |(flag, bit)| (role(flag), bit.run()))
    });
    let operands = row.slots().enumerate().flat_map(|(index, slot)| {
        parts(slot).map(move |(part, field)| (Role::Operand(index, part), field))
    });
    let modifiers = row.modifiers().filter_map(|table| {
        let any = table.entries().items().filter(|&name| name != entry::ILLEGAL);
        let modifier = [table.get(&form::held(instruction))]
            .into_iter()
            .chain(any)
            .find_map(|name| table.phrase(name).next());
        Some((Role::Modifier(Modifier(modifier?)), table.field()))
    });
    let place = |run: Run| {
        Some(run.get(&probe))
            .filter(|&value| value != 0)
            .map(|value| value.trailing_zeros() as usize)
    };
    let in_field = |(role, field): (Role, Field)| {
        let below =
            field.runs().take_while(|&run| place(run).is_none()).map(Run::width).sum::<u32>();
        Some((role, below as usize + field.runs().find_map(place)?))
    };
    let in_run = shared.into_iter().chain(flags).find_map(|(role, run)| Some((role, place(run)?)));
    in_run.or_else(|| operands.chain(modifiers).find_map(in_field)).unwrap_or((Role::Fixed, 0))
}

fn parts(slot: Slot) -> impl Iterator<Item = (OperandPart, Field)> {
    use OperandPart::*;
    let [value, first, second] = match slot.kind() {
        Kind::Constant | Kind::Bindless => [Offset, Bank, Index],
        Kind::Address(mode) => match super::address::layout(mode).unwrap_or_default() {
            (space, [true, ..]) if space <= Space::Bindless as u8 => [Offset, Bank, Value],
            (_, [true, ..]) => [Offset, Descriptor, Value],
            _ => [Offset, Value, Index],
        },
        _ => [Value; 3],
    };
    let names = slot
        .names()
        .map(|names| (if slot.kind() == Kind::Keyword { Value } else { Selector }, names.field()));
    [(value, slot.value()), (first, slot.term(0)), (second, slot.term(1))].into_iter().chain(names)
}

pub(crate) fn flow(isa: &'static Isa, instruction: &Instruction) -> Option<Flow> {
    let row = form::row(isa, instruction)?;
    let goes_elsewhere =
        row.traits() & (traits::BRANCH | traits::END | traits::CALL | traits::TRAP) != 0;
    Some(if goes_elsewhere { form::flow_of(row, &word(row, instruction)) } else { Flow::Next })
}
