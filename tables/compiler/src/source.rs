//! Spec files as numbered lines of words, and errors that point at them.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

/// A fault in the spec, with its place.
#[derive(Debug, PartialEq, Eq)]
pub struct Error(pub String);

/// The result of reading part of the spec.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// A line that holds more than a comment.
#[derive(Clone, Debug)]
pub struct Line {
    /// File and line number.
    pub place: String,
    /// How many spaces it starts with. With any, it continues the paragraph above.
    pub indent: usize,
    /// What stands between its spaces, up to a `#`.
    pub words: Vec<String>,
    /// What stands behind the `#`.
    pub comment: String,
}

impl Line {
    /// An error at this line.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{}: {message}", self.place))
    }

    /// The word at `index`, which must be there.
    pub fn word(&self, index: usize) -> Result<&str> {
        let word = self.words.get(index).map(String::as_str);
        word.ok_or_else(|| self.error("the line ends too early"))
    }

    /// Reads `text` as a decimal or hexadecimal number.
    pub fn number<T: TryFrom<i128>>(&self, text: &str) -> Result<T> {
        let number = match text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16),
            None => text.parse(),
        };
        let number = number.ok().and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| self.error(format!("`{text}` is not a number that fits here")))
    }

    /// Reads `first..last`, or one number that is both.
    pub fn ends<T: TryFrom<i128>>(&self, text: &str) -> Result<(T, T)> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        Ok((self.number(first)?, self.number(last)?))
    }
}

/// The text of the spec, by path within `spec/`.
#[derive(Clone, Default)]
pub struct Sources(pub BTreeMap<String, String>);

impl Sources {
    /// Reads every file below `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut sources = Self::default();
        sources.add(folder, "").map_err(|error| Error(format!("{}: {error}", folder.display())))?;
        Ok(sources)
    }

    fn add(&mut self, folder: &Path, prefix: &str) -> std::io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                self.add(&entry.path(), &format!("{name}/"))?;
            } else if name.ends_with(".txt") {
                self.0.insert(name, fs::read_to_string(entry.path())?);
            }
        }
        Ok(())
    }

    /// The lines of every file whose path starts with `prefix`.
    pub fn lines(&self, prefix: &str) -> Vec<Line> {
        let files = self.0.iter().filter(|(name, _)| name.starts_with(prefix));
        let lines = files.flat_map(|(name, text)| {
            text.lines().enumerate().map(move |(index, line)| {
                let (code, comment) = line.split_once('#').unwrap_or((line, ""));
                Line {
                    place: format!("spec/{name}:{}", index + 1),
                    indent: line.len() - line.trim_start().len(),
                    words: code.split_whitespace().map(str::to_owned).collect(),
                    comment: comment.trim().to_owned(),
                }
            })
        });
        lines.filter(|line| !line.words.is_empty()).collect()
    }

    /// Those lines as paragraphs: a heading, and the indented lines under it.
    pub fn paragraphs(&self, prefix: &str) -> Result<Vec<(Line, Vec<Line>)>> {
        let mut paragraphs: Vec<(Line, Vec<Line>)> = Vec::new();
        for line in self.lines(prefix) {
            match paragraphs.last_mut() {
                _ if line.indent == 0 => paragraphs.push((line, Vec::new())),
                Some((_, body)) => body.push(line),
                None => return Err(line.error("an indented line needs a heading above it")),
            }
        }
        Ok(paragraphs)
    }
}
