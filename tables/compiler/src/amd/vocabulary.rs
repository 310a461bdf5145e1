//! Operand codes, sets of them, and the types that rows give their operands.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::Facts;
use crate::source::{Line, Result};

/// Nine bits, and the AGPRs.
const CODES: usize = 768;

/// What one operand code means.
#[derive(Clone, PartialEq)]
pub struct Code {
    /// A register file, or a kind of constant.
    pub what: String,
    /// Its class, by which sets take it.
    pub class: String,
    /// Its place in its range.
    pub index: u32,
    /// How long that range is.
    pub count: u32,
    /// Whether it stands for one register only.
    pub(super) is_narrow: bool,
    /// A range may run past the last code.
    pub is_open: bool,
}

/// The classes of codes that a field takes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Set {
    pub accepts: BTreeSet<String>,
    pub legal: BTreeSet<String>,
}

impl Set {
    pub fn remove(&mut self, class: &str) {
        self.accepts.remove(class);
        self.legal.remove(class);
    }
}

/// An operand's type.
#[derive(Clone, Default)]
pub struct Type {
    pub name: String,
    /// Registers in wave32 and in wave64.
    pub counts: [u8; 2],
    /// Registers where each 16-bit element takes its own.
    pub unpacked: Option<u8>,
    pub number: String,
    pub properties: Vec<String>,
    /// The style and sign of a number in a field of its own.
    pub immediate: Option<(String, String)>,
}

pub struct Vocabulary {
    pub codes: Vec<Option<Code>>,
    /// Other names of registers.
    pub synonyms: Vec<Line>,
    /// A bit for each register file that decodes and does not validate.
    pub withdrawn_files: u32,
    sets: BTreeMap<String, Set>,
    types: BTreeMap<String, Type>,
}

impl Vocabulary {
    pub fn parse(facts: &Facts) -> Result<Self> {
        let sources = &facts.shared.sources;
        let mut this = Self {
            codes: vec![None; CODES],
            synonyms: Vec::new(),
            withdrawn_files: 0,
            sets: BTreeMap::new(),
            types: BTreeMap::new(),
        };
        for line in [sources.lines("amd/codes"), sources.lines("amd/types")].concat() {
            let Some(words) = facts.filter(&line)? else { continue };
            match line.word(0)? {
                "code" => this.add_codes(facts, &line)?,
                "synonym" => this.synonyms.push(line),
                "withdrawn" => {
                    this.withdrawn_files |=
                        1 << facts.shared.numbers.register_files.number(line.word(1)?, &line)?
                }
                "set" => this.add_set(&line, words.get(2..).unwrap_or_default())?,
                "type" | "immediate" => {
                    this.add_type(&Line { words: words.to_vec(), ..line.clone() })?
                }
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
        Ok(this)
    }

    fn add_codes(&mut self, facts: &Facts, line: &Line) -> Result<()> {
        let (range, what, classes) = (line.word(1)?, line.word(2)?, line.word(3)?.split(','));
        for class in classes.clone() {
            let only = BTreeSet::from([class.to_owned()]);
            self.sets.insert(class.to_owned(), Set { accepts: only.clone(), legal: only });
        }
        if !facts.any_holds(line.word(4)?, line)? {
            return Ok(());
        }
        let (first, last) = line.ends::<u32>(range)?;
        for (code, class) in (first..=last).zip(classes.cycle()) {
            let free = self.codes.get_mut(code as usize).filter(|entry| entry.is_none());
            *free.ok_or_else(|| line.error(format!("code {code} is not free")))? = Some(Code {
                what: what.to_owned(),
                class: class.to_owned(),
                index: code - first,
                count: last - first + 1,
                is_narrow: line.word(5).is_ok_and(|word| word == "narrow"),
                is_open: line.word(5).is_ok_and(|word| word == "open"),
            });
        }
        Ok(())
    }

    fn add_set(&mut self, line: &Line, members: &[String]) -> Result<()> {
        let mut set = Set::default();
        for member in members {
            let other = self.set(member.trim_start_matches('?'), line)?;
            set.accepts.extend(other.accepts.iter().cloned());
            if !member.starts_with('?') {
                set.legal.extend(other.legal.iter().cloned());
            }
        }
        self.sets.insert(line.word(1)?.to_owned(), set);
        Ok(())
    }

    fn add_type(&mut self, line: &Line) -> Result<()> {
        let mut new =
            Type { name: line.word(1)?.to_owned(), number: "B32".to_owned(), ..Type::default() };
        if line.word(0)? == "immediate" {
            new.immediate = Some((line.word(2)?.to_owned(), line.word(3)?.to_owned()));
        } else {
            let counts = line.word(2)?;
            let (narrow, wide) = counts.split_once('/').unwrap_or((counts, counts));
            new.counts = [line.number(narrow)?, line.number(wide)?];
            new.number = line.word(3)?.to_owned();
            for property in &line.words[4..] {
                match property.strip_prefix("unpacked=") {
                    Some(count) => new.unpacked = Some(line.number(count)?),
                    None => new.properties.push(property.clone()),
                }
            }
        }
        self.types.insert(new.name.clone(), new);
        Ok(())
    }

    pub fn set(&self, name: &str, line: &Line) -> Result<&Set> {
        self.sets.get(name).ok_or_else(|| line.error(format!("`{name}` is no class or set")))
    }

    pub fn find_type(&self, name: &str) -> Option<&Type> {
        self.types.get(name)
    }

    /// The first code of a register file or kind of constant.
    pub fn first_code(&self, what: &str) -> Option<u32> {
        let is_it = |code: &Option<Code>| code.as_ref().is_some_and(|code| code.what == what);
        self.codes.iter().position(is_it).map(|code| code as u32)
    }

    /// A field's value, written as a number or as the name of a code.
    pub fn value(&self, text: &str, line: &Line) -> Result<u32> {
        match text.starts_with(|first: char| first.is_ascii_digit()) {
            true => line.number(text),
            false => self.first_code(text).map_or_else(|| line.number(text), Ok),
        }
    }
}
