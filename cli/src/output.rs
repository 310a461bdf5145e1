//! Standard output, and files that are written whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::failure::Failure;

pub type Stdout = BufWriter<io::StdoutLock<'static>>;

/// Where an output went.
pub enum Written {
    ToStdout,
    Elsewhere,
}

/// Calls `write` with buffered standard output, and flushes it even if `write` fails.
pub fn to_stdout<T>(write: impl FnOnce(&mut Stdout) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let outcome = write(&mut out);
    out.flush()?;
    outcome
}

/// Fails if `output` is the file that `input` names, by whatever path or link.
pub fn spare(input: &Path, output: &Path) -> Result<()> {
    let read = if input == "-" { Handle::stdin().ok() } else { regular_file(input) };
    let is_input = output != "-" && read.is_some() && read == regular_file(output);
    let advice = "is also the input, which would be lost: give -o another name";
    ensure!(!is_input, Failure::Usage(format!("{} {advice}", output.display())));
    Ok(())
}

/// Puts `contents` at `path`, where `-` is standard output. An old file keeps its mode and owner, and
/// stays as it was until the new one is whole and on the disk.
pub fn to_file(path: &Path, contents: &[u8]) -> Result<Written> {
    write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn write(path: &Path, contents: &[u8]) -> Result<Written> {
    let old = match fs::metadata(path) {
        _ if path == "-" => Some(Handle::stdout()?),
        // Renaming onto a device or a pipe would replace it instead of writing to it.
        Ok(old) if !old.is_file() => {
            let mut stream = Handle::from_file(fs::File::options().write(true).open(path)?)?;
            if !is_stdout(&stream) {
                stream.as_file_mut().write_all(contents)?;
                return Ok(Written::Elsewhere);
            }
            Some(stream)
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
        _ => regular_file(path),
    };
    if old.as_ref().is_some_and(is_stdout) {
        to_stdout(|out| Ok(out.write_all(contents)?))?;
        return Ok(Written::ToStdout);
    } else if old.is_some() && old == Handle::stderr().ok() {
        io::stderr().write_all(contents)?;
        return Ok(Written::Elsewhere);
    }
    let name = path.as_os_str().to_string_lossy();
    ensure!(!name.ends_with(std::path::is_separator), "that is the name of a folder");
    let mut file = AtomicWriteFile::open(behind_links(path))?;
    file.write_all(contents)?;
    file.commit()?;
    Ok(Written::Elsewhere)
}

/// Whether what is written to `path` may come out on standard output.
pub fn is_standard(path: &Path) -> bool {
    path == "-" || path.exists() && regular_file(path).is_none_or(|file| is_stdout(&file))
}

/// Opening a pipe to find out what it is could wait for ever.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn is_stdout(file: &Handle) -> bool {
    Handle::stdout().is_ok_and(|stdout| stdout == *file)
}

/// Where a chain of symbolic links ends, even if no file is there yet.
fn behind_links(path: &Path) -> PathBuf {
    fs::read_link(path).map_or(path.into(), |next| behind_links(&path.with_file_name(next)))
}
