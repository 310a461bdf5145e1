//! Applies the form templates to a row.

mod draft;
mod options;

use std::collections::BTreeMap;

use super::condition::Facts;
use super::layout::Layouts;
use super::rows::Row;
use super::shape::Shape;
use super::vocabulary::Vocabulary;
use crate::source::{Line, Result, Sources};
use draft::Draft;

/// How many operands a `*` in a statement stands for.
const NUMBERED_ROLES: usize = 3;

/// The content of `forms/`.
pub struct Templates {
    forms: Vec<(Line, Vec<Line>)>,
    blocks: BTreeMap<String, Vec<Line>>,
}

impl Templates {
    pub fn parse(sources: &Sources) -> Result<Self> {
        let mut templates = Self { forms: Vec::new(), blocks: BTreeMap::new() };
        for (heading, body) in sources.paragraphs("amd/forms/")? {
            let body = body.iter().flat_map(number_roles).collect();
            match heading.word(0)? {
                "form" => templates.forms.push((heading, body)),
                "block" => drop(templates.blocks.insert(heading.word(1)?.to_owned(), body)),
                other => {
                    return Err(heading.error(format!("expected `form` or `block`, not `{other}`")));
                }
            }
        }
        Ok(templates)
    }

    /// Each form of `row`, with the value of its opcode field.
    pub fn expand(
        &self,
        facts: &Facts,
        vocabulary: &Vocabulary,
        layouts: &Layouts,
        row: &Row,
    ) -> Result<Vec<(u32, Shape)>> {
        let mut facts = facts.clone();
        facts.holding = row.facts();
        let mut forms = Vec::new();
        for (heading, body) in &self.forms {
            let Some(op) = opcode_field(&facts, heading, row)? else { continue };
            let encoding = heading.word(1)?.replace('$', &row.table);
            let encoding = facts.shared.numbers.amd.encodings.number(&encoding, heading)?;
            for facts in variants(&facts, body)? {
                let mut draft = Draft::new(facts, vocabulary, layouts, row, encoding);
                let shape = self.apply(&mut draft, body).and_then(|()| draft.finish(heading, op));
                forms.push((op, shape.map_err(|error| row.line.error(error))?));
            }
        }
        if forms.is_empty() {
            Err(row.line.error("no form applies to this row"))
        } else {
            Ok(forms)
        }
    }

    fn apply(&self, draft: &mut Draft, body: &[Line]) -> Result<()> {
        for line in body {
            let Some(words) = draft.facts.filter(line)? else { continue };
            match words {
                [keyword, name] if keyword == "use" => {
                    let block = self.blocks.get(name).ok_or_else(|| line.error("no such block"))?;
                    self.apply(draft, block)?;
                }
                [keyword, _] if keyword == "twice" => {}
                _ => draft.apply(line, words)?,
            }
        }
        Ok(())
    }
}

/// `twice TRAIT` makes a form once without the trait and once with it.
fn variants<'a>(facts: &Facts<'a>, body: &[Line]) -> Result<Vec<Facts<'a>>> {
    let mut variants = vec![facts.clone()];
    for line in body.iter().filter(|line| line.words[0] == "twice") {
        if let Some([_, name]) = facts.filter(line)? {
            facts.check_known(name, line)?;
            let mut with_it = facts.clone();
            with_it.holding.insert(name.clone());
            variants.push(with_it);
        }
    }
    Ok(variants)
}

/// A line with a `*` stands for one line for each of 0, 1 and 2.
fn number_roles(line: &Line) -> Vec<Line> {
    let copies = if line.words.iter().any(|word| word.contains('*')) { NUMBERED_ROLES } else { 1 };
    let copy = |index: usize| {
        let words = line.words.iter().map(|word| word.replace('*', &index.to_string())).collect();
        Line { words, ..line.clone() }
    };
    (0..copies).map(copy).collect()
}

/// What the form under `heading` holds in its opcode field for `row`, if it applies to it.
/// The heading lists tables as `TABLE`, `TABLE+add` or `TABLE*times+add`.
fn opcode_field(facts: &Facts, heading: &Line, row: &Row) -> Result<Option<u32>> {
    for table in heading.words.iter().skip(3).take_while(|word| *word != "if") {
        let Some(table) = facts.filter_word(table, heading)? else { continue };
        let (table, add) = table.split_once('+').unwrap_or((table, "0"));
        let (table, times) = table.split_once('*').unwrap_or((table, "1"));
        if facts.holds(table, heading)? && facts.filter(heading)?.is_some() {
            return Ok(Some(row.op * heading.number::<u32>(times)? + heading.number::<u32>(add)?));
        }
    }
    Ok(None)
}
