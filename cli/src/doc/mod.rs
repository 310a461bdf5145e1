//! `gpuisa doc`: an index, and a page for each mnemonic, for one target or for all.

mod form;
mod frame;
mod generations;
mod index;
mod page;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use gpuisa::Form;
use gpuisa::text::Style;

use crate::options::TargetOptions;
use crate::terminal::printable;
use crate::{layout, output, spell};
use frame::Site;

const ASSETS: [(&str, &str); 3] = [
    ("style.css", include_str!("style.css")),
    ("search.js", include_str!("search.js")),
    ("targets.js", include_str!("targets.js")),
];
/// An asset is known by this many of its first bytes, which stay the same from release to release.
const ASSET_MARK: usize = 60;
/// Each file waits for the disk, so there are more of these than cores.
const WRITERS: usize = 32;

#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  gpuisa doc --target sm_90 -o sm_90    # then open sm_90/index.html
  gpuisa doc -o reference               # all targets, with a switch between them")]
pub struct Options {
    /// The folder for the pages, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write the pages of these mnemonics alone
    #[arg(long, value_name = "MNEMONICS", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let targets = match options.target.target {
        Some(_) => vec![options.target.required()?],
        None => layout::one_chip_each()
            .map(|it| options.target.in_wave_size(it).unwrap_or(it))
            .collect(),
    };
    let is_whole = targets.len() > 1 && options.only.is_empty();
    let site = Site { targets, printer: options.target.printer(Style::Vendor), is_whole };
    let pages = Vec::from_iter(forms_by_mnemonic(&site, &options.only)?);

    let folder = &options.output;
    let (index, path) =
        (folder.join("index.html"), |name: &str| folder.join(frame::file_name(name)));
    spare_foreign(&index, frame::is_page)?;
    pages.iter().try_for_each(|(name, _)| spare_foreign(&path(name), frame::is_page))?;
    for (name, text) in ASSETS {
        spare_foreign(&folder.join(name), |old| old.starts_with(&text[..ASSET_MARK]))?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for (name, text) in ASSETS {
        output::to_file(&folder.join(name), text.as_bytes())?;
    }
    let rows = in_parallel(&pages, |(mnemonic, forms)| {
        let examples =
            forms.iter().map(|&form| layout::example(form)).collect::<Result<Vec<_>>>()?;
        output::to_file(&path(mnemonic), page::html(&site, mnemonic, &examples)?.0.as_bytes())?;
        Ok(index::row(&site, mnemonic, &examples))
    })?;
    // Last, so that it never links to a page that is not there.
    output::to_file(&index, index::html(&site, &rows).0.as_bytes())?;
    let (index, forms) = (index.to_string_lossy(), pages.iter().map(|it| it.1.len()).sum());
    let (mnemonics, forms) = (spell::count(pages.len(), "mnemonic"), spell::count(forms, "form"));
    output::to_stdout(|out| Ok(writeln!(out, "{}: {mnemonics}, {forms}", printable(&index))?))
}

/// Each mnemonic's forms are in the order of the targets.
fn forms_by_mnemonic(site: &Site, only: &[String]) -> Result<BTreeMap<String, Vec<Form>>> {
    let mut all: BTreeMap<String, Vec<Form>> = BTreeMap::new();
    for form in site.targets.iter().flat_map(|target| target.forms()) {
        let mnemonic = form.target().mnemonic(form.opcode()).context("a form has no mnemonic")?;
        if only.is_empty() || only.iter().any(|name| mnemonic.eq_ignore_ascii_case(name)) {
            all.entry(mnemonic.to_string()).or_default().push(form);
        }
    }
    for name in only {
        let is_known = all.keys().any(|known| known.eq_ignore_ascii_case(name));
        ensure!(is_known, "--only: there is no mnemonic `{}` here", name.escape_debug());
    }
    Ok(all)
}

/// Fails if `path` holds anything but a file of an earlier reference.
fn spare_foreign(path: &Path, is_own: impl Fn(&str) -> bool) -> Result<()> {
    ensure!(
        !path.exists() || path.is_file() && fs::read_to_string(path).is_ok_and(|old| is_own(&old)),
        "{} is not part of a reference, and would be lost: move it, or give -o another folder",
        path.display()
    );
    Ok(())
}

/// The results are in the order of the items.
fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    job: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(WRITERS).max(1));
        let workers = parts.map(|part| scope.spawn(|| Vec::from_iter(part.iter().map(&job))));
        let results = Vec::from_iter(workers).into_iter().map(|it| it.join());
        results.flat_map(|it| it.unwrap_or_else(|why| resume_unwind(why))).collect()
    })
}
