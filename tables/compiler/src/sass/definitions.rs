//! The named parts of forms, as one architecture sees them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{
    Bits, Control, Field, File, Kind, MAX_RUNS, MAX_TABLE_BITS, Omit, Part, Pattern, Slot, Table,
    Width, ZeroBase,
};
use crate::source::{Error, Line, Result};

/// The statements that give a name to something.
pub const STATEMENTS: [&str; 8] =
    ["field", "encoding", "table", "operand", "flag", "width", "source", "control"];

/// Each definition by its statement and name. Tables and operands are read once and then shared.
#[derive(Default)]
pub(super) struct Definitions<'a> {
    lines: HashMap<(&'a str, &'a str), (&'a Line, &'a [String])>,
    tables: RefCell<HashMap<String, Rc<Table>>>,
    slots: RefCell<HashMap<String, Rc<Slot>>>,
}

impl<'a> Definitions<'a> {
    /// Adds the definition in `words`, which is `line` without its range.
    pub fn add(&mut self, line: &'a Line, words: &'a [String]) -> Result<()> {
        let [statement, name, body @ ..] = words else {
            return Err(line.error("the line ends too early"));
        };
        match self.lines.insert((statement, name), (line, body)) {
            Some((other, _)) => {
                Err(line.error(format!("`{name}` is also defined at {}", other.place)))
            }
            None => Ok(()),
        }
    }

    fn find(&self, user: &Line, statement: &str, name: &str) -> Result<(&'a Line, &'a [String])> {
        let found = self.lines.get(&(statement, name)).filter(|(_, body)| !body.is_empty());
        found.copied().ok_or_else(|| user.error(format!("no {statement} `{name}` is defined here")))
    }

    pub fn required_field(&self, name: &str) -> Result<Bits> {
        let missing = || Error(format!("spec/sass/common.txt: the field `{name}` is missing"));
        self.bits(self.lines.get(&("field", name)).ok_or_else(missing)?.0, name)
    }

    /// Every field's name and bits, in the order of their lines.
    pub fn fields(&self) -> Result<Vec<(String, Bits)>> {
        let mut fields: Vec<_> = self.lines.iter().filter(|(key, _)| key.0 == "field").collect();
        fields.sort_by_key(|(_, (line, _))| (line.place.len(), &line.place));
        fields.iter().map(|(key, (line, _))| Ok((key.1.into(), self.bits(line, key.1)?))).collect()
    }

    /// The value of the variant field that an encoding stands for.
    pub fn variant(&self, user: &Line, name: &str) -> Result<u128> {
        let (line, body) = self.find(user, "encoding", name)?;
        line.number(&body[0])
    }

    /// Every encoding's variant and name.
    pub fn encodings(&self) -> Result<Vec<(u128, String)>> {
        let encodings = self.lines.iter().filter(|(key, _)| key.0 == "encoding");
        encodings.map(|(key, (line, _))| Ok((self.variant(line, key.1)?, key.1.into()))).collect()
    }

    /// Reads a field's name, or runs of bits.
    pub fn bits(&self, user: &Line, text: &str) -> Result<Bits> {
        let (line, text) = match text.starts_with(|letter: char| letter.is_ascii_digit()) {
            true => (user, text),
            false => self.find(user, "field", text).map(|(line, body)| (line, &*body[0]))?,
        };
        Bits::parse(text)
            .ok_or_else(|| line.error(format!("`{text}` is not runs of distinct bits below 128")))
    }

    fn short_bits(&self, line: &Line, text: &str, most: usize) -> Result<Bits> {
        let bits = if text.is_empty() { Bits::default() } else { self.bits(line, text)? };
        match bits.width() <= most && bits.runs().len() <= MAX_RUNS {
            true => Ok(bits),
            false => Err(line.error(format!("`{text}` has over {most} bits or {MAX_RUNS} runs"))),
        }
    }

    /// Reads `FIELD=VALUE`.
    pub fn pattern(&self, line: &Line, text: &str) -> Result<Pattern> {
        let (bits, value) =
            text.split_once('=').ok_or_else(|| line.error(format!("`{text}` lacks a value")))?;
        let (bits, value) = (self.bits(line, bits)?, line.number::<u128>(value)?);
        match bits.get(bits.place(value)) == value {
            true => Ok(Pattern::new(bits.mask(), bits.place(value))),
            false => Err(line.error(format!("the value of `{text}` does not fit"))),
        }
    }

    /// Reads `FIELD*SCALE^FLIP+BIAS`, where any of the four may be missing.
    fn field(&self, line: &Line, text: &str, file: Option<File>) -> Result<Field> {
        let (text, bias) = text.split_once('+').unwrap_or((text, "0"));
        let (text, flip) = text.split_once('^').unwrap_or((text, "0"));
        let (text, scale) = text.split_once('*').unwrap_or((text, "1"));
        let scale = Some(line.number::<u64>(scale)?).filter(|scale| scale.is_power_of_two());
        let shift = scale.ok_or_else(|| line.error("a scale is a power of two"))?.ilog2() as u8;
        let mut bits = self.short_bits(line, text, 64 - usize::from(shift))?;
        if file == Some(File::UR) {
            bits.0.truncate(self.required_field("uniform_number")?.width());
        }
        Ok(Field { bits, shift, signed: false, flip: line.number(flip)?, bias: line.number(bias)? })
    }

    /// Reads `<NAME>`, or one fixed spelling.
    pub fn table(&self, user: &Line, text: &str) -> Result<Rc<Table>> {
        if let Some(table) = self.tables.borrow().get(text) {
            return Ok(table.clone());
        }
        let table = match text.strip_prefix('<').and_then(|name| name.strip_suffix('>')) {
            None => Table::constant(text),
            Some(name) => {
                let (line, body) = self.find(user, "table", name)?;
                let bits = self.short_bits(line, &body[0], MAX_TABLE_BITS)?;
                Table { entries: entries(line, &body[1..], 1 << bits.width())?, bits }
            }
        };
        Ok(self.tables.borrow_mut().entry(text.into()).or_insert(Rc::new(table)).clone())
    }

    /// Reads one operand of a form in this encoding: an operand's or a source's name, and attributes.
    pub fn slot(&self, user: &Line, text: &str, encoding: &str) -> Result<Rc<Slot>> {
        let (name, attributes) = text.split_at(text.find('/').unwrap_or(text.len()));
        if let Some((line, body)) = self.lines.get(&("source", name)) {
            let mut choices = body.iter().filter_map(|choice| choice.split_once(':'));
            let (_, choice) = choices
                .find(|(encodings, _)| encodings.split(',').any(|known| known == encoding))
                .ok_or_else(|| user.error(format!("`{name}` has no operand for {encoding}")))?;
            return self.plain_slot(line, &format!("{choice}{attributes}"));
        }
        self.plain_slot(user, text)
    }

    fn plain_slot(&self, user: &Line, text: &str) -> Result<Rc<Slot>> {
        if let Some(slot) = self.slots.borrow().get(text) {
            return Ok(slot.clone());
        }
        let mut words = text.split('/');
        let name = words.next().unwrap_or_default();
        let mut slot = Slot::new(Kind::Keyword);
        if name.starts_with('<') {
            slot.names = Some(self.table(user, name)?);
        } else if let Some(keyword) = name.strip_prefix('\'') {
            slot.names = Some(Rc::new(Table::constant(keyword.trim_end_matches('\''))));
        } else {
            let (line, body) = self.find(user, "operand", name)?;
            let unknown = || line.error(format!("unknown kind of operand `{}`", body[0]));
            slot.kind = Kind::parse(&body[0]).ok_or_else(unknown)?;
            body[1..].iter().try_for_each(|word| self.attribute(line, &mut slot, word))?;
        }
        words.try_for_each(|word| self.attribute(user, &mut slot, word))?;
        Ok(self.slots.borrow_mut().entry(text.into()).or_insert(Rc::new(slot)).clone())
    }

    fn attribute(&self, line: &Line, slot: &mut Slot, word: &str) -> Result<()> {
        let unknown = || line.error(format!("`{word}` is no attribute of this operand"));
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        if let Some(part) = Part::parse(key).filter(|_| !value.is_empty()) {
            slot.parts.insert(part, self.field(line, value, slot.kind.file(part))?);
            return Ok(());
        }
        match key {
            _ if word.starts_with('.') => slot.names = Some(self.table(line, &word[1..])?),
            "signed" => slot.parts.get_mut(&Part::Value).ok_or_else(unknown)?.signed = true,
            "spaced" => slot.spaced = true,
            "joined" => slot.joined = true,
            "zero" => slot.zero_base = ZeroBase::parse(value).ok_or_else(unknown)?,
            "omit" => {
                let value = match slot.kind {
                    Kind::Register(_) => 0,
                    _ => line.number(value)?,
                };
                let not = word.contains('!');
                slot.omit = Some(Omit { value, not, with_previous: false, with_next: false });
            }
            "with_previous" => slot.omit.as_mut().ok_or_else(unknown)?.with_previous = true,
            "with_next" => slot.omit.as_mut().ok_or_else(unknown)?.with_next = true,
            _ if let Some(part) = key.strip_suffix('x').filter(|_| !value.is_empty()) => {
                let part = if part.is_empty() { Some(Part::Value) } else { Part::parse(part) };
                slot.widths.insert(part.ok_or_else(unknown)?, self.width(line, value)?);
            }
            _ => {
                let (line, body) = self.find(line, "flag", word)?;
                return self.attribute(line, slot, &body[0]);
            }
        }
        Ok(())
    }

    /// Reads a count of registers, or the name of a width.
    fn width(&self, user: &Line, text: &str) -> Result<Width> {
        if let Ok(count) = text.parse() {
            return Ok(Width { bits: Bits::default(), counts: vec![count] });
        }
        let (line, body) = self.find(user, "width", text)?;
        let bits = self.short_bits(line, &body[0], MAX_TABLE_BITS)?;
        let counts = entries(line, &body[1..], 1 << bits.width())?;
        let counts = counts.iter().map(|count| line.number(count.as_deref().unwrap_or("1")));
        Ok(Width { counts: counts.collect::<Result<_>>()?, bits })
    }

    /// The rules of this name, for a form whose operands can give the reuse field these values.
    pub fn control(&self, user: &Line, name: &str, reuse_values: u16) -> Result<Control> {
        let (line, body) = self.find(user, "control", name)?;
        let mut control = Control { wait: true, ..Control::default() };
        for word in body {
            let unknown = || line.error(format!("`{word}` is no rule of the control bits"));
            let (key, values) = word.split_once('=').unwrap_or((word, ""));
            let set = || {
                let set = Bits::parse(values).and_then(|set| u16::try_from(set.mask()).ok());
                set.ok_or_else(unknown)
            };
            match key {
                "stall" => control.stalls = set()?,
                "stall_with_yield" => control.stalls_with_yield = set()?,
                "reuse" => control.reuse = set()? & reuse_values,
                "any_reuse" => control.reuse = set()?,
                "reuse_with_yield" => control.reuse_with_yield = set()?,
                "write_barrier" => control.write_barrier = true,
                "no_wait" => control.wait = false,
                "read_barrier" => control.read_barrier = true,
                _ => return Err(unknown()),
            }
        }
        Ok(control)
    }
}

/// Reads the values of a table, from 0. Those that are left over are `x`.
fn entries(line: &Line, words: &[String], count: usize) -> Result<Vec<Option<String>>> {
    let mut entries = Vec::new();
    for word in words {
        let (word, repeats) = word.split_once('*').unwrap_or((word, "1"));
        for _ in 0..line.number::<u16>(repeats)? {
            let value = entries.len();
            entries.push(match word {
                "x" => None,
                "-" => Some(String::new()),
                "?" => Some(format!("???{value}")),
                "!" => Some(format!("INVALID{value}")),
                _ => Some(word.replace('%', &value.to_string())),
            });
        }
    }
    if entries.len() > count {
        return Err(line.error(format!("the field has only {count} values")));
    }
    entries.resize(count, None);
    Ok(entries)
}
