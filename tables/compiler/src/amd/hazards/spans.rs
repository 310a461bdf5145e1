//! The line on which every register has a place.

use std::collections::BTreeMap;

use crate::Shared;
use crate::emit::{constant_name, list, union};
use crate::source::{Line, Result};

/// The places of each file, and of each named run of registers.
#[derive(Default)]
pub struct Spans(BTreeMap<String, (u16, u16)>);

impl Spans {
    pub fn parse(lines: &[Line]) -> Result<Self> {
        let (mut spans, mut end) = (Self::default(), 0);
        for line in lines {
            if line.words[0] == "files" {
                for word in &line.words[1..] {
                    let (file, count) = word.split_once(':').unwrap_or((word, ""));
                    let start = end;
                    end += line.number::<u16>(count)?;
                    spans.0.insert(file.into(), (start, end));
                }
            } else if line.words[0] == "registers" {
                spans.0.insert(line.word(1)?.into(), spans.read(line.word(2)?, line)?);
            }
        }
        Ok(spans)
    }

    /// `vcc`, `s..exec`, `hwreg[1]` or `s[102..103]`.
    fn read(&self, text: &str, line: &Line) -> Result<(u16, u16)> {
        let named = |name| {
            self.0.get(name).ok_or_else(|| line.error(format!("no registers are called `{name}`")))
        };
        let (file, range) = text.split_once('[').unwrap_or(("", text));
        let range = range.trim_end_matches(']');
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        if file.is_empty() {
            return Ok((named(first)?.0, named(last)?.1));
        }
        let start = named(file)?.0;
        Ok((start + line.number::<u16>(first)?, start + line.number::<u16>(last)? + 1))
    }

    /// The `Side` for `source|kept:vgpr`.
    pub fn side(&self, word: &str, line: &Line) -> Result<String> {
        let (parts, registers) = word.split_once(':').unwrap_or((word, "all"));
        let parts = union("Parts", parts.split('|').filter(|&it| it != "-"));
        Ok(format!("Side::new({parts}, {})", span(self.read(registers, line)?)))
    }

    pub fn emit(&self, shared: &Shared) -> String {
        let named = self.0.iter().map(|(name, &places)| {
            format!("pub const {}: Span = {};\n", constant_name(name), span(places))
        });
        let files = shared.numbers.register_files.names.iter();
        let files = list(files.map(|file| span(self.0.get(file).copied().unwrap_or_default())));
        format!(
            "pub mod registers {{ use super::Span; {} }}\n\
             /// By the number of each register file. One that holds nothing has no places.\n\
             pub const FILES: &[Span] = &{files};\n",
            String::from_iter(named)
        )
    }
}

fn span((start, end): (u16, u16)) -> String {
    format!("Span {{ start: {start}, end: {end} }}")
}
