//! Counts the cases of one comparison, and sorts its differences into classes.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// The answer of a side that gives no instruction.
pub const REFUSED: &str = "refused";

/// A documented way to differ from an oracle: a case is in it if the two answers are equal once it has
/// rewritten them. What is not implemented is never a class.
pub struct Class<Case = Comparison> {
    pub name: &'static str,
    /// The proof that the oracle is at fault, or the design decision.
    pub reason: &'static str,
    /// Our answer and the oracle's, rewritten. `None` where there is nothing of the kind to rewrite.
    pub rewrite: fn(&Case) -> Option<[String; 2]>,
}

impl<Case> Class<Case> {
    pub fn holds(&self, case: &Case) -> bool {
        (self.rewrite)(case).is_some_and(|[ours, theirs]| ours == theirs)
    }
}

/// One input, with our answer and the oracle's. A check may record a case of its own type instead.
pub struct Comparison {
    pub input: String,
    pub ours: String,
    pub theirs: String,
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n    ours:   {}\n    theirs: {}", self.input, self.ours, self.theirs)
    }
}

/// One row of the report.
pub struct Tally {
    pub name: String,
    pub agreed: usize,
    /// The cases of each class, by its name and reason.
    pub classified: BTreeMap<(&'static str, &'static str), Vec<String>>,
    pub differences: Vec<String>,
    /// Our own faults that the manual lists. They do not fail a run, but every run shows them.
    pub missed: Vec<String>,
}

impl Tally {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            agreed: 0,
            classified: BTreeMap::new(),
            differences: Vec::new(),
            missed: Vec::new(),
        }
    }

    pub fn agree(&mut self) {
        self.agreed += 1;
    }

    /// Counts a difference under the first of `classes` that holds it, or else as a failure.
    pub fn differ<Case: Display>(&mut self, case: &Case, classes: &[Class<Case>]) {
        let cases = match classes.iter().find(|class| class.holds(case)) {
            Some(class) => self.classified.entry((class.name, class.reason)).or_default(),
            None => &mut self.differences,
        };
        cases.push(case.to_string());
    }

    /// Counts a case in which we must give exactly the oracle's answer.
    pub fn compare(&mut self, input: impl Display, ours: anyhow::Result<String>, theirs: &str) {
        let ours = ours.unwrap_or_else(|error| format!("error: {error}"));
        self.compare_within(&[], input, &ours, theirs);
    }

    /// The same where one of `classes` may hold a difference.
    pub fn compare_within(
        &mut self,
        classes: &[Class],
        input: impl Display,
        ours: &str,
        theirs: &str,
    ) {
        if ours == theirs {
            return self.agree();
        }
        let case =
            Comparison { input: input.to_string(), ours: ours.into(), theirs: theirs.into() };
        self.differ(&case, classes);
    }

    pub fn in_classes(&self) -> usize {
        self.classified.values().map(Vec::len).sum()
    }

    pub fn rows(&self) -> usize {
        self.agreed + self.in_classes() + self.differences.len() + self.missed.len()
    }

    /// A comparison in which nothing agreed has shown nothing, so it fails too.
    pub fn passed(&self) -> bool {
        self.agreed > 0 && self.differences.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSES: &[Class] = &[Class {
        name: "letter case",
        reason: "",
        rewrite: |case| Some([&case.ours, &case.theirs].map(|text| text.to_lowercase())),
    }];

    fn case(ours: &str, theirs: &str) -> Comparison {
        Comparison { input: String::new(), ours: ours.into(), theirs: theirs.into() }
    }

    #[test]
    fn only_a_difference_outside_every_class_fails() {
        let mut tally = Tally::new("");
        tally.agree();
        tally.differ(&case("v0", "V0"), CLASSES);
        assert!(tally.passed());
        tally.differ(&case("v0", "V1"), CLASSES);
        assert!(!tally.passed());
        assert_eq!((tally.rows(), tally.in_classes()), (3, 1));
    }

    #[test]
    fn a_comparison_without_cases_fails() {
        assert!(!Tally::new("").passed());
    }
}
