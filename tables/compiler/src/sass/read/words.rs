//! Reads the words of a line into drafts: one for each way to take the alternatives of its names.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::super::{File, Part, Pattern, Table, is_reserved};
use super::draft::Draft;
use super::scope::{Name, Scope, Statement};
use crate::source::{Line, Result};

/// Which words of a name count where it stands. Its conditions always do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Line,
    Modifier,
    Operand,
}

pub struct Reader<'a> {
    pub scope: &'a Scope<'a>,
    /// The value of the variant field for each encoding's name.
    pub encodings: &'a BTreeMap<String, u128>,
    /// How many low bits of a register's field a uniform register takes.
    pub uniform_bits: usize,
    /// The names that are being read. Within its own definition, a name means the next one further out.
    pub open: RefCell<Vec<&'a Name<'a>>>,
    /// The fields that have been printed.
    pub printed: RefCell<BTreeSet<&'a str>>,
}

/// Applies `step` to each draft, and gathers what becomes of them.
pub fn each<'a>(
    drafts: Vec<Draft<'a>>,
    mut step: impl FnMut(Draft<'a>) -> Result<Vec<Draft<'a>>>,
) -> Result<Vec<Draft<'a>>> {
    let mut all = Vec::new();
    for draft in drafts {
        all.append(&mut step(draft)?);
    }
    Ok(all)
}

/// Splits `text` before each of `marks` that stands outside all brackets and quotes.
pub fn pieces<'a>(text: &'a str, marks: &[char]) -> Vec<&'a str> {
    let (mut all, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '\'' => is_quoted = !is_quoted,
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && !is_quoted && at > start && marks.contains(&letter) => {
                all.push(&text[std::mem::replace(&mut start, at)..at])
            }
            _ => {}
        }
    }
    all.push(&text[start..]);
    all
}

impl<'a> Reader<'a> {
    pub fn read(
        &self,
        draft: Draft<'a>,
        (line, words): Statement<'a>,
        place: Place,
    ) -> Result<Vec<Draft<'a>>> {
        let end = words.iter().position(|word| word == "if" || word == "unless");
        let (words, conditions) = words.split_at(end.unwrap_or(words.len()));
        let (mut drafts, mut is_exception) = (vec![draft], false);
        for word in conditions {
            match word.as_str() {
                "if" | "unless" => is_exception = word == "unless",
                _ if is_exception => drafts = each(drafts, |it| self.except(it, line, word))?,
                _ => drafts = each(drafts, |it| self.require(it, line, word))?,
            }
        }
        for word in words {
            drafts = each(drafts, |it| self.word(it, line, word.trim_end_matches(','), place))?;
        }
        Ok(drafts)
    }

    fn word(
        &self,
        mut draft: Draft<'a>,
        line: &'a Line,
        word: &'a str,
        place: Place,
    ) -> Result<Vec<Draft<'a>>> {
        if let Some(variants) = self.variants(word) {
            draft.variants &= variants;
            return Ok(Vec::from_iter((draft.variants != 0).then_some(draft)));
        } else if word.starts_with("0x") {
            draft.opcode = Some(line.number(word)?);
        } else if let Some(file) = word.strip_prefix('@') {
            draft.guard = File::parse(file);
        } else if let Some(control) = self.definition(word).and_then(|it| it.control) {
            draft.control = Some(control);
        } else if word.starts_with('.') {
            let modifiers = pieces(word, &['.']).into_iter().filter(|_| place != Place::Operand);
            return modifiers.into_iter().try_fold(vec![draft], |drafts, modifier| {
                each(drafts, |it| self.modifier(it, line, &modifier[1..]))
            });
        } else if word == "<-" && place != Place::Modifier {
            draft.results = draft.operands.len();
        } else if word != "-" && place != Place::Modifier {
            return self.operand(draft, line, word);
        }
        Ok(vec![draft])
    }

    /// A bit for each encoding, if `word` is a list of them.
    fn variants(&self, word: &str) -> Option<u16> {
        word.split(',').try_fold(0, |set, name| Some(set | 1 << self.encodings.get(name)?))
    }

    pub fn definition(&self, name: &str) -> Option<&'a Name<'a>> {
        let open = self.open.borrow();
        self.scope.definitions(name).find(|it| !open.iter().any(|open| std::ptr::eq(*open, *it)))
    }

    /// Reads each alternative of `name` that `draft` can still take.
    pub fn alternatives(
        &self,
        draft: Draft<'a>,
        name: &'a Name<'a>,
        place: Place,
    ) -> Result<Vec<Draft<'a>>> {
        let is_taken = |it: &&Statement| draft.taken.iter().any(|line| std::ptr::eq(*line, it.0));
        let taken = name.alternatives.iter().find(is_taken).map(std::slice::from_ref);
        let fits = |(_, words): &&Statement| {
            let variants = words.first().and_then(|first| self.variants(first));
            variants.is_none_or(|variants| variants & draft.variants != 0)
        };
        let open = Vec::from_iter(taken.unwrap_or(&name.alternatives).iter().filter(fits));
        let mut all = Vec::new();
        self.open.borrow_mut().push(name);
        for (mut draft, &statement) in std::iter::repeat_n(draft, open.len()).zip(open) {
            draft.taken.extend((name.alternatives.len() > 1).then_some(statement.0));
            all.append(&mut self.read(draft, statement, place)?);
        }
        self.open.borrow_mut().pop();
        Ok(all)
    }

    fn modifier(&self, draft: Draft<'a>, line: &'a Line, word: &'a str) -> Result<Vec<Draft<'a>>> {
        let is_name = word.starts_with(|letter: char| letter.is_ascii_lowercase());
        if let Some(name) = self.definition(word).filter(|it| is_name && it.field.is_none()) {
            return self.alternatives(draft, name, Place::Modifier);
        }
        let found = self.table(draft, line, word)?;
        Ok(Vec::from_iter(found.map(|(mut draft, table)| {
            draft.modifiers.push(table);
            draft
        })))
    }

    /// Reads `field`, `field(A|B)` or a fixed spelling. Gives nothing if `draft` can have none of its values.
    pub fn table(
        &self,
        draft: Draft<'a>,
        line: &Line,
        word: &'a str,
    ) -> Result<Option<(Draft<'a>, Rc<Table>)>> {
        if !word.starts_with(|letter: char| letter.is_ascii_lowercase()) {
            return Ok(Some((draft, Rc::new(Table::constant(word)))));
        }
        let (name, values) = word.trim_end_matches(')').split_once('(').unzip();
        let name = name.unwrap_or(word);
        self.printed.borrow_mut().insert(name);
        let draft = match values {
            Some(values) => draft.limit(self.allowed(line, name, values)?),
            None => Some(draft),
        };
        Ok(draft.zip(Some(self.scope.table(line, name)?)))
    }

    /// The field `name` with an entry for each value that `A|B`, or all but those in `~A|B`, names.
    fn allowed(&self, line: &Line, name: &str, text: &str) -> Result<Table> {
        let (table, listed) = (self.scope.table(line, name)?, text.trim_start_matches('~'));
        let mut is_listed = vec![false; table.entries.len()];
        for item in listed.split('|') {
            let is_spelling = item == "-" || self.scope.ever_spells(name, item);
            let unknown = |_| line.error(format!("`{name}` has no value `{item}`"));
            let number = (!is_spelling && item != "_").then(|| line.number::<usize>(item));
            let number = number.transpose().map_err(unknown)?;
            for (value, entry) in table.entries.iter().enumerate() {
                is_listed[value] |= match item {
                    "_" => entry.as_deref().is_none_or(is_reserved),
                    _ if is_spelling => entry.as_deref() == Some(item.trim_matches('-')),
                    _ => number == Some(value),
                };
            }
        }
        let entries = is_listed.into_iter().map(|it| (it == (listed == text)).then(String::new));
        Ok(Table { bits: table.bits.clone(), entries: entries.collect() })
    }

    /// Reads a condition behind `if`.
    fn require(
        &self,
        mut draft: Draft<'a>,
        line: &'a Line,
        word: &'a str,
    ) -> Result<Vec<Draft<'a>>> {
        let (name, value) = condition(line, word)?;
        Ok(Vec::from_iter(match self.number_condition(line, name, value)? {
            Some(pattern) => draft.fixed.and(pattern).map(|fixed| {
                draft.fixed = fixed;
                draft
            }),
            None => draft.limit(self.allowed(line, name, value)?),
        }))
    }

    /// Reads conditions behind `unless`, joined by `&`.
    fn except(
        &self,
        mut draft: Draft<'a>,
        line: &'a Line,
        word: &'a str,
    ) -> Result<Vec<Draft<'a>>> {
        let mut all = vec![Draft::default()];
        for part in word.split('&') {
            all = each(all, |it| self.require(it, line, part))?;
        }
        for Draft { fixed, limits, .. } in all {
            if !limits.is_empty() {
                return Err(line.error("behind `unless`, a field has one value"));
            }
            draft.exceptions.extend(Some(fixed).filter(|it| !draft.exceptions.contains(it)));
        }
        Ok(vec![draft])
    }

    /// The words that a condition on an operand or on bare bits holds for. `None` if it is on a field.
    fn number_condition(
        &self,
        line: &'a Line,
        name: &'a str,
        value: &str,
    ) -> Result<Option<Pattern>> {
        let bits = match self.definition(name) {
            _ if name.starts_with(|it: char| it.is_ascii_digit()) => self.scope.bits(line, name)?,
            Some(it) if it.field.is_none() => {
                let drafts = self.operand(Draft::default(), line, name)?;
                let operand = drafts.first().and_then(|draft| draft.operands.first());
                let field = operand.and_then(|it| it.slot.parts.get(&Part::Value));
                field.ok_or_else(|| line.error(format!("`{name}` has no number")))?.bits.clone()
            }
            _ => return Ok(None),
        };
        let number = match value {
            "RZ" | "URZ" | "PT" | "UPT" => bits.get(u128::MAX),
            _ => line.number(value)?,
        };
        match bits.get(bits.place(number)) == number {
            true => Ok(Some(Pattern::new(bits.mask(), bits.place(number)))),
            false => Err(line.error(format!("{value} does not fit `{name}`"))),
        }
    }
}

fn condition<'a>(line: &Line, word: &'a str) -> Result<(&'a str, &'a str)> {
    word.split_once('=').ok_or_else(|| line.error(format!("the condition `{word}` lacks a value")))
}
