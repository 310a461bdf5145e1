//! `gpuisa dis`

mod labels;
mod line;
mod listing;

use anyhow::Result;
use gpuisa::text::Style;

use crate::input::hex::Unit;
use crate::input::text::Source;
use crate::input::{CodeOptions, File, program};
use crate::options::TargetOptions;
use crate::{diagnostic, each_line, output};
use listing::Listing;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    code: CodeOptions,
    /// Show every bit, so that the listing assembles to the same bytes
    #[arg(long)]
    exact: bool,
    /// Read one instruction in hex from each line, and print one line for it
    #[arg(long)]
    each_line: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let printer = options.target.printer(if options.exact { Style::Exact } else { Style::Vendor });
    if options.each_line {
        let (target, unit) = (options.target.required()?, options.code.unit());
        let file = File::read(&options.code.file)?;
        let source = Source::new(&file);
        return each_line::disassemble(&source, target, unit.unwrap_or(Unit::Bytes), printer);
    }

    let file = options.code.read()?;
    let sections = program::sections(&file, &options.target)?;
    let undecoded = output::to_stdout(|out| {
        let mut listing = Listing::new(out, printer);
        sections.iter().try_for_each(|section| listing.section(section))?;
        Ok(listing.undecoded)
    })?;
    if let Some(first) = undecoded.first {
        let (name, count) = (file.name, undecoded.bytes);
        diagnostic::warning(format_args!(
            "{name}: {count} bytes are listed as data; first at {first}"
        ));
    }
    Ok(())
}
