//! The names that a part of the spec can use, as one architecture sees them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::super::{Bits, MAX_RUNS, MAX_TABLE_BITS, Spec, Table};
use super::values;
use crate::source::{Line, Result};
use crate::targets::Targets;

/// The first words of statements that define no name.
#[rustfmt::skip]
const KEYWORDS: [&str; 18] = [
    "access", "alias", "architecture", "class", "default", "each", "encoding", "example", "form", "latency", "memory",
    "positional", "repeated", "sets", "trait", "traits", "unnamed", "whole",
];

/// A line, and some of its words.
pub type Statement<'a> = (&'a Line, &'a [String]);

/// What one scope says of a name.
#[derive(Default)]
pub struct Name<'a> {
    /// The lines `NAME = …`, without those two words.
    pub alternatives: Vec<Statement<'a>>,
    /// A field or a width: its bits and values.
    pub field: Option<Statement<'a>>,
    /// The lines that spell more of a field's values.
    amendments: Vec<Statement<'a>>,
    /// The rules of a `control` line.
    pub control: Option<Statement<'a>>,
    /// Its lines for all architectures.
    lines: Vec<&'a Line>,
}

/// The common files, a family, a block or one of its opcodes. A name hides the same name further out.
pub struct Scope<'a> {
    pub outer: Option<&'a Scope<'a>>,
    names: HashMap<&'a str, Name<'a>>,
    /// The statements that start with a keyword.
    pub statements: Vec<Statement<'a>>,
    tables: RefCell<HashMap<String, Rc<Table>>>,
}

impl<'a> Scope<'a> {
    /// Takes those of `lines` that hold for the instruction set `isa`.
    pub fn new(
        outer: Option<&'a Scope<'a>>,
        (spec, targets, isa): (&Spec, &Targets, usize),
        lines: &'a [Line],
    ) -> Result<Self> {
        let (names, statements, tables) = Default::default();
        let mut scope = Self { outer, names, statements, tables };
        for line in lines {
            let (first, words) = (line.words[0].as_str(), spec.within(targets, isa, line)?);
            if KEYWORDS.contains(&first) {
                scope.statements.extend(words.map(|words| (line, words)));
                continue;
            }
            let skipped = usize::from(matches!(first, "control" | "width"));
            let name = scope.names.entry(line.word(skipped)?).or_default();
            name.lines.push(line);
            let Some(words) = words else { continue };
            let body = words.get(skipped + 1..).filter(|body| !body.is_empty());
            let body = body.ok_or_else(|| line.error("the line ends too early"))?;
            let earlier = match body[0].as_str() {
                _ if first == "control" => name.control.replace((line, body)),
                "=" => {
                    name.alternatives.push((line, &body[1..]));
                    None
                }
                word if word.contains(['=', '?', '!']) => {
                    name.amendments.push((line, body));
                    None
                }
                _ => name.field.replace((line, body)),
            };
            if let Some((other, _)) = earlier {
                let name = &words[skipped];
                return Err(line.error(format!("`{name}` is also defined at {}", other.place)));
            }
        }
        Ok(scope)
    }

    /// This scope and those around it.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    /// The definitions of `name` on this architecture, innermost first.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = &Name<'a>> {
        let is_defined =
            |it: &&Name| it.field.is_some() || it.control.is_some() || !it.alternatives.is_empty();
        self.chain().filter_map(move |scope| scope.names.get(name)).filter(is_defined)
    }

    /// Every name that this scope has a line for, on any architecture, in no order.
    pub fn own_names(&self) -> impl Iterator<Item = &'a str> {
        self.names.keys().copied()
    }

    /// Fails unless some architecture has `name`.
    pub fn require(&self, user: &Line, name: &str) -> Result<()> {
        match self.chain().any(|scope| scope.names.contains_key(name)) {
            true => Ok(()),
            false => Err(user.error(format!("`{name}` is not defined here"))),
        }
    }

    /// Whether the field `name` has a value that is spelled so on any architecture.
    pub fn ever_spells(&self, name: &str, spelling: &str) -> bool {
        let lines = self.chain().filter_map(|scope| scope.names.get(name)).flat_map(|it| &it.lines);
        let mut words = lines.flat_map(|line| &line.words);
        words.any(|word| word.rsplit('=').next() == Some(spelling))
    }

    /// Reads runs of bits and names of fields, low part first.
    pub fn bits(&self, line: &Line, text: &str) -> Result<Bits> {
        let mut all = Bits::default();
        for item in text.split(',').filter(|item| !matches!(*item, "" | "-")) {
            let bits = match item.starts_with(|letter: char| letter.is_ascii_digit()) {
                true => Bits::parse(item),
                false => {
                    self.require(line, item)?;
                    let field = self.definitions(item).next().and_then(|it| it.field);
                    field.map_or(Some(Bits::default()), |(_, body)| Bits::parse(&body[0]))
                }
            };
            let bits = bits.filter(|bits| bits.mask() & all.mask() == 0);
            let bad = || line.error(format!("`{text}` is not runs of distinct bits below 128"));
            all.0.extend(bits.ok_or_else(bad)?.0);
        }
        Ok(all)
    }

    /// The same, for a field that the tables must hold.
    pub fn short_bits(&self, line: &Line, text: &str, most: usize) -> Result<Bits> {
        let bits = self.bits(line, text)?;
        match bits.width() <= most && bits.runs().len() <= MAX_RUNS {
            true => Ok(bits),
            false => Err(line.error(format!("`{text}` has over {most} bits or {MAX_RUNS} runs"))),
        }
    }

    /// The field `name` with its values. Where the architecture lacks it, it has no bits and prints nothing.
    pub fn table(&self, user: &Line, name: &str) -> Result<Rc<Table>> {
        if let Some(table) = self.tables.borrow().get(name) {
            return Ok(table.clone());
        }
        self.require(user, name)?;
        let table = Rc::new(self.read_table(name, self, 0)?);
        self.tables.borrow_mut().insert(name.into(), table.clone());
        Ok(table)
    }

    /// Looks for the field from `start` outwards. `depth` counts the `as` that have led here.
    fn read_table(&self, name: &str, start: &Self, depth: usize) -> Result<Table> {
        let mut amendments = Vec::new();
        for scope in start.chain() {
            let Some(own) = scope.names.get(name) else { continue };
            amendments.extend(own.amendments.iter().rev());
            let Some((line, body)) = own.field else { continue };
            let bits = self.short_bits(line, &body[0], MAX_TABLE_BITS)?;
            let mut entries = Vec::new();
            let spellings = match &body[1..] {
                [word, other] if word == "as" => {
                    self.require(line, other)?;
                    let start = if other == name { scope.outer } else { Some(self) };
                    let start = start.filter(|_| depth < MAX_TABLE_BITS);
                    let start = start.ok_or_else(|| line.error("a field cannot be as itself"))?;
                    entries = self.read_table(other, start, depth + 1)?.entries;
                    &[]
                }
                spellings => spellings,
            };
            entries.resize(1 << bits.width(), None);
            values::spell(line, spellings, &mut entries)?;
            for &(line, words) in amendments.into_iter().rev() {
                match words {
                    [mark] if !mark.contains('=') => values::fill(mark, &mut entries),
                    words => values::spell(line, words, &mut entries)?,
                }
            }
            return Ok(Table { bits, entries });
        }
        Ok(Table::constant(""))
    }
}
