//! The named statements of the spec that hold on one architecture.

use std::collections::BTreeMap;

use super::{Bits, Group, Slot};
use crate::Shared;
use crate::source::{Line, Result};

const NAMED_STATEMENTS: [&str; 6] = ["field", "limit", "operand", "encoding", "modifier", "set"];

pub(super) struct Definitions {
    /// By statement and name, without their ranges.
    named: BTreeMap<(String, String), Line>,
    /// Each heading with the lines under it, without their ranges.
    pub instructions: Vec<(Line, Vec<Line>)>,
}

impl Definitions {
    pub fn read(shared: &Shared, isa: usize) -> Result<Self> {
        let holding = |mut line: Line| {
            match line.words.last().and_then(|last| shared.targets.in_range(isa, last)) {
                Some(false) => return None,
                Some(true) => drop(line.words.pop()),
                None => {}
            }
            Some(line)
        };
        let mut definitions = Self { named: BTreeMap::new(), instructions: Vec::new() };
        for (heading, body) in shared.sources.paragraphs("sass/")? {
            let Some(line) = holding(heading) else { continue };
            let (statement, name) = (line.word(0)?.to_owned(), line.word(1)?.to_owned());
            if statement == "instruction" {
                definitions
                    .instructions
                    .push((line, body.into_iter().filter_map(holding).collect()));
            } else if !NAMED_STATEMENTS.contains(&statement.as_str()) || !body.is_empty() {
                return Err(line.error(format!("unknown statement or paragraph `{statement}`")));
            } else if let Some(first) = definitions.named.insert((statement, name), line.clone()) {
                return Err(line.error(format!("this is also defined at {}", first.place)));
            }
        }
        Ok(definitions)
    }

    /// The `statement` that defines `name`, which `user` refers to.
    pub fn get(&self, statement: &str, name: &str, user: &Line) -> Result<&Line> {
        let line = self.named.get(&(statement.to_owned(), name.to_owned()));
        line.ok_or_else(|| user.error(format!("no {statement} `{name}` is defined here")))
    }

    /// `word`, or its members if it names a set.
    pub fn members<'a>(&'a self, word: &'a str, user: &Line) -> Vec<&'a str> {
        match self.get("set", word, user).and_then(|set| set.word(2)) {
            Ok(members) => members.split(',').collect(),
            Err(_) => vec![word],
        }
    }

    pub fn field(&self, name: &str, user: &Line) -> Result<Bits> {
        let line = self.get("field", name, user)?;
        Bits::parse(line, line.word(2)?)
    }

    /// Reads `name`, or `name=SUFFIX` for that value alone.
    pub fn group(&self, usage: &str, user: &Line) -> Result<Group> {
        let (name, only) =
            usage.split_once('=').map_or((usage, None), |(name, only)| (name, Some(only)));
        let line = self.get("modifier", name, user)?;
        let field = line.word(2)?.to_owned();
        let bits = self.field(&field, line)?;
        let suffixes = &line.words[3..];
        if bits.width() > u8::BITS || suffixes.len() > 1 << bits.width() {
            return Err(
                line.error("a modifier has up to 8 bits, and no more values than they hold")
            );
        }
        let choices: Vec<_> = (0..)
            .zip(suffixes)
            .filter(|(_, suffix)| *suffix != "x" && only.is_none_or(|only| only == *suffix))
            .map(|(value, suffix)| (value, suffix.trim_start_matches('-').to_owned()))
            .collect();
        if choices.is_empty() {
            return Err(user.error(format!("`{usage}` leaves no value")));
        }
        Ok(Group { field, bits, choices })
    }

    /// The operand `name`, with more attributes.
    pub fn slot<'a>(
        &'a self,
        name: &str,
        more: impl Iterator<Item = &'a str>,
        user: &Line,
    ) -> Result<Slot> {
        let line = self.get("operand", name, user)?;
        let mut attributes = line.word(3)?.split(',');
        let value = self.field(attributes.next().unwrap_or_default(), line)?;
        let mut slot = Slot { kind: line.word(2)?.to_owned(), value, ..Slot::default() };
        for attribute in attributes.chain(more) {
            match attribute.split_once('=').unwrap_or((attribute, "")) {
                ("f32", "") => slot.float = true,
                ("spaced", "") => slot.spaced = true,
                ("bank", field) => slot.bank = self.field(field, user)?,
                ("not", field) => slot.not = self.field(field, user)?,
                ("high", field) => slot.high = self.field(field, user)?,
                ("reuse", field) => slot.reuse = self.field(field, user)?,
                _ => return Err(user.error(format!("unknown attribute `{attribute}`"))),
            }
        }
        Ok(slot)
    }
}
