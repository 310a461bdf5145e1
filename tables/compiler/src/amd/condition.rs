//! The conditions that end a line: `if gfx11 !short dst:half|src0:half`.

use std::collections::BTreeSet;

use crate::Shared;
use crate::source::{Line, Result};

/// What a condition can ask about.
#[derive(Clone)]
pub struct Facts<'a> {
    pub shared: &'a Shared,
    pub isa: usize,
    /// Every trait, table, role and property, so that a misspelt one is an error.
    known: &'a BTreeSet<String>,
    /// Those that hold: `clamp`, `VOP2`, `src1`, `src1:float`.
    pub holding: BTreeSet<String>,
}

/// The words that conditions may use.
pub fn known_words(shared: &Shared) -> Result<BTreeSet<String>> {
    let mut known = BTreeSet::from(["any", "float", "half", "wide"].map(str::to_owned));
    for line in [shared.sources.lines("amd/traits"), shared.sources.lines("amd/types")].concat() {
        known.insert(line.word(1)?.to_owned());
    }
    for (heading, _) in shared.sources.paragraphs("amd/rows/")? {
        known.extend(heading.words);
    }
    Ok(known)
}

impl<'a> Facts<'a> {
    pub fn new(shared: &'a Shared, isa: usize, known: &'a BTreeSet<String>) -> Self {
        Self { shared, isa, known, holding: BTreeSet::new() }
    }

    /// The words of `line` before its `if`, or `None` if its condition does not hold.
    pub fn filter<'l>(&self, line: &'l Line) -> Result<Option<&'l [String]>> {
        let mut parts = line.words.splitn(2, |word| word == "if");
        let statement = parts.next().unwrap_or_default();
        let mut all = true;
        for alternatives in parts.next().unwrap_or_default() {
            let mut any = false;
            for term in alternatives.split('|') {
                let (term, wanted) =
                    term.strip_prefix('!').map_or((term, true), |term| (term, false));
                any |= self.holds(term, line)? == wanted;
            }
            all &= any;
        }
        Ok(all.then_some(statement))
    }

    /// `word` without its `@condition`, or `None` if that does not hold.
    pub fn filter_word<'w>(&self, word: &'w str, line: &Line) -> Result<Option<&'w str>> {
        match word.split_once('@') {
            Some((word, term)) => Ok(self.holds(term, line)?.then_some(word)),
            None => Ok(Some(word)),
        }
    }

    pub fn holds(&self, term: &str, line: &Line) -> Result<bool> {
        if let Some(in_range) = self.shared.targets.in_range(self.isa, term) {
            return Ok(in_range);
        }
        self.check_known(term, line).map(|()| self.holding.contains(term))
    }

    pub fn check_known(&self, term: &str, line: &Line) -> Result<()> {
        match term.split(':').find(|part| !self.known.contains(*part)) {
            Some(part) => {
                Err(line.error(format!("`{part}` is no trait, type, role, table or isa")))
            }
            None => Ok(()),
        }
    }
}
