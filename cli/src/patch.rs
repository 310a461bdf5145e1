//! `gpuisa patch`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gpuisa::text::{Printer, Style};
use gpuisa_program::model::Module;
use gpuisa_program::rewrite::{Code, OnHazards, Rewriter, Rewritten};
use gpuisa_program::source::text::Source;
use gpuisa_program::{Diagnostic, ErrorKind};

use crate::failure::Failure;
use crate::input::File;
use crate::input::modules::{self, Fit};
use crate::options::TargetOptions;
use crate::output::{self, Written};
use crate::terminal::printable;
use crate::{diagnostic, spell};

/// Of a longer run of new or old instructions, the report shows the first and the last.
const LINES_SHOWN: usize = 100;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("edits").required(true).multiple(true))]
#[command(after_long_help = "\
Examples:
  gpuisa patch saxpy.hsaco --at saxpy+0x10 's_waitcnt vmcnt(0) lgkmcnt(0)' -o fixed.hsaco
  gpuisa patch saxpy.hsaco --before saxpy 's_setprio 3' --after saxpy+0x10 's_sleep 1' -o slow.hsaco
  gpuisa patch code.bin --target gfx900 --at 0x40 's_nop 3' --at 0x44 '' -o code.bin
  gpuisa dis --exact k.cubin > k.sass; $EDITOR k.sass; gpuisa patch k.cubin --listing k.sass -o tuned.cubin")]
pub struct Options {
    /// A code object, a cubin, a file that holds one, or raw code; - is standard input
    file: PathBuf,
    /// Put TEXT in the place of the instruction at an address, a symbol or symbol+offset; no text removes it
    #[arg(long, num_args = 2, value_names = ["PLACE", "TEXT"], group = "edits")]
    at: Vec<String>,
    /// Put TEXT before that instruction, where all that led to it now leads
    #[arg(long, num_args = 2, value_names = ["PLACE", "TEXT"], group = "edits")]
    before: Vec<String>,
    /// Put TEXT behind that instruction. All three may be repeated, and each PLACE is one of FILE as it is
    #[arg(long, num_args = 2, value_names = ["PLACE", "TEXT"], group = "edits")]
    after: Vec<String>,
    /// Write back the functions of an edited listing
    #[arg(long, value_name = "L", group = "edits", conflicts_with_all = ["at", "before", "after"])]
    listing: Option<PathBuf>,
    /// Add the waits, no-ops and control bits that the edited functions lack, or all if there is no edit. Cache
    /// flushes, fences and asynchronous groups stay yours
    #[arg(long, group = "edits")]
    fix: bool,
    /// Make an edit even if it adds a hazard
    #[arg(long, conflicts_with = "fix")]
    allow_hazards: bool,
    /// The code object to change, by its number in `gpuisa info`, where the edits could be for several
    #[arg(long, value_name = "N")]
    member: Option<usize>,
    /// The patched file, which may be FILE. It gets all of the edits or is left as it was
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let is_stdin = |path: &Path| path == "-";
    let has_both = options.listing.as_deref().is_some_and(is_stdin) && is_stdin(&options.file);
    ensure!(!has_both, Failure::Usage("FILE and the listing cannot both be standard input".into()));
    options.listing.iter().try_for_each(|listing| output::spare(listing, &options.output))?;
    let file = File::read(&options.file)?;
    let listing = options.listing.as_deref().map(File::read).transpose()?;
    let listing = listing.as_ref().map(File::text);

    let mut shown = Vec::new();
    let fit = |module: &Module| fit(options, module, listing.as_ref());
    let patched = modules::edit(&file, &options.target, options.member, fit, |module| {
        let rewritten = edit(options, module, listing.as_ref())
            .with_context(|| format!("cannot patch {}", file.name))?;
        report(&mut shown, module, &rewritten, options.target.printer(Style::Exact))?;
        Ok(rewritten.bytes)
    })?;
    match output::to_file(&options.output, &patched)? {
        Written::ToStdout => Ok(io::stderr().write_all(&shown)?),
        Written::Elsewhere => output::to_stdout(|out| Ok(out.write_all(&shown)?)),
    }
}

fn fit(options: &Options, module: &Module, listing: Option<&Source>) -> Fit {
    let Ok(mut rewriter) = Rewriter::new(module) else { return Fit::Not };
    let Some(listing) = listing else {
        let mut places =
            [&options.at, &options.before, &options.after].into_iter().flatten().step_by(2);
        return if places.all(|place| rewriter.place(place).is_ok()) {
            Fit::ByNames
        } else {
            Fit::Not
        };
    };
    if rewriter.replace_functions(listing).is_ok() {
        return Fit::ByBytes;
    }
    let labels = listing.whole().text.lines().filter_map(|line| line.split_once(':'));
    let labels = HashSet::<_>::from_iter(labels.map(|(label, _)| label.trim_matches('"')));
    let is_listed = module.functions().any(|it| it.name.is_some_and(|name| labels.contains(name)));
    if is_listed { Fit::ByNames } else { Fit::Not }
}

fn edit(options: &Options, module: &Module, listing: Option<&Source>) -> Result<Rewritten> {
    let mut rewriter = Rewriter::new(module)?;
    if let Some(listing) = listing {
        remark_on(listing, rewriter.replace_functions(listing))?;
    }
    let verbs = [Rewriter::replace, Rewriter::insert_before, Rewriter::insert_after];
    for (edits, verb) in [&options.at, &options.before, &options.after].into_iter().zip(verbs) {
        for [place, text] in edits.as_chunks().0 {
            let place = rewriter.place(place)?;
            let source =
                Source::new(&format!("<text for {}>", module.describe(place)), text.as_bytes());
            remark_on(&source, verb(&mut rewriter, place, Code::Text(source.clone())))?;
        }
    }
    let on_hazards = match options {
        Options { fix: true, .. } => OnHazards::Mend,
        Options { allow_hazards: true, .. } => OnHazards::Allow,
        _ => OnHazards::Refuse,
    };
    match rewriter.on_hazards(on_hazards).finish() {
        Err(why) if why.kind() == ErrorKind::Hazard => {
            bail!("{why}; --fix mends it, and --allow-hazards lets it pass")
        }
        outcome => Ok(outcome?),
    }
}

/// Shows what an edit has to say of its text.
fn remark_on(source: &Source, outcome: gpuisa_program::Result<Vec<Diagnostic>>) -> Result<()> {
    let diagnostics = match outcome {
        Err(error) if error.kind() == ErrorKind::BadText => error.diagnostics().to_vec(),
        outcome => outcome?,
    };
    Ok(diagnostic::report(source, diagnostics)?)
}

fn report(
    out: &mut impl Write,
    module: &Module,
    rewritten: &Rewritten,
    printer: Printer,
) -> io::Result<()> {
    for change in &rewritten.changes {
        writeln!(out, "{}:", module.describe(change.place))?;
        for (sign, part) in [('-', change.removed()), ('+', change.added())] {
            if part.is_data {
                writeln!(out, "{sign} the bytes {}", spell::spaced_hex(part.code))?;
            }
            let hidden = LINES_SHOWN / 2..part.items().count().saturating_sub(LINES_SHOWN / 2);
            for (index, item) in part.items().enumerate() {
                match &item.decoded {
                    _ if hidden.len() > 1 && index == hidden.start => {
                        writeln!(out, "{sign} ... {} more", hidden.len())?
                    }
                    _ if hidden.len() > 1 && hidden.contains(&index) => {}
                    Ok(it) => writeln!(
                        out,
                        "{sign} {}",
                        spell::instruction(printer.address(item.address), it)
                    )?,
                    Err(_) => writeln!(out, "{sign} the bytes {}", spell::spaced_hex(item.bytes))?,
                }
            }
        }
    }
    if rewritten.changes.is_empty()
        && (rewritten.notes.is_empty() || rewritten.bytes == module.bytes)
    {
        let others = if rewritten.bytes == module.bytes { "" } else { ", but labels move" };
        writeln!(out, "no instruction changes{others}")?;
    }
    rewritten.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}
