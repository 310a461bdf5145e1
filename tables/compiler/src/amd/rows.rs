//! The rows of the instruction tables, and the other names of their opcodes.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::Facts;
use super::vocabulary::{Set, Type, Vocabulary};
use crate::source::{Line, Result};

/// An operand as a row gives it.
#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    /// What it takes, where that differs from what the form's field takes.
    pub set: Option<Set>,
    pub is_result: bool,
}

/// An instruction, as one instruction set has it.
pub struct Row {
    pub line: Line,
    pub name: String,
    pub table: String,
    pub op: u32,
    /// By role.
    pub operands: BTreeMap<String, Operand>,
    traits: BTreeSet<String>,
    /// Its table, operands and traits. Rows that agree in these have the same shapes.
    pub signature: Vec<String>,
}

impl Row {
    /// The rows that have a number in this instruction set's column.
    pub fn parse_all(facts: &Facts, vocabulary: &Vocabulary) -> Result<Vec<Self>> {
        let mut rows = Vec::new();
        let targets = &facts.shared.targets;
        for (heading, lines) in facts.shared.sources.paragraphs("amd/rows/")? {
            let is_column = |word: &&String| targets.in_range(facts.isa, word).is_some();
            let column_count = heading.words.iter().rev().take_while(is_column).count();
            let (_, roles, columns) = split_line(&heading, 2, column_count)?;
            let is_ours = |column: &String| targets.in_range(facts.isa, column) == Some(true);
            let Some(column) = columns.iter().position(is_ours) else { continue };
            for line in lines {
                let (name, middle, numbers) = split_line(&line, 1, column_count)?;
                if let Some(number) =
                    facts.filter_word(&numbers[column], &line)?.filter(|&it| it != "-")
                {
                    let mut row = Self {
                        line: line.clone(),
                        name: name.to_owned(),
                        table: heading.word(1)?.to_owned(),
                        op: line.number(number)?,
                        operands: BTreeMap::new(),
                        traits: BTreeSet::new(),
                        signature: heading.words[1..heading.words.len() - column_count].to_vec(),
                    };
                    row.add_operands_and_traits(facts, vocabulary, roles, middle)?;
                    rows.push(row);
                }
            }
        }
        Ok(rows)
    }

    /// Operands take the heading's roles in turn, on their side of `<-`, unless they name their own.
    fn add_operands_and_traits(
        &mut self,
        facts: &Facts,
        vocabulary: &Vocabulary,
        roles: &[String],
        words: &[String],
    ) -> Result<()> {
        let line = &self.line;
        let mut sides = roles.split(|role| role == "<-");
        let mut free_roles = sides.next().unwrap_or_default().iter();
        let mut is_result = true;
        for word in words {
            let Some(word) = facts.filter_word(word.trim_end_matches(','), line)? else { continue };
            self.signature.push(word.to_owned());
            if word == "<-" {
                (free_roles, is_result) = (sides.next().unwrap_or_default().iter(), false);
                continue;
            }
            let (role, word) =
                word.split_once('=').map_or((None, word), |(role, rest)| (Some(role), rest));
            let (name, set) =
                word.split_once('/').map_or((word, None), |(name, set)| (name, Some(set)));
            let Some(ty) = vocabulary.find_type(name).cloned() else {
                facts.check_known(word, line)?;
                self.traits.insert(word.to_owned());
                continue;
            };
            let role = role.or_else(|| free_roles.next().map(String::as_str));
            let role = role.ok_or_else(|| line.error("more operands than the table has roles"))?;
            let set = set.map(|set| vocabulary.set(set, line).cloned()).transpose()?;
            self.operands.insert(role.to_owned(), Operand { ty, set, is_result });
        }
        Ok(())
    }

    /// All that a form's conditions can learn of this row.
    pub fn facts(&self) -> BTreeSet<String> {
        let mut facts = self.traits.clone();
        facts.insert(self.table.clone());
        for (role, Operand { ty, is_result, .. }) in &self.operands {
            facts.insert(role.clone());
            facts.extend(is_result.then(|| format!("{role}:result")));
            for property in ty.properties.iter().chain([&ty.name]) {
                facts.extend([format!("{role}:{property}"), format!("any:{property}")]);
            }
        }
        facts
    }
}

/// The name that ends the first `skip` words, the middle, and the last `columns` words.
fn split_line(line: &Line, skip: usize, columns: usize) -> Result<(&str, &[String], &[String])> {
    line.word(skip + columns - 1)?;
    let (middle, columns) = line.words[skip..].split_at(line.words.len() - skip - columns);
    Ok((line.word(skip - 1)?, middle, columns))
}

/// Another name that the parser takes for an opcode.
pub struct Alias {
    /// The line that gives it as its first word.
    pub line: Line,
    pub(super) opcode: u16,
    /// The mnemonic that it stands for.
    pub mnemonic: String,
    /// Whether it stands for that with `_e64`.
    pub is_long: bool,
}

/// The content of `names.txt` for one instruction set.
#[derive(Default)]
pub struct Names {
    /// An opcode's mnemonic, where that is not its own name.
    printed: BTreeMap<String, String>,
    /// The names that the parser takes besides the mnemonics.
    pub parsed: Vec<Alias>,
}

impl Names {
    pub fn parse(facts: &Facts, rows: &[Row]) -> Result<Self> {
        let present: BTreeSet<_> = rows.iter().map(|row| row.name.as_str()).collect();
        let mut names = Self::default();
        for line in facts.shared.sources.lines("amd/names") {
            let meant = line.word(1)?.trim_end_matches("_e64");
            let opcode = facts.shared.numbers.amd.opcodes.number(meant, &line)?;
            let holds = |index| match line.word(index)? {
                "-" => Ok(false),
                ranges => Ok(facts.any_holds(ranges, &line)? && present.contains(meant)),
            };
            if holds(2)? {
                names.printed.insert(meant.to_owned(), line.word(0)?.to_owned());
            }
            if holds(3)? {
                let (mnemonic, is_long) = (meant.to_owned(), meant != line.word(1)?);
                names.parsed.push(Alias { line, opcode, mnemonic, is_long });
            }
        }
        for Alias { mnemonic, .. } in &mut names.parsed {
            if let Some(printed) = names.printed.get(mnemonic) {
                mnemonic.clone_from(printed);
            }
        }
        Ok(names)
    }

    pub fn mnemonic<'a>(&'a self, opcode: &'a str) -> &'a str {
        self.printed.get(opcode).map_or(opcode, String::as_str)
    }
}
