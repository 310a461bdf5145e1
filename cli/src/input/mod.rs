//! Reading files: as text, as hex, as ELF or as raw code.

pub mod modules;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gpuisa_program::source::hex::{self, Unit};
use gpuisa_program::source::text::Source;

use crate::diagnostic;
use crate::terminal::printable;

/// The bytes of a file or of standard input.
const LARGEST_FILE: u64 = 4 << 30;

/// The contents of a file, or of standard input.
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads `path`, where `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let name = if path == "-" { "<stdin>".into() } else { printable(&path.to_string_lossy()) };
        let bytes = read_within_limit(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, bytes })
    }

    pub fn text(&self) -> Source<'_> {
        Source::new(&self.name, &self.bytes)
    }

    /// For lines that each get an answer.
    pub fn separate_lines(&self) -> Source<'_> {
        Source::of_separate_lines(&self.name, &self.bytes)
    }
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>> {
    let (reader, size): (Box<dyn Read>, _) = match path == "-" {
        true => (Box::new(io::stdin()), 0),
        false => (Box::new(fs::File::open(path)?), fs::metadata(path)?.len()),
    };
    let mut bytes = Vec::new();
    if size <= LARGEST_FILE {
        bytes.try_reserve_exact(size.try_into()?)?;
        reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    }
    let is_within = size.max(bytes.len() as u64) <= LARGEST_FILE;
    ensure!(is_within, "it is larger than the limit of {} GiB", LARGEST_FILE >> 30);
    Ok(bytes)
}

// Where machine code comes from. A doc comment would take the place of each command's own summary.
#[derive(clap::Args)]
pub struct CodeOptions {
    /// A code object, a cubin, a file that holds those, or raw code, unless --hex or --words is given; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Read text that gives bytes in memory order: `fa04`, `fa 04` or `[0xfa,0x04]`
    #[arg(long, conflicts_with = "words")]
    hex: bool,
    /// Read text that gives 32-bit or 64-bit words: `BF810000` or `0xbf810000,`
    #[arg(long)]
    words: bool,
}

impl CodeOptions {
    /// What the numbers of the text are, if the input is text.
    pub fn unit(&self) -> Option<Unit> {
        self.hex.then_some(Unit::Bytes).or(self.words.then_some(Unit::Words))
    }

    /// The input's bytes, or those that its text gives.
    pub fn read(&self) -> Result<File> {
        let file = File::read(&self.file)?;
        let Some(unit) = self.unit() else { return Ok(file) };
        let bytes = numbers(&file.text(), unit)?;
        Ok(File { bytes, ..file })
    }
}

/// The bytes that a text of numbers gives. It shows the bad lines.
pub fn numbers(source: &Source, unit: Unit) -> Result<Vec<u8>> {
    let read = hex::read(source.whole(), unit);
    let bytes = read.or_else(|faults| diagnostic::report(source, faults).map(|()| Vec::new()))?;
    if unit == Unit::Bytes && hex::is_like_words(source.whole().text) {
        diagnostic::warning(format_args!(
            "these are read as bytes in memory order; {}",
            unit.other()
        ));
    }
    Ok(bytes)
}
