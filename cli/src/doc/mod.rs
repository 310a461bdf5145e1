//! `gpuisa doc`: an index, and a page for each mnemonic.

mod form;
mod pages;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use gpuisa::Instruction;
use gpuisa::text::Style;

use crate::options::TargetOptions;
use crate::terminal::printable;
use crate::{layout, output, spell};

const ASSETS: [(&str, &str); 2] =
    [("style.css", include_str!("style.css")), ("search.js", include_str!("search.js"))];

#[derive(clap::Args)]
#[command(
    after_long_help = "Example:\n  gpuisa doc --target sm_90 -o sm_90    # then open sm_90/index.html"
)]
pub struct Options {
    /// The folder for the pages, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let (target, folder) = (options.target.required()?, &options.output);
    let printer = options.target.printer(Style::Vendor);
    let mut examples: BTreeMap<String, Vec<Instruction>> = BTreeMap::new();
    for form in target.forms() {
        let example = layout::example(form)?;
        examples.entry(spell::mnemonic(&example)).or_default().push(example);
    }

    let mut files = Vec::from(ASSETS.map(|(name, text)| (folder.join(name), text.to_owned())));
    for (mnemonic, examples) in &examples {
        let page = pages::mnemonic(target, mnemonic, examples, printer)?;
        files.push((folder.join(pages::file_name(mnemonic)), page.0));
    }
    let (index, index_page) =
        (folder.join("index.html"), pages::index(target, &examples, printer).0);

    spare_foreign(&index, &index_page)?;
    files.iter().try_for_each(|(path, text)| spare_foreign(path, text))?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    write_all(&files)?;
    // Last, so that it never links to a page that is not there.
    output::to_file(&index, index_page.as_bytes())?;
    let forms = examples.values().map(Vec::len).sum::<usize>();
    output::to_stdout(|out| {
        Ok(writeln!(
            out,
            "{}: {} mnemonics, {forms} forms",
            printable(&index.to_string_lossy()),
            examples.len()
        )?)
    })
}

/// Fails if `path` holds anything but `text` or a page of an earlier reference.
fn spare_foreign(path: &Path, text: &str) -> Result<()> {
    let is_own = || {
        path.is_file()
            && fs::read_to_string(path).is_ok_and(|old| old == text || pages::is_page(&old))
    };
    ensure!(
        !path.exists() || is_own(),
        "{} is not part of a reference, and would be lost: move it, or give -o another folder",
        path.display()
    );
    Ok(())
}

/// Each file waits for the disk, so many wait side by side.
fn write_all(files: &[(PathBuf, String)]) -> Result<()> {
    const FILES_PER_THREAD: usize = 16;
    let write = |(path, text): &(PathBuf, String)| output::to_file(path, text.as_bytes()).map(drop);
    thread::scope(|scope| {
        let parts = files.chunks(FILES_PER_THREAD);
        let writers = Vec::from_iter(parts.map(|it| scope.spawn(|| it.iter().try_for_each(write))));
        writers.into_iter().try_for_each(|it| it.join().unwrap_or_else(|why| resume_unwind(why)))
    })
}
