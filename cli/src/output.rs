//! Standard output, and files that are written whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub type Stdout = BufWriter<io::StdoutLock<'static>>;

/// Calls `write` with buffered standard output, and flushes it even if `write` fails.
pub fn to_stdout<T>(write: impl FnOnce(&mut Stdout) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let outcome = write(&mut out);
    out.flush()?;
    outcome
}

/// Puts `contents` at `path`, where `-` is standard output. On failure an old file stays as it was.
pub fn to_file(path: &Path, contents: &[u8]) -> Result<()> {
    if path == "-" {
        return to_stdout(|out| Ok(out.write_all(contents)?));
    }
    replace(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming onto a device or a pipe would replace it instead of writing to it.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file.persist(path).map(drop)?)
}
