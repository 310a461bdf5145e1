//! `gpuisa extract`: each code object in a container, as a file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use gpuisa::Target;
use gpuisa_program::object::{Choice, Content, Member};

use crate::input::CodeOptions;
use crate::options::TargetName;
use crate::progress::Progress;
use crate::terminal::printable;
use crate::{info, output};

/// Leaves room for the rest of a name, which file systems keep within 255 bytes.
const LONGEST_STEM: usize = 150;

#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  gpuisa extract libcurand.so.10 -o cubins
  gpuisa extract --target gfx90a librocsparse.so -o objects")]
pub struct Options {
    #[command(flatten)]
    input: CodeOptions,
    /// Write only the code objects for this chip
    #[arg(long, value_name = "T", value_parser = TargetName, hide_possible_values = true)]
    target: Option<Target>,
    /// The folder to write them in, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let (file, folder) = (options.input.read()?, &options.output);
    let cannot_use = || format!("cannot use {}", file.name);
    let choice = Choice::with_other_chips(&file.bytes, options.target).with_context(cannot_use)?;
    // A damaged file leaves nothing behind.
    choice.visit(|member| member.bytes().map(drop)).with_context(cannot_use)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let (mut paths, mut progress) = (Vec::new(), Progress::new("extracted"));
    choice.visit(|member| {
        let path = folder.join(file_name(&options.input.file, member));
        write(&path, member.bytes()?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        paths.push(printable(&path.to_string_lossy()));
        progress.advance(member.bytes()?.len());
        anyhow::Ok(())
    })?;
    progress.clear();
    info::note_passed_over(&choice);
    output::to_stdout(|out| Ok(writeln!(out, "{}", paths.join("\n"))?))
}

/// The index keeps it apart from every other, and no name from within the file can lead it elsewhere.
fn file_name(input: &Path, member: &Member) -> String {
    let stem = input
        .file_stem()
        .filter(|_| input != "-")
        .map_or("stdin".into(), |it| it.to_string_lossy());
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
    let chip = match &member.content {
        Content::OtherChip(name) => name.clone(),
        content => content.to_string(),
    };
    let chip = chip.replace(|it: char| !it.is_ascii_alphanumeric() && !"+-".contains(it), "_");
    let ending = if chip.starts_with("sm_") { "cubin" } else { "hsaco" };
    format!("{stem}.{}.{chip}.{ending}", member.index)
}

/// It takes the place of a link, and does not follow it out of the folder.
fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(contents)?;
    Ok(file.commit()?)
}
