//! Layouts: where each named field of a format is.

use std::collections::BTreeMap;

use super::Field;
use super::condition::Facts;
use crate::source::{Line, Result};

/// The instructions that share a prefix and an opcode field.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format {
    /// The top bits of the first word, in place.
    pub prefix: u32,
    /// How many they are.
    pub prefix_width: u32,
    /// The opcode field.
    pub op: Field,
    /// Its size in bytes, without a literal or an extension.
    pub length: u32,
}

impl Format {
    pub(crate) fn prefix_mask(&self) -> u32 {
        !(u32::MAX >> self.prefix_width)
    }

    /// Whether a first word has its prefix. So may a format with a longer one, which then wins.
    pub fn matches(&self, word: u32) -> bool {
        word & self.prefix_mask() == self.prefix
    }
}

/// A format's fields, with those of its extension.
#[derive(Clone, Default)]
pub struct Layout {
    pub format: Format,
    pub length: u32,
    /// The bits written as `_`.
    pub unnamed: u128,
    /// The high bits of the opcode, where they are not in the first word.
    pub op_high: Field,
    fields: BTreeMap<String, Field>,
}

impl Layout {
    fn add_word(&mut self, line: &Line) -> Result<()> {
        let mut free = 32;
        for item in &line.words {
            let digits = u32::from_str_radix(item, 2).ok();
            let (name, width) = match item.split_once(':') {
                Some((name, width)) => (name, line.number(width)?),
                None => (item.as_str(), digits.map_or(1, |_| item.len() as u32)),
            };
            free = u32::checked_sub(free, width).ok_or_else(|| line.error("more than 32 bits"))?;
            let field = Field::new(self.length * 8 + free, width);
            if let Some(digits) = digits {
                (self.format.prefix, self.format.prefix_width) = (digits << free, width);
            } else if name == "_" {
                self.unnamed |= field.mask();
            } else if self.fields.insert(name.to_owned(), field).is_some() {
                return Err(line.error(format!("two fields are called `{name}`")));
            }
        }
        self.length += 4;
        if free == 0 { Ok(()) } else { Err(line.error(format!("{free} bits have no owner"))) }
    }

    /// The field that `text` names: `neg`, `neg[1]`, `offset[0..7]`, `omod..neg` or `low+high`.
    pub fn field(&self, text: &str, line: &Line) -> Result<Field> {
        if let Some((low, high)) = text.split_once('+') {
            return Ok(self.field(low, line)?.then(self.field(high, line)?));
        }
        if let Some((first, last)) = text.split_once("..").filter(|_| !text.contains('[')) {
            let (first, last) = (self.field(first, line)?, self.field(last, line)?);
            return Ok(Field::new(first.start, last.start + last.width - first.start));
        }
        let (name, range) = text.split_once('[').unwrap_or((text, ""));
        let whole =
            *self.fields.get(name).ok_or_else(|| line.error(format!("no field `{name}` here")))?;
        let Some(range) = range.strip_suffix(']') else { return Ok(whole) };
        let (first, last) = line.ends::<u32>(range)?;
        if first > last || last >= whole.width {
            return Err(line.error(format!("`{name}` has only {} bits", whole.width)));
        }
        Ok(Field::new(whole.start + first, last - first + 1))
    }

    /// The name and the bits of each field.
    pub fn masks(&self) -> impl Iterator<Item = (String, u128)> {
        self.fields.iter().map(|(name, field)| (name.clone(), field.mask()))
    }

    /// The names of the fields that have a bit in `mask`.
    pub fn names_in(&self, mask: u128) -> String {
        let fields = self.fields.iter().filter(|(_, field)| field.mask() & mask != 0);
        fields.map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    }
}

/// The words of each layout that an instruction set has.
pub struct Layouts(BTreeMap<String, Vec<Line>>);

impl Layouts {
    pub fn parse(facts: &Facts) -> Result<Self> {
        let mut layouts = BTreeMap::new();
        for (heading, words) in facts.shared.sources.paragraphs("amd/layouts")? {
            if facts.filter(&heading)?.is_some()
                && layouts.insert(heading.word(1)?.to_owned(), words).is_some()
            {
                return Err(heading.error("this layout is already defined"));
            }
        }
        Ok(Self(layouts))
    }

    /// The first of `names`, extended by the others.
    pub fn join(&self, names: &[&str], line: &Line) -> Result<Layout> {
        let mut layout = Layout::default();
        for name in names {
            let words =
                self.0.get(*name).ok_or_else(|| line.error(format!("no layout `{name}` here")))?;
            words.iter().try_for_each(|word| layout.add_word(word))?;
            if layout.format.length == 0 {
                layout.format.length = layout.length;
            }
        }
        layout.format.op = layout.fields.get("op").copied().unwrap_or_default();
        // The first word alone picks a row. High bits in a later one select among its shapes.
        match layout.fields.get("op_high") {
            Some(&high) if high.start < 32 => layout.format.op = layout.format.op.then(high),
            high => layout.op_high = high.copied().unwrap_or_default(),
        }
        Ok(layout)
    }
}
