//! `gpuisa doc`: an index, and a page for each mnemonic.

mod form;
mod pages;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpuisa::Instruction;
use gpuisa::text::Style;

use crate::options::TargetOptions;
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

    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let write =
        |name: &str, contents: &str| output::to_file(&folder.join(name), contents.as_bytes());
    ASSETS.iter().try_for_each(|(name, contents)| write(name, contents))?;
    for (mnemonic, examples) in &examples {
        write(
            &pages::file_name(mnemonic),
            &pages::mnemonic(target, mnemonic, examples, printer)?.0,
        )?;
    }
    // Last, so that it never links to a page that is not there.
    write("index.html", &pages::index(target, &examples, printer).0)?;
    let (index, forms) =
        (folder.join("index.html"), examples.values().map(Vec::len).sum::<usize>());
    output::to_stdout(|out| {
        Ok(writeln!(out, "{}: {} mnemonics, {forms} forms", index.display(), examples.len())?)
    })
}
