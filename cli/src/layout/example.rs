//! An instruction that shows a form at its plainest.

use anyhow::{Context, Result};
use arbitrary::Unstructured;
use gpuisa::inspect::Role;
use gpuisa::patch::Patcher;
use gpuisa::sass::{self, Control, Guard};
use gpuisa::{Argument, Form, Instruction, Register, RegisterFile, Value, Vendor, amd};

use super::field::fields;
use crate::spell;

/// A legal instruction of `form`, with a register of its own in each operand that takes one.
pub fn example(form: Form) -> Result<Instruction> {
    // With no entropy, the generator takes the first of every choice.
    let first = form.arbitrary_instruction(&mut Unstructured::new(&[]));
    let mut example = first.with_context(|| format!("{form:?} has no example"))?.canonical();
    example = patched(&example, |it| it.set_guard(0, Guard::ALWAYS)).unwrap_or(example);
    example = patched(&example, |it| it.set_control(0, Control::stalling(1))).unwrap_or(example);
    if form.target().vendor() == Vendor::Nvidia {
        example = with_plain_modifiers(example)?;
    }
    // Scalars come last, so that the others have left them the constant bus.
    let mut next = [0u16; 256];
    for takes_scalars in [false, true] {
        for index in 0..example.operands().len() {
            let Some(old) = example.operand(index) else { continue };
            let count = (example.operand_info(index).map_or(1, |it| it.width) / 32).max(1) as u8;
            let file = match (old.value(), takes_scalars) {
                (Value::Register(it), false) if it.file() == RegisterFile::A => RegisterFile::A,
                (_, false) if form.target().vendor() == Vendor::Amd => RegisterFile::V,
                (Value::Register(it), true)
                    if !matches!(it.file(), RegisterFile::V | RegisterFile::A) =>
                {
                    it.file()
                }
                _ => continue,
            };
            let free = &mut next[usize::from(file.number())];
            let start = free.next_multiple_of(u16::from(count).next_power_of_two().min(4));
            let span = old.register().map_or(count, Register::count);
            let with = |first| {
                let register = Argument::from(Register::new(file, first, span)).with(old.flags());
                Some((patched(&example, |it| it.set_operand(0, index, register))?, first))
            };
            if let Some((changed, first)) = (start..start + 4).find_map(with) {
                (example, *free) = (changed, first + u16::from(count));
            }
        }
    }
    Ok(with_full_masks(with_telling_constants(example)))
}

fn patched(
    instruction: &Instruction,
    edit: impl FnOnce(&mut Patcher) -> Result<(), gpuisa::Error>,
) -> Option<Instruction> {
    let mut bytes = spell::bytes(instruction).ok()?;
    let mut patcher = Patcher::new(instruction.target(), &mut bytes);
    edit(&mut patcher).ok()?;
    patcher.instruction(0).ok().filter(|changed| changed.form() == instruction.form())
}

/// Whether nvdisasm has no name for some part of it.
pub fn is_reserved(instruction: &Instruction) -> bool {
    reserved_count(instruction) != 0
}

fn reserved_count(instruction: &Instruction) -> usize {
    let text = instruction.to_string();
    text.matches("???").count() + text.matches("INVALID").count()
}

/// The first value of a SASS modifier is seldom its default, and often one that nvdisasm has no name for.
fn with_plain_modifiers(mut example: Instruction) -> Result<Instruction> {
    const MOST_TRIED: u128 = 64;
    let clutter = |it: &Instruction| (reserved_count(it), it.to_string().matches('.').count());
    for field in fields(&example) {
        let is_modifier = matches!(field.role, Role::Modifier(_));
        if !(is_modifier || matches!(field.role, Role::Operand(..)) && is_reserved(&example)) {
            continue;
        }
        let (bytes, values) = (spell::bytes(&example)?, 0..MOST_TRIED.min(1 << field.width()));
        let variants =
            values.filter_map(|value| field.decode_with(example.target(), &bytes, value));
        let legal = variants.filter(|it| it.form() == example.form() && it.validate().is_ok());
        example = [example].into_iter().chain(legal).min_by_key(clutter).unwrap_or(example);
    }
    Ok(example)
}

/// Zero would be `c[0x0][0x0]`, in which the bank and the offset look alike.
fn with_telling_constants(example: Instruction) -> Instruction {
    (0..example.operands().len()).fold(example, |example, index| {
        let operand = example.operands()[index];
        let Value::Constant(constant) = operand.value() else { return example };
        let constant =
            if constant.handle().is_some() { sass::cx(4, 0x10) } else { sass::c(0, 0x160) };
        let argument = Argument::from(constant).with(operand.flags());
        patched(&example, |it| it.set_operand(0, index, argument)).unwrap_or(example)
    })
}

/// With these masks clear, the instruction would do nothing.
fn with_full_masks(example: Instruction) -> Instruction {
    [amd::modifier::ROW_MASK, amd::modifier::BANK_MASK]
        .into_iter()
        .fold(example, |example, mask| {
            patched(&example, |it| it.set_modifier(0, mask, 0xf)).unwrap_or(example)
        })
}
