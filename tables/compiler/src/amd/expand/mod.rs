//! Applies the form templates to a row.

mod draft;
mod options;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::condition::Facts;
use super::layout::Layouts;
use super::rows::Row;
use super::shape::Shape;
use super::vocabulary::Vocabulary;
use crate::source::{Error, Line, Result};
use draft::Draft;

/// How many operands a `*` in a statement stands for.
const NUMBERED_ROLES: usize = 3;

/// The content of `forms/`, as far as it holds for one instruction set.
pub struct Templates {
    forms: Vec<(Line, Vec<Line>)>,
    blocks: BTreeMap<String, Vec<Line>>,
    /// The forms of each signature so far.
    expanded: BTreeMap<Vec<String>, Vec<Form>>,
}

/// A shape, and how its opcode follows from a row's number.
struct Form {
    heading: Line,
    times: u32,
    add: u32,
    shape: Rc<Shape>,
}

impl Templates {
    pub fn parse(facts: &Facts) -> Result<Self> {
        let (mut forms, mut blocks) = (Vec::new(), BTreeMap::new());
        for (heading, body) in facts.shared.sources.paragraphs("amd/forms/")? {
            let body = body.iter().filter_map(|line| facts.settle(line));
            let body = body.flat_map(|line| number_roles(&line)).collect();
            match heading.word(0)? {
                "form" => forms.extend(facts.settle(&heading).map(|heading| (heading, body))),
                "block" => drop(blocks.insert(heading.word(1)?.to_owned(), body)),
                other => {
                    return Err(heading.error(format!("expected `form` or `block`, not `{other}`")));
                }
            }
        }
        Ok(Self { forms, blocks, expanded: BTreeMap::new() })
    }

    /// Each form of `row`, with its opcode.
    pub fn expand(
        &mut self,
        facts: &Facts,
        vocabulary: &Vocabulary,
        layouts: &Layouts,
        row: &Row,
    ) -> Result<Vec<(u32, Rc<Shape>)>> {
        if !self.expanded.contains_key(&row.signature) {
            let forms = self.forms_of(facts, vocabulary, layouts, row);
            self.expanded.insert(row.signature.clone(), forms.map_err(|it| row.line.error(it))?);
        }
        let forms =
            self.expanded[&row.signature].iter().map(|Form { heading, times, add, shape }| {
                let (op, mut shape) = (row.op * times + add, shape.clone());
                let (field, high) = (shape.op_high, op >> shape.format.op.total_width());
                if high >> field.width != 0 {
                    let error = heading.error(format!("{op:#x} does not fit the opcode field"));
                    return Err(row.line.error(error));
                } else if high != 0 {
                    Rc::make_mut(&mut shape).select(field, high);
                }
                Ok((op, shape))
            });
        forms.collect()
    }

    fn forms_of(
        &self,
        facts: &Facts,
        vocabulary: &Vocabulary,
        layouts: &Layouts,
        row: &Row,
    ) -> Result<Vec<Form>> {
        let mut facts = facts.clone();
        facts.holding = row.facts();
        let mut forms = Vec::new();
        for (heading, body) in &self.forms {
            let Some((times, add)) = numbering(&facts, heading, &row.table)? else { continue };
            let encoding = heading.word(1)?.replace('$', &row.table);
            let encoding = facts.shared.numbers.amd.encodings.number(&encoding, heading)?;
            for facts in variants(&facts, body)? {
                let mut draft = Draft::new(facts, vocabulary, layouts, row, encoding);
                self.apply(&mut draft, body)?;
                let shape = Rc::new(draft.finish(heading)?);
                forms.push(Form { heading: heading.clone(), times, add, shape });
            }
        }
        if forms.is_empty() {
            Err(Error("no form applies to this row".to_owned()))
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
            for mut with_it in variants.clone() {
                with_it.holding.insert(name.clone());
                variants.push(with_it);
            }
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

/// What the form under `heading` multiplies a row's number by and then adds, if it applies to the row.
/// The heading lists tables as `TABLE`, `TABLE+add` or `TABLE*times+add`.
fn numbering(facts: &Facts, heading: &Line, own_table: &str) -> Result<Option<(u32, u32)>> {
    for table in heading.words.iter().skip(3).take_while(|word| *word != "if") {
        let Some(table) = facts.filter_word(table, heading)? else { continue };
        let (table, add) = table.split_once('+').unwrap_or((table, "0"));
        let (table, times) = table.split_once('*').unwrap_or((table, "1"));
        facts.check_known(table, heading)?;
        if table == own_table && facts.filter(heading)?.is_some() {
            return Ok(Some((heading.number(times)?, heading.number(add)?)));
        }
    }
    Ok(None)
}
