//! A line of assembly as words, for making variants of it.

use std::fmt;

/// The mnemonic, then each operand and modifier, each with its comma.
#[derive(Clone, PartialEq)]
pub struct Line(pub Vec<String>);

impl Line {
    /// Splits at spaces outside brackets.
    pub fn new(text: &str) -> Self {
        let mut depth = 0;
        let words = text.split(|c| {
            depth += i32::from("[(".contains(c)) - i32::from("])".contains(c));
            c == ' ' && depth == 0
        });
        Self(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    /// The word at `place`, without its comma.
    pub fn word(&self, place: usize) -> &str {
        self.0.get(place).map_or("", |word| word.trim_end_matches(','))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len()).map(|place| self.word(place))
    }

    /// With `new` at `place`, which may be just past the end. An empty word leaves the place out.
    pub fn with(&self, place: usize, new: &str) -> Self {
        let mut words = self.0.clone();
        words.resize(words.len().max(place + 1), String::new());
        let comma = if words[place].ends_with(',') && !new.is_empty() { "," } else { "" };
        words[place] = format!("{new}{comma}");
        words.retain(|word| !word.is_empty());
        Self(words)
    }

    /// With each word replaced for which `new` gives another, by its place and its text.
    pub fn map(&self, new: impl Fn(usize, &str) -> Option<String>) -> Self {
        (0..self.0.len()).rev().fold(self.clone(), |line, place| {
            match new(place, self.word(place)) {
                Some(word) => line.with(place, &word),
                None => line,
            }
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.join(" ").trim_end_matches(','))
    }
}
