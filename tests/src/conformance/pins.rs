//! The pinned count of every class, so that none can grow to hide a new fault.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use gpuisa_probe::tools;
use gpuisa_tests::table;

use crate::tally::Tally;

const HEADING: &str = "# Written by `cargo conformance --pin`: the comparison, and the count of each of its classes.\n";

/// The counts of a quick run, or of a full one, by the name of the comparison.
pub struct Pins {
    path: PathBuf,
    counts: BTreeMap<String, String>,
}

impl Pins {
    pub fn read(quick: bool) -> Result<Self> {
        let name = if quick { "quick" } else { "full" };
        let path = tools::workspace().join(format!("tests/classes/{name}.tsv"));
        let counts = table::read(&path)?.into_iter().map(|[name, counts]| (name, counts)).collect();
        Ok(Self { path, counts })
    }

    /// Gives `tally` a difference if its counts are not the pinned ones.
    pub fn check(&self, tally: &mut Tally) {
        let pinned = self.counts.get(&tally.name).map_or("", String::as_str);
        let found = counts(tally);
        if found != pinned {
            let advice = "read the cases with --dump, and if they belong there, run with --pin";
            let fault =
                format!("other counts: {advice}\n    found:  {found}\n    pinned: {pinned}");
            tally.differences.push(fault);
        }
    }

    /// Pins the counts of `tallies`, and keeps those of other comparisons.
    pub fn update(mut self, tallies: &[Tally]) -> Result<()> {
        self.counts.extend(tallies.iter().map(|tally| (tally.name.clone(), counts(tally))));
        let pinned = self.counts.iter().filter(|(_, counts)| !counts.is_empty());
        let rows = pinned.map(|(name, counts)| format!("{name}\t{counts}\n"));
        Ok(fs::write(&self.path, HEADING.to_owned() + &String::from_iter(rows))?)
    }
}

fn counts(tally: &Tally) -> String {
    let classes = tally.classified.iter().map(|((name, _), cases)| (*name, cases.len()));
    let all = classes.chain([("MISSED", tally.missed.len())]).filter(|&(_, count)| count > 0);
    Vec::from_iter(all.map(|(name, count)| format!("{name} {count}"))).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(pinned: Option<&str>, cases: usize) -> bool {
        let counts = pinned.map(|counts| ("sweep".to_owned(), counts.to_owned()));
        let pins = Pins { path: PathBuf::new(), counts: counts.into_iter().collect() };
        let mut tally = Tally::new("sweep");
        tally.agree();
        tally.classified.insert(("crash", ""), vec![String::new(); cases]);
        pins.check(&mut tally);
        tally.passed()
    }

    #[test]
    fn a_class_that_grows_shrinks_appears_or_goes_fails() {
        assert!(passes(Some("crash 2"), 2) && passes(None, 0));
        assert!(!passes(Some("crash 2"), 3) && !passes(Some("crash 2"), 1));
        assert!(!passes(None, 1) && !passes(Some("crash 2"), 0));
    }
}
