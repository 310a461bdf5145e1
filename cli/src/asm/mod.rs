//! `gpuisa asm`

mod assembler;
mod comments;
mod control;
mod directive;
mod emit;
mod statement;
mod symbols;

use std::path::PathBuf;

use anyhow::Result;

pub use statement::is_name;

use crate::input::File;
use crate::input::text::{Source, Span};
use crate::options::TargetOptions;
use crate::{diagnostic, each_line, output};
use assembler::Assembler;

#[derive(clap::Args)]
pub struct Options {
    /// Assembly text; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write raw code to OUT, instead of hex to standard output
    #[arg(short, long, value_name = "OUT", conflicts_with = "each_line")]
    output: Option<PathBuf>,
    /// Read one instruction from each line, and print one line of hex for it
    #[arg(long)]
    each_line: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let file = File::read(&options.file)?;
    let source = Source::new(&file);
    if options.each_line {
        return each_line::assemble(&source, options.target.required()?);
    }

    let (text, unclosed_comment) = comments::blank_blocks(source.whole());
    let mut assembly = Assembler::new(&options.target)?.assemble(Span { text: &text, start: 0 })?;
    assembly.diagnostics.extend(unclosed_comment);
    diagnostic::report(&source, assembly.diagnostics)?;
    if assembly.code.is_empty() {
        diagnostic::warning(format_args!("{} holds no code", source.name));
    }

    match &options.output {
        Some(path) => output::to_file(path, &assembly.code),
        None => output::to_stdout(|out| {
            let mut start = 0;
            for end in assembly.statement_ends {
                writeln!(out, "{}", hex::encode(&assembly.code[start..end]))?;
                start = end;
            }
            Ok(())
        }),
    }
}
