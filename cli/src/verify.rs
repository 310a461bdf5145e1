//! `gpuisa verify`: laws 2 and 3 on every instruction of a file.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use gpuisa::Instruction;
use gpuisa::text::{Parser, Printer, Style};

use crate::input::{CodeOptions, program};
use crate::options::TargetOptions;
use crate::{diagnostic, output, spell};

const FAULTS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let file = options.code.read()?;
    let printer = options.target.printer(Style::Exact);
    let (mut verified, mut faults) = (0, 0);
    for section in program::sections(&file, &options.target)? {
        for item in section.parts.iter().flat_map(program::Part::items) {
            match check(&item, printer) {
                Ok(()) => verified += 1,
                Err(fault) => {
                    faults += 1;
                    if faults <= FAULTS_SHOWN {
                        let (place, bytes) = (section.place(item.address), hex::encode(item.bytes));
                        diagnostic::error(format_args!("{place}: {bytes}: {fault:#}"));
                    }
                }
            }
        }
    }
    ensure!(faults == 0, "{}: {faults} of {} instructions failed", file.name, verified + faults);
    ensure!(verified > 0, "{} holds no code", file.name);
    output::to_stdout(|out| Ok(writeln!(out, "{}: {verified} instructions verified", file.name)?))
}

fn check(item: &program::Item, printer: Printer) -> Result<()> {
    let instruction = item.decoded?;

    let mut bytes = [0; Instruction::MAX_LENGTH];
    let length = instruction.encode(&mut bytes).context("it does not encode")?;
    ensure!(bytes[..length] == *item.bytes, "it encodes as {}", hex::encode(&bytes[..length]));

    let text = spell::instruction(printer.address(item.address), &instruction);
    let parsed = Parser::new(instruction.target()).address(item.address).parse(&text);
    let parsed = parsed.with_context(|| format!("`{text}` does not parse"))?.instruction;
    ensure!(parsed == instruction, "`{text}` parses as another instruction");
    Ok(())
}
