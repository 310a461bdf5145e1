//! The figures that are known to miss their limits. They are still reported as missed, and must not grow.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpuisa_probe::tools;

/// Room for the small changes that come with any edit.
const SLACK_PERCENT: u64 = 2;
const HEAD: &str =
    "# Figures over their limits, which must not grow. `cargo footprint --record` writes this.\n";

/// Bytes, by a name such as `gfx9+text stack`.
#[derive(Default)]
pub struct Misses(pub BTreeMap<String, u64>);

fn path() -> PathBuf {
    tools::workspace().join("tests/footprint/misses.tsv")
}

impl Misses {
    pub fn read() -> Result<Self> {
        let row = |line: &str| {
            let (name, bytes) =
                line.split_once('\t').context("misses.tsv has a line without a tab")?;
            Ok((name.to_owned(), bytes.parse()?))
        };
        let text = fs::read_to_string(path())?;
        text.lines().filter(|line| !line.starts_with('#')).map(row).collect::<Result<_>>().map(Self)
    }

    pub fn write(&self) -> Result<()> {
        let rows = self.0.iter().map(|(name, bytes)| format!("{name}\t{bytes}\n"));
        Ok(fs::write(path(), HEAD.to_owned() + &rows.collect::<String>())?)
    }

    /// Those of its figures that `known` lacks, or has smaller.
    pub fn worse_than(&self, known: &Self) -> Vec<&str> {
        let allowed =
            |name| known.0.get(name).map_or(0, |bytes| bytes + bytes * SLACK_PERCENT / 100);
        self.0
            .iter()
            .filter(|&(name, &bytes)| bytes > allowed(name))
            .map(|(name, _)| name.as_str())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_miss_or_one_that_grows_is_worse() {
        let misses = |rows: &[(&str, u64)]| {
            Misses(rows.iter().map(|&(name, bytes)| (name.into(), bytes)).collect())
        };
        let known = misses(&[("grows", 1000), ("stays", 1000)]);
        assert_eq!(
            misses(&[("grows", 1021), ("new", 1), ("stays", 1020)]).worse_than(&known),
            ["grows", "new"]
        );
    }
}
