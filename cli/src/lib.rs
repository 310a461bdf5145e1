//! The `gpuisa` command, for its `main` and for the Python package's.

mod asm;
mod assembling;
mod diagnostic;
mod dis;
mod doc;
mod each_line;
mod explain;
mod extract;
mod failure;
mod graph;
mod hazards;
mod info;
mod input;
mod layout;
mod mc;
mod options;
mod output;
mod patch;
mod progress;
mod spell;
mod targets;
mod terminal;
mod verify;

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

pub use assembling::included_file;

/// Disassemble, assemble, explain and patch AMD and NVIDIA GPU code
#[derive(Parser)]
#[command(name = "gpuisa", bin_name = "gpuisa", version, defer = true)]
#[command(after_help = "`gpuisa COMMAND --help` has examples.
Exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
enum Command {
    /// List a code object, a cubin, raw code or hex text, in a form that `asm` reads
    Dis(dis::Options),
    /// Show a file's code objects, and each kernel's resources and arguments
    Info(info::Options),
    /// Write each code object in a container as a file
    Extract(extract::Options),
    /// Turn assembly text, or any tool's listing, into a loadable file, an object or raw code
    Asm(asm::Options),
    /// Check that every instruction encodes back to its bytes and parses back from its text
    Verify(verify::Options),
    /// Find missing waits, wait states, barriers and stalls, in code or in source
    Hazards(hazards::Options),
    /// Draw one instruction's bits, field by field, or list a mnemonic's forms
    Explain(explain::Options),
    /// Add, change and remove instructions, and keep all else in the file true
    Patch(patch::Options),
    /// Draw a function's basic blocks, as DOT
    Graph(graph::Options),
    /// Write a target's instruction set as searchable HTML
    Doc(doc::Options),
    /// Stand in for llvm-mc in test scripts
    Mc(mc::Options),
    /// List the targets
    Targets,
    /// Print a shell's completion script
    #[command(after_long_help = "Example:\n  source <(gpuisa completions bash)")]
    Completions {
        /// The shell that is to read it
        shell: Shell,
    },
}

/// Runs a command line, which starts with the program's name, and gives the exit status. `--help` and a
/// line that does not parse end the process.
pub fn run(arguments: impl Iterator<Item = OsString>) -> u8 {
    let outcome = match Command::parse_from(mc::with_double_dashes(arguments)) {
        Command::Dis(options) => dis::run(&options),
        Command::Info(options) => info::run(&options),
        Command::Extract(options) => extract::run(&options),
        Command::Asm(options) => asm::run(&options),
        Command::Verify(options) => verify::run(&options),
        Command::Hazards(options) => hazards::run(&options),
        Command::Explain(options) => explain::run(&options),
        Command::Patch(options) => patch::run(&options),
        Command::Graph(options) => graph::run(&options),
        Command::Doc(options) => doc::run(&options),
        Command::Mc(options) => mc::run(&options),
        Command::Targets => targets::run(),
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(failure::report, |()| failure::SUCCESS)
}

fn completions(shell: Shell) -> Result<()> {
    // Writing straight to a closed pipe would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "gpuisa", &mut script);
    output::to_stdout(|out| Ok(out.write_all(&script)?))
}
