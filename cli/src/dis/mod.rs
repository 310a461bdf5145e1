//! `gpuisa dis`

mod colour;
mod json;
mod labels;
mod line;
mod listing;

use std::io;

use anyhow::Result;
use clap::ColorChoice;
use gpuisa::text::Style;

pub use listing::{is_label, spelled_section};

use crate::input::hex::{self, Unit};
use crate::input::program::{Item, Section};
use crate::input::text::Source;
use crate::input::{CodeOptions, File, program};
use crate::options::TargetOptions;
use crate::{diagnostic, each_line, output};
use listing::Listing;

#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  gpuisa dis kernel.hsaco
  gpuisa dis --exact --function saxpy kernel.cubin > saxpy.sass
  echo 'fa 04 0a 40 01 1b 00 ff' | gpuisa dis --target gfx1100 --hex
  echo 'BF810000' | gpuisa dis --target gfx900 --words")]
pub struct Options {
    #[command(flatten)]
    code: CodeOptions,
    /// Show every bit, so that the listing assembles to the same bytes
    #[arg(long)]
    exact: bool,
    /// List only the function with this symbol
    #[arg(
        short,
        long,
        value_name = "NAME",
        visible_alias = "symbol",
        conflicts_with = "each_line"
    )]
    function: Option<String>,
    /// Print JSON, with typed operands and the registers read and written
    #[arg(long, conflicts_with = "each_line")]
    json: bool,
    /// Whether to colour the listing; auto does on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto", alias = "colour")]
    color: ColorChoice,
    /// Read one instruction in hex from each line, and print one line for it
    #[arg(long)]
    each_line: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let style = if options.exact { Style::Exact } else { Style::Vendor };
    let printer = options.target.printer(style);
    if options.each_line {
        let (target, unit) = (options.target.required()?, options.code.unit());
        let file = File::read(&options.code.file)?;
        let source = Source::of_separate_lines(&file);
        return each_line::disassemble(&source, target, unit.unwrap_or(Unit::Bytes), printer);
    }

    let file = options.code.read()?;
    let mut sections = program::sections(&file, &options.target)?;
    if let Some(name) = &options.function {
        program::keep_function(&mut sections, name)?;
    }
    let is_coloured = match options.color {
        ColorChoice::Auto => {
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == ColorChoice::Always,
    };
    let undecoded = output::to_stdout(|out| match options.json {
        true => json::write(out, &sections, printer),
        false => Listing::new(out, printer, style, is_coloured).write(&sections),
    })?;
    if sections.iter().all(|section| section.size == 0) {
        diagnostic::warning(format_args!("{} holds no code", file.name));
    }
    if let Some(first) = undecoded.first {
        let (name, count) = (&file.name, undecoded.bytes);
        let text = options.code.unit().zip(sections[0].parts.first());
        let hint = text.and_then(|(unit, part)| hex::other_order(unit, part.target, part.code));
        let hint = hint.map_or(String::new(), |hint| format!("; {hint}"));
        diagnostic::warning(format_args!(
            "{name}: {count} bytes are listed as data; first at {first}{hint}"
        ));
    }
    Ok(())
}

/// What was listed as data.
#[derive(Default)]
struct Undecoded {
    bytes: usize,
    /// The place and the cause.
    first: Option<String>,
}

impl Undecoded {
    fn add(&mut self, section: &Section, item: &Item, cause: &gpuisa::Error) {
        self.bytes += item.bytes.len();
        self.first.get_or_insert_with(|| format!("{}: {cause}", section.place(item.address)));
    }
}
