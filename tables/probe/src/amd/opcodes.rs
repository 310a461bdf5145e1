//! llvm-mc knows an instruction exactly where the spec has a row, and by the same name.

use std::collections::BTreeSet;

use anyhow::Result;
use gpuisa_probe::llvm_mc::Disassembled;
use gpuisa_spec_compiler::amd::Format;

use super::Verdicts;
use super::subject::{Form, Subject, bytes, each_bit};

/// No format's prefix is longer.
const PREFIX_BITS: u32 = 9;

/// Each form has the mnemonic, suffix and length that the spec gives it.
pub fn forms(subject: &Subject) -> Result<Verdicts> {
    let verdict = |form: &Form| {
        let name = format!("{}{}", form.entry.mnemonic, form.sample.suffix);
        let agrees = printed_name(form) == Some(&name);
        (!agrees)
            .then(|| format!("{}: expected {name}, but got {:?}", form.describe(), form.answer))
    };
    Ok(subject.forms.iter().map(verdict).collect())
}

fn printed_name<'a>(form: &'a Form) -> Option<&'a str> {
    let Disassembled::Instruction { text, length, .. } = &form.answer else { return None };
    let operation = text.split(" :: ").nth(form.sample.is_second_half.into())?;
    operation.split(' ').next().filter(|_| *length == form.sample.length)
}

/// No operands make an instruction of an opcode that has no row, or of a prefix that has no format.
pub fn free(subject: &Subject) -> Result<Verdicts> {
    let groups: Vec<_> = free_opcodes(subject).into_iter().chain(free_prefixes(subject)).collect();
    let inputs: Vec<_> = groups.iter().flatten().collect();
    let mut answers = subject.oracle.disassemble(&inputs)?.into_iter();
    let mut verdicts = Vec::new();
    for group in &groups {
        let mut known: Vec<_> = group.iter().zip(answers.by_ref()).collect();
        known.retain(|(_, answer)| *answer != Disassembled::Invalid);
        let texts: Vec<_> = known.iter().map(|(_, answer)| answer.text().unwrap_or("")).collect();
        // On gfx11 it also reads a few words of gfx9, which it then assembles in another format.
        let mut own =
            known.iter().zip(subject.oracle.assemble(&texts)?).filter(|((input, _), again)| {
                again.bytes().is_none_or(|again| top_byte(again) == top_byte(input))
            });
        let first = own.next().map(|(known, _)| known);
        verdicts.push(first.map(|(input, answer)| {
            format!("no row has {}, but got {answer:?}", hex::encode(input))
        }));
    }
    Ok(verdicts)
}

fn top_byte(instruction: &[u8]) -> u8 {
    instruction[3]
}

/// For each opcode that has no row, words with it.
fn free_opcodes(subject: &Subject) -> Vec<Vec<Vec<u8>>> {
    let formats = &subject.isa.formats;
    let mut groups = Vec::new();
    for (format, entries) in formats {
        let fills = fills(subject, format);
        for op in (0..1 << format.op.total_width()).filter(|op| !entries.contains_key(op)) {
            let frame = u128::from(format.prefix) | format.op.place(op);
            let takes_it = |other: &Format| {
                other.prefix_width > format.prefix_width && other.matches(frame as u32)
            };
            if !formats.keys().any(takes_it) {
                groups.push(fills.iter().map(|&(fill, size)| bytes(frame | fill, size)).collect());
            }
        }
    }
    groups
}

/// Operands to try, with their lengths: those of each form of the format, and then each bit alone,
/// since an opcode that the spec lacks may need a bit that no other does.
fn fills(subject: &Subject, format: &Format) -> BTreeSet<(u128, usize)> {
    let operand_bits = operand_bits(format.prefix_width, format.length) & !format.op.mask();
    let forms = subject.forms.iter().filter(|form| form.format == format);
    let known = forms.map(|form| (form.sample.word & !format.op.mask(), form.sample.length));
    known
        .chain(zero_and_each_bit(operand_bits).map(|fill| (fill, format.length as usize)))
        .collect()
}

/// For each prefix that has no format, words with it.
fn free_prefixes(subject: &Subject) -> Vec<Vec<Vec<u8>>> {
    const LENGTH: u32 = 8;
    let prefixes = (0..1 << PREFIX_BITS).map(|top: u32| top << (32 - PREFIX_BITS));
    let is_free = |word: &u32| !subject.isa.formats.keys().any(|format| format.matches(*word));
    let words = |prefix: u32| {
        let fills = zero_and_each_bit(operand_bits(PREFIX_BITS, LENGTH));
        fills.map(|fill| bytes(u128::from(prefix) | fill, LENGTH as usize)).collect()
    };
    prefixes.filter(is_free).map(words).collect()
}

/// All the bits of `length` bytes but the prefix.
fn operand_bits(prefix_width: u32, length: u32) -> u128 {
    !u128::MAX.unbounded_shl(8 * length) & !u128::from(!(u32::MAX >> prefix_width))
}

fn zero_and_each_bit(mask: u128) -> impl Iterator<Item = u128> {
    each_bit(mask).map(|bit| 1 << bit).chain([0])
}
