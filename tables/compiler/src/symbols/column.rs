//! The groups of fields and names, as one instruction set has them.

use std::collections::BTreeSet;

use crate::emit::list;
use crate::source::{Line, Result};
use crate::targets::Targets;

/// The spec as one instruction set sees it.
pub struct Column<'a> {
    pub targets: &'a Targets,
    pub isa: usize,
    pub text: bool,
}

pub struct Entry<'a> {
    pub name: &'a str,
    pub first: u16,
    last: u16,
    number: Option<u8>,
}

impl Column<'_> {
    pub fn with_text(&self, members: String) -> String {
        if self.text { members } else { String::new() }
    }

    pub fn group(&self, heading: &Line, rows: &[Line]) -> Result<String> {
        let prefix = heading.word(2).unwrap_or("");
        let rows = if self.body(heading).1 { rows } else { &[] };
        let value = match heading.word(0)? {
            "fields" => self.fields(rows)?,
            "names" => self.names(prefix, rows, false)?,
            "only" => self.names(prefix, rows, true)?,
            other => return Err(heading.error(format!("unknown statement `{other}`"))),
        };
        Ok(format!("{}: &{value},\n", heading.word(1)?))
    }

    /// A row's words between the first and its range, and whether it holds here.
    pub fn body<'a>(&self, row: &'a Line) -> (&'a [String], bool) {
        let words = &row.words[1..];
        match words.last().and_then(|last| self.targets.in_range(self.isa, last)) {
            Some(holds) => (&words[..words.len() - 1], holds),
            None => (words, true),
        }
    }

    fn fields(&self, rows: &[Line]) -> Result<String> {
        let mut fields = Vec::new();
        for row in rows.iter().filter(|row| self.body(row).1) {
            let (mut runs, mut width) = ([(0, 0); 2], 0);
            for (index, bits) in row.word(1)?.split(',').enumerate() {
                let (first, last) = span(row, bits)?;
                if index >= runs.len() || first < width || last >= 16 {
                    return Err(row.error("a field has one or two rising runs within 16 bits"));
                }
                runs[index] = (((2u32 << (last - first)) - 1) << width, first - width);
                width += last - first + 1;
            }
            let name = self.with_text(format!("name: {:?}, ", row.word(0)?));
            fields.push(format!("Field {{ {name}runs: {runs:?} }}"));
        }
        Ok(list(fields))
    }

    fn names(&self, prefix: &str, rows: &[Line], closed: bool) -> Result<String> {
        let (mut entries, mut foreign) = (Vec::<Entry>::new(), BTreeSet::new());
        for row in rows {
            let (names, holds) = self.body(row);
            for entry in parse_entries(row, names)? {
                if !holds {
                    foreign.insert(entry.name);
                } else if entries.last().is_some_and(|before| before.last >= entry.first) {
                    return Err(
                        row.error(format!("{} is named twice or out of order", entry.first))
                    );
                } else {
                    entries.push(entry);
                }
            }
        }
        foreign.retain(|&name| entries.iter().all(|entry| entry.name != name));
        let legal = if closed { bitmap(&entries) } else { Vec::new() };
        if entries.is_empty() && !closed {
            return Ok("Names::EMPTY".to_owned());
        }
        let entries = list(entries.iter().map(|Entry { name, first, last, number }| {
            format!("Entry::new({name:?}, {first}, {}, {number:?})", last - first)
        }));
        let foreign = Vec::from_iter(foreign);
        let text = format!("prefix: {prefix:?}, entries: &{entries}, foreign: &{foreign:?}, ");
        Ok(format!("Names {{ {}legal: &{legal:?} }}", self.with_text(text)))
    }
}

pub fn span(row: &Line, text: &str) -> Result<(u16, u16)> {
    let (first, last) = row.ends(text)?;
    if first <= last { Ok((first, last)) } else { Err(row.error("a run must rise")) }
}

pub fn parse_entries<'a>(row: &Line, names: &'a [String]) -> Result<Vec<Entry<'a>>> {
    let (first, last) = span(row, row.word(0)?)?;
    let entry = |(name, step): (&'a String, u16)| {
        let (name, number) = match name.strip_suffix('}').and_then(|name| name.split_once('{')) {
            Some((name, number)) => (name, Some(row.number(number)?)),
            None if name.contains('.') => return Err(row.error(format!("unknown range `{name}`"))),
            None => (name.as_str(), None),
        };
        Ok(Entry { name, first: first + step, last: last + step, number })
    };
    names.iter().zip(0..).map(entry).collect()
}

fn bitmap(entries: &[Entry]) -> Vec<u8> {
    let mut bytes = vec![0; entries.last().map_or(0, |entry| usize::from(entry.last) / 8 + 1)];
    for value in entries.iter().flat_map(|entry| entry.first..=entry.last) {
        bytes[usize::from(value) / 8] |= 1 << (value % 8);
    }
    bytes
}
