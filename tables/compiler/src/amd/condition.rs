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
    let mut known = BTreeSet::from(["any", "float", "half", "wide", "result"].map(str::to_owned));
    for line in [shared.sources.lines("amd/traits"), shared.sources.lines("amd/types")].concat() {
        known.insert(line.word(1)?.to_owned());
    }
    for (heading, _) in shared.sources.paragraphs("amd/rows/")? {
        let is_column = |word: &String| shared.targets.in_range(0, word).is_some();
        known.extend(heading.words.into_iter().filter(|word| !is_column(word)));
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
            all &= self.any_holds(alternatives, line)?;
        }
        Ok(all.then_some(statement))
    }

    /// `word` without its `@condition`, or `None` if that does not hold.
    pub fn filter_word<'w>(&self, word: &'w str, line: &Line) -> Result<Option<&'w str>> {
        match word.split_once('@') {
            Some((word, alternatives)) => Ok(self.any_holds(alternatives, line)?.then_some(word)),
            None => Ok(Some(word)),
        }
    }

    /// Whether `a|!b` holds.
    pub fn any_holds(&self, alternatives: &str, line: &Line) -> Result<bool> {
        alternatives.split('|').try_fold(false, |any, term| {
            let (term, wanted) = term.strip_prefix('!').map_or((term, true), |term| (term, false));
            Ok(any | (self.holds(term, line)? == wanted))
        })
    }

    fn holds(&self, term: &str, line: &Line) -> Result<bool> {
        if self.holding.contains(term) {
            return Ok(true);
        }
        match self.shared.targets.in_range(self.isa, term) {
            Some(in_range) => Ok(in_range),
            None => self.check_known(term, line).map(|()| false),
        }
    }

    /// `line` without the terms that only ask for the instruction set, or `None` if one of those fails.
    pub fn settle(&self, line: &Line) -> Option<Line> {
        let verdict = |alternatives: &str| {
            alternatives.split('|').try_fold(false, |any, term| {
                let holds = self.shared.targets.in_range(self.isa, term.trim_start_matches('!'))?;
                Some(any | (holds != term.starts_with('!')))
            })
        };
        let start = line.words.iter().position(|word| word == "if").unwrap_or(line.words.len());
        let (statement, terms) = line.words.split_at(start);
        let open = terms.iter().filter(|term| verdict(term).is_none());
        let words = statement.iter().chain(open).cloned().collect();
        terms
            .iter()
            .all(|term| verdict(term) != Some(false))
            .then(|| Line { words, ..line.clone() })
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
