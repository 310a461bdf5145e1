//! The `gpuisa` command.

mod asm;
mod diagnostic;
mod dis;
mod each_line;
mod failure;
mod input;
mod options;
mod output;
mod targets;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// Disassemble, assemble and verify AMD and NVIDIA GPU code
#[derive(Parser)]
#[command(name = "gpuisa", version)]
#[command(after_help = "Exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
enum Command {
    /// List an ELF code object, raw code or hex text, in a form that `asm` reads
    Dis(dis::Options),
    /// Turn text into raw code
    Asm(asm::Options),
    /// Check that every instruction encodes back to its bytes and parses back from its text
    Verify(verify::Options),
    /// List the targets
    Targets,
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Dis(options) => dis::run(&options),
        Command::Asm(options) => asm::run(&options),
        Command::Verify(options) => verify::run(&options),
        Command::Targets => targets::run(),
    };
    outcome.map_or_else(failure::report, |()| ExitCode::SUCCESS)
}
