//! Classes of instructions: `valu&!trans|s_setreg*`.

use std::collections::{BTreeMap, BTreeSet};

use crate::amd::condition::Facts;
use crate::source::{Line, Result};

#[derive(Clone, PartialEq)]
pub enum Class {
    Fixed(bool),
    /// What the opcode decides, by its index in [`Atoms`].
    Atom(usize),
    /// What the tracker finds out, by its bit.
    Test(u32),
    Not(Box<Class>),
    All(Vec<Class>),
    Any(Vec<Class>),
}

/// The tables, traits and patterns of names that classes ask about.
pub struct Atoms {
    /// Each opcode's name, and those with its tables and traits.
    opcodes: BTreeMap<String, BTreeSet<String>>,
    words: Vec<String>,
}

impl Atoms {
    pub fn new(tables: &[(Line, Vec<Line>)]) -> Self {
        let mut opcodes = BTreeMap::<_, BTreeSet<_>>::new();
        for (heading, row) in
            tables.iter().flat_map(|(it, rows)| rows.iter().map(move |row| (it, row)))
        {
            let words = row.words.iter().chain(heading.words.get(1));
            let words = words.filter_map(|word| word.split('@').next()).map(str::to_owned);
            opcodes.entry(row.words[0].clone()).or_default().extend(words);
        }
        Self { opcodes, words: Vec::new() }
    }

    fn index(&mut self, word: &str, line: &Line) -> Result<usize> {
        if let Some(index) = self.words.iter().position(|it| it == word) {
            return Ok(index);
        }
        if !self.opcodes.keys().any(|opcode| self.holds(word, opcode)) {
            return Err(
                line.error(format!("`{word}` is no class, test, range, table, trait or opcode"))
            );
        }
        self.words.push(word.to_owned());
        Ok(self.words.len() - 1)
    }

    /// Which of them hold for this opcode.
    pub fn of(&self, opcode: &str) -> Vec<bool> {
        self.words.iter().map(|word| self.holds(word, opcode)).collect()
    }

    fn holds(&self, word: &str, opcode: &str) -> bool {
        matches(word, opcode) || self.opcodes.get(opcode).is_some_and(|it| it.contains(word))
    }
}

/// `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start)
        .is_some_and(|name| (0..=name.len()).any(|at| matches(rest, &name[at..])))
}

/// The names that one instruction set's classes may use.
pub struct Classes<'a> {
    pub facts: &'a Facts<'a>,
    pub atoms: &'a mut Atoms,
    pub named: BTreeMap<String, Class>,
}

impl Classes<'_> {
    /// Each word is an alternative.
    pub fn parse(&mut self, words: &[String], line: &Line) -> Result<Class> {
        let alternatives = words.iter().flat_map(|word| word.split('|')).map(|terms| {
            terms
                .split('&')
                .map(|term| self.term(term, line))
                .collect::<Result<_>>()
                .map(Class::All)
        });
        alternatives.collect::<Result<_>>().map(Class::Any)
    }

    fn term(&mut self, term: &str, line: &Line) -> Result<Class> {
        let in_range = self.facts.shared.targets.in_range(self.facts.isa, term);
        Ok(match (term.strip_prefix('!'), self.named.get(term), in_range) {
            (Some(term), ..) => Class::Not(Box::new(self.term(term, line)?)),
            (_, Some(class), _) => class.clone(),
            (.., Some(holds)) => Class::Fixed(holds),
            _ if matches!(term, "any" | "none") => Class::Fixed(term == "any"),
            _ => Class::Atom(self.atoms.index(term, line)?),
        })
    }
}

/// The tests that must hold, and those that must not.
pub type Condition = (u32, u32);

impl Class {
    /// The conditions under any of which an opcode with these `atoms` is in it, or else is not.
    pub fn conditions(&self, atoms: &[bool], is_in: bool) -> Vec<Condition> {
        let always = |holds| Vec::from_iter((holds == is_in).then_some((0, 0)));
        let mut all = match self {
            Self::Fixed(holds) => always(*holds),
            Self::Atom(index) => always(atoms[*index]),
            Self::Test(bit) => vec![if is_in { (*bit, 0) } else { (0, *bit) }],
            Self::Not(part) => part.conditions(atoms, !is_in),
            Self::All(parts) | Self::Any(parts) if matches!(self, Self::Any(_)) == is_in => {
                parts.iter().flat_map(|part| part.conditions(atoms, is_in)).collect()
            }
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().fold(vec![(0, 0)], |earlier, part| {
                    let more =
                        if earlier.is_empty() { Vec::new() } else { part.conditions(atoms, is_in) };
                    let both =
                        earlier.iter().flat_map(|a| more.iter().map(|b| (a.0 | b.0, a.1 | b.1)));
                    both.filter(|(holding, failing)| holding & failing == 0).collect()
                })
            }
        };
        if all.contains(&(0, 0)) {
            all.retain(|&it| it == (0, 0));
        }
        all.dedup();
        all
    }
}
