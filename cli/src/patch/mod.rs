//! `gpuisa patch`

mod at;
mod change;
mod functions;
mod guard;
mod listing;
mod moves;
mod nv_info;
mod registers;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpuisa::text::Style;
use object::read::elf::ElfSection;
use object::{Object, ObjectSection};

use crate::diagnostic;
use crate::failure::Failure;
use crate::input::{File, elf, program};
use crate::options::TargetOptions;
use crate::output::{self, Written};
use functions::Functions;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("edits").required(true))]
#[command(after_long_help = "\
Examples:
  gpuisa patch saxpy.hsaco --at saxpy+0x10 's_waitcnt vmcnt(0) lgkmcnt(0)' -o fixed.hsaco
  gpuisa patch code.bin --target gfx900 --at 0x40 's_nop 3' --at 0x44 's_endpgm' -o code.bin
  gpuisa dis --exact k.cubin > k.sass; $EDITOR k.sass; gpuisa patch k.cubin --listing k.sass -o tuned.cubin")]
pub struct Options {
    /// An AMD code object, a cubin or raw code; - is standard input
    file: PathBuf,
    /// Put TEXT in the place of the instruction at an address, a symbol or symbol+offset; may be repeated
    #[arg(long, num_args = 2, value_names = ["PLACE", "TEXT"], group = "edits")]
    at: Vec<String>,
    /// Write back the functions of an edited listing, each at its old size
    #[arg(long, value_name = "L", group = "edits")]
    listing: Option<PathBuf>,
    /// The patched file, which may be FILE. It gets all of the edits or is left as it was
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    if options
        .listing
        .as_ref()
        .is_some_and(|listing| listing == "-" && options.file == Path::new("-"))
    {
        return Err(
            Failure::Usage("FILE and the listing cannot both be standard input".into()).into()
        );
    }
    options.listing.iter().try_for_each(|listing| output::spare(listing, &options.output))?;
    let file = File::read(&options.file)?;
    let sections = program::sections(&file, &options.target)?;
    let functions = Functions::new(&sections)?;
    let changes = match &options.listing {
        Some(path) => listing::changes(&File::read(path)?, &functions, &options.target)?,
        None => at::changes(options.at.as_chunks().0, &functions, &options.target)?,
    };

    let elf = file
        .bytes
        .starts_with(&object::elf::ELFMAG)
        .then(|| elf::parse(&file.bytes))
        .transpose()?;
    let guard = guard::Guard::new(elf.as_ref(), &functions)?;
    let (mut patched, mut shown) = (file.bytes.clone(), Vec::new());
    let mut has_moved_records = false;
    let mut write = |old: &[u8], new: &[u8]| {
        let start = old.as_ptr().addr() - file.bytes.as_ptr().addr();
        patched[start..][..old.len()].copy_from_slice(new);
    };
    for change in changes.iter().filter(|change| change.old.code != change.code) {
        let records = guard.check(change).with_context(|| format!("cannot patch {}", file.name))?;
        write(change.old.code, &change.code);
        report::change(&mut shown, change, options.target.printer(Style::Exact))?;
        has_moved_records |= !records.is_empty();
        for record in records {
            write(record.bytes, &u32::try_from(record.new)?.to_le_bytes());
            report::record(&mut shown, &record)?;
        }
    }
    let is_copy = |section: ElfSection<_>| {
        section.name().is_ok_and(|it| it.starts_with(".nv.merc") || it.starts_with(".nv.capmerc"))
    };
    if has_moved_records && elf.is_some_and(|file| file.sections().any(is_copy)) {
        diagnostic::warning("the .nv.merc sections are left as they are, with the old offsets");
    }
    if shown.is_empty() {
        writeln!(shown, "no instruction changes")?;
    }

    match output::to_file(&options.output, &patched)? {
        Written::ToStdout => Ok(io::stderr().write_all(&shown)?),
        Written::Elsewhere => output::to_stdout(|out| Ok(out.write_all(&shown)?)),
    }
}
