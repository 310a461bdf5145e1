//! The names and meanings of fields and operands.

use gpuisa::inspect::{Access, ControlField, MemoryOperation, OperandPart, Role};
use gpuisa::text::Printer;
use gpuisa::{Instruction, OperandFlags, Register, Vendor};

use super::choices::labels;
use super::described::{amd_field, mask, sass_field};
use super::field::Field;
use crate::spell;

/// Each flag's name, and what it does.
const FLAGS: [(OperandFlags, &str, &str); 6] = [
    (OperandFlags::NEG, "neg", "negated"),
    (OperandFlags::ABS, "abs", "made absolute"),
    (OperandFlags::SEXT, "sext", "sign-extended"),
    (OperandFlags::HIGH, "hi", "the high half"),
    (OperandFlags::NOT, "not", "inverted"),
    (OperandFlags::REUSE, "reuse", "kept for the next instruction"),
];

/// The name of its field in AMD's manuals, which add `x` and `y` for the two halves of VOPD.
pub fn operand_name(instruction: &Instruction, index: usize) -> String {
    let is_amd = instruction.target().vendor() == Vendor::Amd;
    let Some(name) = is_amd.then(|| amd_field(instruction, index)).flatten() else {
        return name_by_place(instruction, index);
    };
    let is_twin = |other: &usize| *other != index && amd_field(instruction, *other) == Some(name);
    match instruction.paired().and_then(|_| (0..instruction.operands().len()).find(is_twin)) {
        Some(twin) => format!("{name}{}", if index < twin { 'x' } else { 'y' }),
        None => name.into(),
    }
}

/// `dst`, `dst1`… for the results, and `src0`, `src1`… for the others.
fn name_by_place(instruction: &Instruction, index: usize) -> String {
    let is_result = |index| instruction.operand_info(index).is_some_and(|it| it.access.writes());
    match (is_result(index), (0..index).filter(|&it| is_result(it) == is_result(index)).count()) {
        (true, 0) => "dst".into(),
        (true, earlier) => format!("dst{earlier}"),
        (false, earlier) => format!("src{earlier}"),
    }
}

/// An operand's direction and width.
pub fn operand_use(instruction: &Instruction, index: usize) -> Option<(&'static str, String)> {
    let info = instruction.operand_info(index)?;
    let direction = match info.access {
        Access::Read => "read",
        Access::Write => "written",
        _ => "read and written",
    };
    Some((direction, spell::count(info.width.into(), "bit")))
}

/// Each once, between commas.
pub fn register_list(registers: impl Iterator<Item = Register>) -> String {
    let mut names: Vec<String> = Vec::new();
    for name in registers.map(|register| register.to_string()) {
        names.extend(Some(name).filter(|name| !names.contains(name)));
    }
    if names.is_empty() { "nothing".into() } else { names.join(", ") }
}

/// What it does to memory, if anything.
pub fn access(instruction: &Instruction) -> Option<String> {
    let (access, name) = (instruction.memory()?, |space| spell::variant(space, ' '));
    let way = if access.operation == MemoryOperation::Load { "to" } else { "from" };
    let other_end = access.other_end.map_or(String::new(), |it| format!(", {way} {}", name(it)));
    Some(format!("{} {}{other_end}", name(access.space), spell::variant(access.operation, ' ')))
}

/// A field's name, and the spec's note on it.
pub(super) fn name(instruction: &Instruction, field: &Field) -> (String, &'static str) {
    let of = |owner: &str, part| match part {
        OperandPart::Value => owner.into(),
        OperandPart::Flag(flag) => format!("{owner}.{}", flag_words(flag).0),
        part => format!("{owner}.{}", spell::variant(part, '_')),
    };
    let is_spelled =
        matches!(field.role, Role::Modifier(_) | Role::Operand(_, OperandPart::Selector));
    let stated = is_spelled.then(|| {
        let bytes = spell::bytes(instruction).unwrap_or_default();
        let spellings = || labels(instruction, &bytes, field).into_iter().map(|it| it.1).collect();
        sass_field(&spell::mnemonic(instruction), mask(field.bits()), spellings)
    });
    let stated = stated.flatten();
    let name = match field.role {
        Role::Operand(index, part) => of(&operand_name(instruction, index), part),
        Role::Guard(part) => of("guard", part),
        Role::Modifier(modifier) if instruction.target().vendor() == Vendor::Amd => {
            modifier.name().unwrap_or("modifier").into()
        }
        Role::Modifier(_) => stated.map_or("modifier", |it| it.name).into(),
        Role::Control(part) => spell::variant(part, ' '),
        role => spell::variant(role, ' '),
    };
    (name, stated.map_or("", |it| it.note))
}

/// What a field is for, whatever its value.
pub fn purpose(instruction: &Instruction, field: &Field) -> String {
    match field.role {
        Role::Opcode => spell::mnemonic(instruction),
        Role::PairedOpcode => "the second operation".into(),
        Role::Fixed => "the same throughout this form".into(),
        Role::Ignored => "no effect on the vendor's text".into(),
        Role::Literal => "the value of each literal operand".into(),
        Role::Modifier(_) => "a modifier".into(),
        Role::Guard(OperandPart::Value) => "the predicate that must hold; 7 always does".into(),
        Role::Guard(_) => "1: it must not hold".into(),
        Role::Operand(index, part) => {
            let name = operand_name(instruction, index);
            match part {
                OperandPart::Value => format!("the operand {name}"),
                OperandPart::Flag(flag) => format!("1: {name} is {}", flag_words(flag).1),
                OperandPart::Enable => format!("0: {name} is off"),
                OperandPart::Index => format!("the second register of {name}"),
                OperandPart::Selector => format!("the suffix of {name}"),
                part => format!("the {} of {name}", spell::variant(part, ' ')),
            }
        }
        Role::Control(part) => match part {
            ControlField::Stall => "cycles until the next instruction may issue",
            ControlField::Yield => "0: the scheduler may turn to another warp",
            ControlField::WriteBarrier => "held until the result is written; 7 is none",
            ControlField::ReadBarrier => "held until the sources are read; 7 is none",
            _ => "a bit for each barrier to wait for",
        }
        .into(),
        _ => String::new(),
    }
}

/// What a field's value means in this instruction.
pub fn meaning(printer: Printer, instruction: &Instruction, bytes: &[u8], field: &Field) -> String {
    let value = field.read(bytes);
    let label =
        || labels(instruction, bytes, field).into_iter().find(|it| it.0 == value).map(|it| it.1);
    let barrier = |barrier: Option<u8>| barrier.map_or("none".into(), |it| format!("barrier {it}"));
    let text = match (field.role, instruction.control(), instruction.guard()) {
        (Role::PairedOpcode, ..) => instruction
            .paired()
            .and_then(|it| instruction.target().mnemonic(it.0))
            .map(|mnemonic| mnemonic.to_string()),
        (Role::Modifier(_), ..) | (Role::Operand(_, OperandPart::Selector), ..) => {
            Some(label().filter(|it| !it.is_empty()).unwrap_or("the default".into()))
        }
        (Role::Operand(_, OperandPart::Offset), ..) => label(),
        (Role::Operand(index, OperandPart::Flag(flag)), ..) => {
            let is_set = instruction.operand(index).is_some_and(|it| it.flags().contains(flag));
            Some(format!("{}{}", if is_set { "" } else { "not " }, flag_words(flag).1))
        }
        (Role::Operand(index, part), ..) => {
            let text = spell::operand(printer, instruction, index);
            let text = if text.is_empty() { "the default".into() } else { text };
            match part {
                OperandPart::Value => {
                    operand_use(instruction, index).map(|it| format!("{text}: {}, {}", it.0, it.1))
                }
                OperandPart::Enable => Some(text),
                part => Some(format!("the {} in {text}", spell::variant(part, ' '))),
            }
        }
        (Role::Guard(OperandPart::Value), _, Some(guard)) => Some(guard.predicate().to_string()),
        (Role::Guard(_), _, Some(guard)) => {
            Some(format!("runs where it is {}", !guard.is_negated()))
        }
        (Role::Control(part), Some(control), _) => Some(match part {
            ControlField::Stall => spell::count(value as usize, "cycle"),
            ControlField::Yield => {
                if control.yields() { "yields" } else { "does not yield" }.into()
            }
            ControlField::WriteBarrier => barrier(control.write_barrier()),
            ControlField::ReadBarrier => barrier(control.read_barrier()),
            _ if value == 0 => "waits for no barrier".into(),
            _ => {
                let set =
                    (0..field.width()).filter(|it| value >> it & 1 != 0).map(|it| it.to_string());
                format!("waits for barrier {}", Vec::from_iter(set).join(", "))
            }
        }),
        _ => None,
    };
    let text = text.unwrap_or_else(|| purpose(instruction, field));
    if field.note.is_empty() { text } else { format!("{text} ({})", field.note) }
}

fn flag_words(flag: OperandFlags) -> (&'static str, &'static str) {
    FLAGS.iter().find(|it| it.0 == flag).map_or(("flag", "marked"), |it| (it.1, it.2))
}
