//! `gpuisa dis`

mod colour;
mod json;

use std::io::Write;

use anyhow::{Context, Result};
use clap::ColorChoice;
use gpuisa::text::Style;
use gpuisa_program::ErrorKind;
use gpuisa_program::model::{Function, Module};
use gpuisa_program::source::Undecoded;
use gpuisa_program::source::hex::{self, Unit};

use crate::input::{CodeOptions, File, modules};
use crate::options::TargetOptions;
use crate::progress::Progress;
use crate::{diagnostic, each_line, output};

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
    /// List only the function with this symbol or demangled name, or those that match a pattern with * and ?
    #[arg(
        short,
        long,
        value_name = "NAME",
        visible_alias = "symbol",
        conflicts_with = "each_line"
    )]
    function: Option<String>,
    /// Leave out addresses and bytes, so that diff can compare two builds
    #[arg(long, conflicts_with_all = ["each_line", "json"])]
    bare: bool,
    /// Add each function's readable name
    #[arg(long, conflicts_with_all = ["each_line", "json"])]
    demangle: bool,
    /// Add the source lines that the debug information gives
    #[arg(long, conflicts_with_all = ["each_line", "json"])]
    lines: bool,
    /// Add how many registers are live before each instruction, and mark each function's peak
    #[arg(long, conflicts_with_all = ["each_line", "json"])]
    live: bool,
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
        let source = file.separate_lines();
        return each_line::disassemble(&source, target, unit.unwrap_or(Unit::Bytes), printer);
    }

    let file = options.code.read()?;
    let mut listing = options.target.listing(style);
    (listing.is_bare, listing.demangles, listing.has_source_lines) =
        (options.bare, options.demangle, options.lines);
    listing.has_live_counts = options.live;
    listing.threads = std::thread::available_parallelism().ok();
    let is_coloured = match options.color {
        ColorChoice::Auto => crate::terminal::has_colour(),
        choice => choice == ColorChoice::Always,
    };
    let (mut progress, mut listed, mut entries, mut not_found) =
        (Progress::beside_output("listed"), 0, 0, None);
    output::to_stdout(|out| {
        modules::each(&file, &options.target, |module, title| {
            let chosen = match options
                .function
                .as_deref()
                .map(|name| module.find_functions(name))
                .transpose()
            {
                // Another code object may have it.
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    not_found.get_or_insert(error);
                    return Ok(());
                }
                chosen => chosen?,
            };
            let undecoded = if options.json {
                let functions =
                    chosen.unwrap_or_else(|| module.functions().collect::<Vec<Function>>());
                json::write(out, module, &functions, printer, &mut entries, &mut progress)?
            } else {
                if let Some(title) = title {
                    writeln!(out, "{}// {title}", if listed == 0 { "" } else { "\n" })?;
                }
                listing.write(module, chosen.as_deref(), |text, code| {
                    progress.advance(code);
                    anyhow::Ok(if is_coloured {
                        colour::lines(out, text)
                    } else {
                        out.write_all(text)
                    }?)
                })?
            };
            listed += 1;
            if undecoded.first.is_some() {
                progress.clear();
                out.flush()?;
            }
            warn(options, &file, module, undecoded);
            Ok(())
        })?;
        if let Some(error) = not_found.filter(|_| listed == 0) {
            return Err(error).with_context(|| format!("cannot list {}", file.name));
        } else if options.json {
            writeln!(out, "{}\n]", if entries == 0 { "[" } else { "" })?;
        }
        Ok(())
    })
}

/// Tells of a module without code, and of what was listed as data.
fn warn(options: &Options, file: &File, module: &Module, undecoded: Undecoded) {
    if module.bytes.len() == file.bytes.len()
        && module.code().all(|section| section.bytes.is_empty())
    {
        diagnostic::warning(format_args!("{} holds no code", file.name));
    }
    if let Some((place, cause)) = undecoded.first {
        let hint = options
            .code
            .unit()
            .and_then(|unit| hex::other_order(unit, module.target, module.bytes));
        let hint = hint.map_or(String::new(), |hint| format!("; {hint}"));
        let (name, count, place) = (&file.name, undecoded.bytes, modules::describe(module, place));
        diagnostic::warning(format_args!(
            "{name}: {count} bytes are listed as data; first at {place}: {cause}{hint}"
        ));
    }
}
