//! `--each-line`: one instruction on each line in, and exactly one line out for it.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use gpuisa::text::{Parser, Printer, Symbol, Warning};
use gpuisa::{Instruction, Target};
use gpuisa_program::Diagnostic;
use gpuisa_program::source::hex::{self as hex_text, Unit};
use gpuisa_program::source::limits::{LINE_LENGTH, too_long_a_line};
use gpuisa_program::source::parse_instruction;
use gpuisa_program::source::text::{Source, Span};

use crate::diagnostic;
use crate::failure::Failure;
use crate::{output, spell};

/// Answers each line of hex with its text.
pub fn disassemble(source: &Source, target: Target, unit: Unit, printer: Printer) -> Result<()> {
    answer_each(source, |address, line| {
        let bytes = hex_text::read_line(line, unit).map_err(|fault| anyhow!(fault.message))?;
        let instruction = gpuisa::decode(target, &bytes)?;
        let (length, given) = (instruction.length(), bytes.len());
        ensure!(length == given, "left-over bytes: the instruction takes {length} of {given}");
        Ok(spell::instruction(printer.address(address), &instruction))
    })
}

/// Answers each line of text with its bytes in hex.
pub fn assemble(source: &Source, target: Target) -> Result<()> {
    let mut warnings = Vec::new();
    let mut told_of_default_control = false;
    let outcome = answer_each(source, |address, line| {
        let here = |name: &str| (name == ".").then_some(Symbol::Address(address));
        let parsed = parse_instruction(Parser::new(target).address(address), line.text, &here)?;
        if let Some(warning) = parsed.warning {
            let is_default_control = warning == Warning::DefaultControl;
            if !(is_default_control && told_of_default_control) {
                warnings.push(Diagnostic::of_warning(line, warning));
            }
            told_of_default_control |= is_default_control;
        }
        let mut bytes = [0; Instruction::MAX_LENGTH];
        let length = parsed.instruction.encode(&mut bytes)?;
        Ok(hex::encode(&bytes[..length]))
    });
    diagnostic::report(source, warnings)?;
    outcome
}

fn answer_each<T: Display>(
    source: &Source,
    mut answer: impl FnMut(u64, Span) -> Result<T>,
) -> Result<()> {
    let mut outcome = Ok(());
    output::to_stdout(|out| {
        for line in source.whole().lines() {
            let (address, rest) = split_address(line).unwrap_or((0, line));
            let answered = match line.text.len() {
                ..=LINE_LENGTH => answer(address, rest.trim_start()),
                _ => Err(anyhow!(too_long_a_line())),
            };
            match answered {
                Ok(answer) => writeln!(out, "{answer}")?,
                Err(error) => {
                    outcome = Err(Failure::Reported.into());
                    writeln!(out, "error: {error}")?;
                }
            }
        }
        outcome
    })
}

/// Takes the `0x240:` that a line may start with.
fn split_address(line: Span) -> Option<(u64, Span)> {
    let (address, rest) = line.trim_start().strip_prefix("0x")?.split_once(':')?;
    Some((u64::from_str_radix(address.text, 16).ok()?, rest))
}
