//! `gpuisa verify`: laws 2 and 3 on every instruction of a file.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use gpuisa::Instruction;
use gpuisa::text::{Parser, Printer, Style};
use gpuisa_program::model::Item;

use crate::input::{CodeOptions, modules};
use crate::options::TargetOptions;
use crate::progress::Progress;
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
    let (mut verified, mut faults, mut progress) = (0, 0, Progress::new("verified"));
    modules::each(&file, &options.target, |module, _| {
        for section in module.code() {
            for item in section.parts.iter().flat_map(|part| part.items()) {
                progress.advance(item.bytes.len());
                let Err(fault) = check(&item, printer) else {
                    verified += 1;
                    continue;
                };
                faults += 1;
                if faults <= FAULTS_SHOWN {
                    progress.clear();
                    let place = modules::describe(module, section.place(item.address));
                    diagnostic::error(format_args!(
                        "{place}: {}: {fault:#}",
                        hex::encode(item.bytes)
                    ));
                }
            }
        }
        progress.clear();
        Ok(())
    })?;
    ensure!(faults == 0, "{}: {faults} of {} instructions failed", file.name, verified + faults);
    ensure!(verified > 0, "{} holds no code", file.name);
    output::to_stdout(|out| Ok(writeln!(out, "{}: {verified} instructions verified", file.name)?))
}

fn check(item: &Item, printer: Printer) -> Result<()> {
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
