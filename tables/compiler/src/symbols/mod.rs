//! Compiles `amd-symbols.txt`: the names and fields of AMD's symbolic immediates.

mod numbered;

use std::collections::BTreeSet;

use crate::Shared;
use crate::emit::{constant_name, list};
use crate::source::{Line, Result};
use crate::targets::Targets;
pub(crate) use numbered::numbered_symbols;

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<String> {
    let groups = shared.sources.paragraphs("amd-symbols.txt")?;
    let mut code = String::new();
    for (index, isa) in shared.targets.isas.iter().enumerate() {
        if isa.vendor != "amd" || !features.contains(&isa.family.as_str()) {
            continue;
        }
        let column =
            Column { targets: &shared.targets, isa: index, text: features.contains(&"text") };
        let (mut members, mut open) = (String::new(), String::new());
        for (heading, rows) in &groups {
            let list = if heading.word(0)? == "names" { &mut open } else { &mut members };
            *list += &column.group(heading, rows)?;
        }
        members += &column.with_text(format!("open: OpenGroups {{ {open} }}"));
        let (name, constant) = (&isa.name, constant_name(&isa.name));
        code +=
            &format!("/// {name}\npub const {constant}: &Symbols = &Symbols {{ {members} }};\n");
    }
    Ok(code)
}

/// The spec as one instruction set sees it.
struct Column<'a> {
    targets: &'a Targets,
    isa: usize,
    text: bool,
}

struct Entry<'a> {
    name: &'a str,
    first: u16,
    last: u16,
    number: Option<u8>,
}

impl Column<'_> {
    fn with_text(&self, members: String) -> String {
        if self.text { members } else { String::new() }
    }

    fn group(&self, heading: &Line, rows: &[Line]) -> Result<String> {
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
    fn body<'a>(&self, row: &'a Line) -> (&'a [String], bool) {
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

fn span(row: &Line, text: &str) -> Result<(u16, u16)> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) = (row.number(first)?, row.number(last)?);
    if first <= last { Ok((first, last)) } else { Err(row.error("a run must rise")) }
}

fn parse_entries<'a>(row: &Line, names: &'a [String]) -> Result<Vec<Entry<'a>>> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;

    fn compiled(spec: &str) -> Result<String> {
        let files =
            [("targets.txt", "isa old amd old\nisa new amd new"), ("amd-symbols.txt", spec)];
        let sources = Sources(files.map(|(name, text)| (name.into(), text.into())).into());
        compile(&Shared::parse(sources)?, &["new", "text"])
    }

    #[test]
    fn a_split_field_keeps_its_low_part_first() {
        let code = compiled("fields waits\n vmcnt 0..3 old\n vmcnt 0..3,14..15 new..").unwrap();
        assert!(code.contains("&[Field { name: \"vmcnt\", runs: [(15, 0), (48, 10)] }]"), "{code}");
    }

    #[test]
    fn a_name_of_another_generation_is_foreign_and_illegal() {
        let code = compiled("only targets\n 0 gone old\n 1..2 mrt{0}").unwrap();
        assert!(code.contains("foreign: &[\"gone\"], legal: &[6]"), "{code}");
    }

    #[test]
    fn a_value_with_two_names_is_refused() {
        let error = compiled("names modes\n 0 A B\n 1 C").unwrap_err();
        assert_eq!(error.0, "spec/amd-symbols.txt:3: 1 is named twice or out of order");
    }
}
