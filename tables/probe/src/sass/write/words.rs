//! Spells the parts of a form in the spec's notation.

use gpuisa_spec_compiler::sass::{
    Alias, Architecture, Bits, Field, File, Form, Kind, Part, Pattern, Slot, Space, Spec, Table,
    Width, ZeroBase, is_reserved,
};

use super::names::Names;

/// A form as the words of its line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    /// The guard and the modifiers.
    pub head: String,
    /// The conditions and the control bits.
    pub tail: String,
    pub aliases: Vec<String>,
    pub operands: Vec<String>,
}

pub struct Speller<'a> {
    pub spec: &'a Spec,
    pub architecture: &'a Architecture,
    pub names: &'a mut Names,
}

impl Speller<'_> {
    pub fn row(&mut self, form: &Form) -> Row {
        let guard = match form.guard {
            Some(File::P) => String::new(),
            other => format!("@{} ", other.map_or("-", File::word)),
        };
        let modifiers = form.modifiers.iter().map(|table| format!(".{}", self.table(table)));
        let head = (guard + &modifiers.collect::<String>()).trim_end().to_owned();
        let mut operands: Vec<String> = form.slots.iter().map(|slot| self.slot(slot)).collect();
        if form.results > 0 {
            operands.insert(form.results, "<-".into());
        }
        let fixed =
            Pattern::new(form.fixed.mask & !self.architecture.layout.code_mask(), form.fixed.value);
        let mut tail =
            Vec::from_iter((fixed.mask != 0).then(|| format!("when:{}", self.pattern(fixed))));
        tail.extend(
            form.exceptions.iter().map(|&pattern| format!("except:{}", self.pattern(pattern))),
        );
        tail.push(self.control(form));
        let aliases = form.aliases.iter().map(|alias| self.alias(alias)).collect();
        Row { head, tail: tail.join(" "), aliases, operands }
    }

    fn bits(&self, bits: &Bits) -> String {
        let named = self.architecture.fields.iter().find(|(_, known)| known == bits);
        named.map_or_else(|| bits.text(), |(name, _)| name.clone())
    }

    fn pattern(&self, pattern: Pattern) -> String {
        let mut left = pattern.mask;
        let mut fields = Vec::new();
        let mut wide: Vec<&Bits> = self
            .architecture
            .fields
            .iter()
            .map(|(_, bits)| bits)
            .filter(|bits| bits.width() >= 8)
            .collect();
        wide.sort_by_key(|bits| std::cmp::Reverse(bits.width()));
        for bits in wide {
            if left & bits.mask() == bits.mask() {
                left &= !bits.mask();
                fields.push(bits.clone());
            }
        }
        fields.extend(
            Bits::of(left)
                .runs()
                .into_iter()
                .map(|(start, width)| Bits((start..start + width).collect())),
        );
        fields.sort();
        let condition = |bits: &Bits| {
            let name = if bits.width() >= 8 { self.bits(bits) } else { bits.text() };
            match bits.get(pattern.value) {
                value @ ..10 => format!("{name}={value}"),
                value => format!("{name}={value:#x}"),
            }
        };
        fields.iter().map(condition).collect::<Vec<_>>().join("&")
    }

    fn alias(&self, alias: &Alias) -> String {
        let mut text =
            if alias.suffix.is_empty() { "-".into() } else { format!(".{}", alias.suffix) };
        if alias.pattern.mask != 0 {
            text += &format!(" when:{}", self.pattern(alias.pattern));
        }
        if alias.one_of != 0 {
            text += &format!(" one_of:{}", Bits::of(alias.one_of).text());
        }
        text
    }

    fn control(&mut self, form: &Form) -> String {
        let control = form.control;
        let own = self.architecture.layout.reuse_values(form);
        let is_own = control.reuse & !own == 0;
        // A value that needs a source which the form lacks counts as the value without it.
        let usable =
            (0..16).filter(|value| own >> value & 1 != 0).fold(0, |all, value| all | value);
        let general = (0..16).filter(|value| control.reuse >> (value & usable) & 1 != 0);
        let reuse =
            if is_own { general.fold(0, |set, value| set | 1 << value) } else { control.reuse };
        let sets = [
            ("stall", control.stalls),
            ("stall_with_yield", control.stalls_with_yield),
            (if is_own { "reuse" } else { "any_reuse" }, reuse),
            ("reuse_with_yield", control.reuse_with_yield),
        ];
        let sets = sets.into_iter().filter(|(_, set)| *set != 0);
        let mut words: Vec<_> =
            sets.map(|(name, set)| format!("{name}={}", Bits::of(set.into()).text())).collect();
        words.extend(control.write_barrier.then(|| "write_barrier".into()));
        words.extend(control.read_barrier.then(|| "read_barrier".into()));
        words.extend((!control.wait).then(|| "no_wait".into()));
        let name = match (control.write_barrier, control.read_barrier) {
            (true, _) => "writes",
            (false, true) => "reads",
            (false, false) => "no_barrier",
        };
        self.names.name(("control", words.join(" ")), &[name.into()])
    }

    fn table(&mut self, table: &Table) -> String {
        let Some(start) = table.bits.0.first() else { return table.get(0).unwrap_or("").into() };
        let spell = |(value, entry): (usize, &Option<String>)| match entry.as_deref() {
            None => "x".to_owned(),
            Some("") => "-".into(),
            Some(name) if name == format!("???{value}") => "?".into(),
            Some(name) if name == format!("INVALID{value}") => "!".into(),
            Some(name) => match name.strip_suffix(&value.to_string()) {
                Some(stem) if table.bits.width() > 3 && stem.chars().all(char::is_alphabetic) => {
                    format!("{stem}%")
                }
                _ => name.into(),
            },
        };
        let body = format!(
            "{} {}",
            self.bits(&table.bits),
            values(table.entries.iter().enumerate().map(spell))
        );
        let definition = ("table", body);
        let topic = if self.names.has(&definition) { String::new() } else { self.topic(table) };
        format!(
            "<{}>",
            self.names.name(
                definition,
                &[
                    topic.clone(),
                    format!("{topic}_{start}"),
                    format!(
                        "{topic}_{start}_of{}",
                        table.choices().filter(|(_, name)| !is_reserved(name)).count()
                    )
                ]
            )
        )
    }

    /// What a table is about: the topics of its names, or else the first of them.
    fn topic(&self, table: &Table) -> String {
        let names = table.choices().flat_map(|(_, phrase)| phrase.split('.').chain([phrase]));
        let mut names: Vec<&str> =
            names.filter(|name| !name.is_empty() && !is_reserved(name)).collect();
        let Some(first) = names.first().map(|name| name.to_lowercase()) else {
            return "reserved".into();
        };
        names.sort_unstable();
        names.dedup();
        let is_of = |name: &str, topic: &str| self.spec.topics(name).any(|known| known == topic);
        let mut topics = Vec::new();
        while names.len() > 1 - topics.len().min(1) && topics.len() < 2 {
            let hits = |topic: &&str| names.iter().filter(|name| is_of(name, topic)).count();
            let all: Vec<_> = self
                .spec
                .lists("topic")
                .map(|(topic, _)| topic)
                .filter(|topic| hits(topic) > 0)
                .collect();
            let Some(topic) = all.into_iter().rev().max_by_key(hits) else { break };
            names.retain(|name| !is_of(name, topic));
            topics.push(topic);
        }
        match topics.is_empty() {
            true => first.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"),
            false => topics.join("_"),
        }
    }

    fn field(&self, field: &Field, file: Option<File>) -> String {
        let mut bits = field.bits.clone();
        // A uniform register takes the low bits of a register's field.
        if let (Some(File::UR), &[(start, width)]) = (file, &bits.runs()[..])
            && usize::from(width) == self.architecture.layout.uniform_bits
        {
            bits = Bits((start..start + 8).collect());
        }
        let mut text = if bits.width() > 1 { self.bits(&bits) } else { bits.text() };
        let extras = [
            ('*', (1 << field.shift) * u64::from(field.shift > 0)),
            ('^', field.flip.into()),
            ('+', field.bias.into()),
        ];
        for (mark, number) in extras {
            if number != 0 || mark == '^' && bits.width() == 0 {
                text += &format!("{mark}{number}");
            }
        }
        text
    }

    fn slot(&mut self, slot: &Slot) -> String {
        let names = slot.names.as_ref().map(|table| self.table(table));
        if slot.kind == Kind::Keyword {
            let name = names.unwrap_or_default();
            return if name.starts_with('<') { name } else { format!("'{name}'") };
        }
        let mut words = vec![self.operand(slot)];
        for (&part, field) in slot.parts.iter().filter(|(part, _)| part.is_flag()) {
            let text = self.field(field, None);
            let name =
                format!("{}_{}", part.word(), text.replace("^1", "_clear").trim_start_matches('_'));
            words.push(self.names.name(("flag", format!("{}={text}", part.word())), &[name]));
        }
        words.extend(names.map(|names| format!(".{names}")));
        for (part, width) in &slot.widths {
            let part = if *part == Part::Value { "" } else { part.word() };
            words.push(format!("{part}x={}", self.width(width)));
        }
        if let Some(omit) = slot.omit {
            words.push(match (slot.kind, omit.not) {
                (Kind::Register(_), false) => "omit".into(),
                (Kind::Register(_), true) => "omit=!".into(),
                _ => format!("omit={:#x}", omit.value),
            });
            words.extend(omit.with_previous.then(|| "with_previous".into()));
            words.extend(omit.with_next.then(|| "with_next".into()));
        }
        words.extend(slot.spaced.then(|| "spaced".into()));
        words.extend(slot.joined.then(|| "joined".into()));
        words.join("/")
    }

    fn width(&mut self, width: &Width) -> String {
        let Some(start) = width.bits.0.first() else { return width.counts[0].to_string() };
        let body = format!(
            "{} {}",
            self.bits(&width.bits),
            values(width.counts.iter().map(u8::to_string))
        );
        let most = width.counts.iter().max().unwrap_or(&0);
        self.names.name(("width", body), &[format!("by_{start}"), format!("by_{start}_to_{most}")])
    }

    /// The name of an operand's kind and numbers.
    fn operand(&mut self, slot: &Slot) -> String {
        let mut body = vec![slot.kind.word().to_owned()];
        let mut name = match slot.kind {
            Kind::Integer => "Imm".into(),
            Kind::Address(Space::Constant) => "Const".into(),
            kind => kind.word()[..1].to_uppercase() + &kind.word()[1..],
        };
        for (&part, field) in slot.parts.iter().filter(|(part, _)| !part.is_flag()).rev() {
            let (file, text) = (slot.kind.file(part), self.field(field, slot.kind.file(part)));
            body.insert(1, format!("{}={text}", part.word()));
            let start =
                field.bits.0.first().map_or_else(|| format!("is{}", field.flip), u8::to_string);
            name += &match (slot.kind, file) {
                (Kind::Address(_), Some(_)) if part != Part::Bank && text.starts_with('r') => {
                    format!("_{}{}", if part == Part::Uniform { "UR" } else { "R" }, &text[1..2])
                }
                (Kind::Address(_), _) if part == Part::Value => format!("_{}", field.bits.width()),
                (Kind::Address(_), _) => String::new(),
                (_, Some(_)) => format!("_{start}"),
                (_, None) => format!("{}_{start}", field.bits.width()),
            };
        }
        body.extend(
            slot.parts.get(&Part::Value).filter(|field| field.signed).map(|_| "signed".into()),
        );
        body.extend(
            (slot.zero_base != ZeroBase::Kept).then(|| format!("zero={}", slot.zero_base.word())),
        );
        self.names.name(("operand", body.join(" ")), &[name])
    }
}

/// The values of a table, with runs counted and without the last `x`s.
fn values(words: impl Iterator<Item = String>) -> String {
    let mut words: Vec<String> = words.collect();
    while words.pop_if(|word| word == "x").is_some() {}
    let spell = |run: &[String]| match run.len() {
        3.. => format!("{}*{}", run[0], run.len()),
        _ => run.join(" "),
    };
    words.chunk_by(String::eq).map(spell).collect::<Vec<_>>().join(" ")
}
