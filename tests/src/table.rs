//! Vector files: rows of tab-separated cells, and comments that start with `#`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

/// The rows of the file at `path`, each of which must have `N` cells.
pub fn read<const N: usize>(path: &Path) -> Result<Vec<[String; N]>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let rows = text.lines().zip(1..).filter(|(line, _)| !line.starts_with('#'));
    rows.map(|(line, number)| {
        let cells: Vec<_> = line.split('\t').map(String::from).collect();
        cells.try_into().map_err(|_| anyhow!("{}:{number}: expected {N} cells", path.display()))
    })
    .collect()
}
