//! Reads the spec's statements, and expands them into the forms of one architecture.

use super::definitions::{Definitions, STATEMENTS};
use super::{Alias, Architecture, Bits, Defaults, Effect, File, Form, Layout, Pattern};
use crate::Shared;
use crate::source::{Line, Result};
use crate::targets::Targets;

/// The statements that list names, for all architectures alike.
const LISTS: [&str; 3] = ["family", "topic", "trait"];

/// The text of the SASS spec. The indented lines of a statement are part of it, except in an
/// `instruction`.
pub struct Spec {
    /// Every statement but `instruction`.
    pub statements: Vec<Line>,
    instructions: Vec<(Line, Vec<Line>)>,
}

impl Spec {
    /// Splits the files in `sass/` into statements.
    pub fn parse(shared: &Shared) -> Result<Self> {
        let mut spec = Self { statements: Vec::new(), instructions: Vec::new() };
        for (mut heading, body) in shared.sources.paragraphs("sass/")? {
            if heading.words[0] == "instruction" {
                spec.instructions.push((heading, body));
            } else {
                heading.words.extend(body.into_iter().flat_map(|line| line.words));
                spec.statements.push(heading);
            }
        }
        Ok(spec)
    }

    /// The name and the other words of each statement that starts with `statement`.
    pub fn lists(&self, statement: &str) -> impl Iterator<Item = (&str, &[String])> {
        self.statements.iter().filter_map(move |line| match &line.words[..] {
            [first, name, words @ ..] if first == statement => Some((name.as_str(), words)),
            _ => None,
        })
    }

    /// The topics that a modifier or a keyword is of.
    pub fn topics(&self, name: &str) -> impl Iterator<Item = &str> {
        let is_it = move |member: &String| {
            member.strip_suffix('*').map_or(member == name, |stem| name.starts_with(stem))
        };
        let topics = self.lists("topic").filter(move |(_, members)| members.iter().any(is_it));
        topics.map(|(topic, _)| topic)
    }

    /// The architecture that is the instruction set `isa` of `targets`. It is not yet checked.
    pub(super) fn architecture(&self, targets: &Targets, isa: usize) -> Result<Architecture> {
        self.read(targets, isa, &self.instructions)
    }

    /// The same without its forms.
    pub(super) fn definitions(&self, targets: &Targets, isa: usize) -> Result<Architecture> {
        self.read(targets, isa, &[])
    }

    fn read(
        &self,
        targets: &Targets,
        isa: usize,
        instructions: &[(Line, Vec<Line>)],
    ) -> Result<Architecture> {
        let mut definitions = Definitions::default();
        let mut others = Vec::new();
        for line in &self.statements {
            let Some(words) = within(targets, isa, line)? else { continue };
            match words.first().map_or("", String::as_str) {
                statement if STATEMENTS.contains(&statement) => definitions.add(line, words)?,
                statement if LISTS.contains(&statement) => {}
                _ => others.push((line, words)),
            }
        }
        let mut architecture = Architecture {
            name: targets.isas[isa].name.clone(),
            layout: Layout::read(&definitions)?,
            fields: definitions.fields()?,
            encodings: definitions.encodings()?.into_iter().collect(),
            has_constant_sources: false,
            forms: Vec::new(),
            lines: Vec::new(),
            defaults: Vec::new(),
            effects: Vec::new(),
            latencies: Vec::new(),
            wholes: Vec::new(),
        };
        for (line, words) in others {
            describe(&definitions, &mut architecture, line, words)?;
        }
        for (heading, body) in instructions {
            if within(targets, isa, heading)?.is_some() {
                let reader = Reader { definitions: &definitions, targets, isa, heading };
                reader.instruction(body, &mut architecture)?;
            }
        }
        Ok(architecture)
    }
}

/// The words of `line` without its ranges, if it holds for the instruction set `isa`.
fn within<'a>(targets: &Targets, isa: usize, line: &'a Line) -> Result<Option<&'a [String]>> {
    let ranged = |(last, _): &(&String, _)| last.trim_start_matches('.').starts_with("sm_");
    let Some((ranges, words)) = line.words.split_last().filter(ranged) else {
        return Ok(Some(&line.words));
    };
    let mut holds = false;
    for range in ranges.split(',') {
        let unknown = || line.error(format!("`{range}` is not a range of architectures"));
        holds |= targets.in_range(isa, range).ok_or_else(unknown)?;
    }
    Ok(holds.then_some(words))
}

/// Reads a statement about instructions that stands outside them.
fn describe(
    definitions: &Definitions,
    architecture: &mut Architecture,
    line: &Line,
    words: &[String],
) -> Result<()> {
    match words {
        [statement] if statement == "constant_sources" => architecture.has_constant_sources = true,
        [statement, _mnemonic, words @ ..] if statement == "sets" => {
            architecture.defaults.push(Defaults::read(
                definitions,
                &architecture.layout,
                line,
                words,
            )?);
        }
        [statement, .., last] if statement == "memory" || statement == "access" => {
            let conditions = last.strip_prefix("when:");
            let pattern =
                pattern(definitions, line, conditions.iter().flat_map(|it| it.split('&')))?;
            let words = &words[..words.len() - usize::from(conditions.is_some())];
            architecture.effects.push(Effect::read(line, words, pattern)?);
        }
        [statement, cycles, names @ ..] if statement == "latency" => {
            let cycles = (cycles != "variable").then(|| line.number(cycles)).transpose()?;
            architecture.latencies.extend(names.iter().map(|name| (name.clone(), cycles)));
        }
        [statement, name, mnemonic, bits] if statement == "whole" => {
            let bits = definitions.bits(line, bits)?;
            architecture.wholes.push((name.clone(), mnemonic.clone(), bits));
        }
        _ => return Err(line.error(format!("`{}` is no statement", words.join(" ")))),
    }
    Ok(())
}

fn pattern<'a>(
    definitions: &Definitions,
    line: &Line,
    mut all: impl Iterator<Item = &'a str>,
) -> Result<Pattern> {
    all.try_fold(Pattern::default(), |pattern, condition| {
        let twice = || line.error("a bit is fixed to both values");
        pattern.and(definitions.pattern(line, condition)?).ok_or_else(twice)
    })
}

struct Reader<'a> {
    definitions: &'a Definitions<'a>,
    targets: &'a Targets,
    isa: usize,
    heading: &'a Line,
}

impl Reader<'_> {
    fn instruction(&self, body: &[Line], architecture: &mut Architecture) -> Result<()> {
        let mut ignored = 0;
        // The forms that an `alias` line adds to.
        let mut latest = architecture.forms.len();
        for line in body {
            if line.words[0] == "form" {
                latest = architecture.forms.len();
            }
            let Some(words) = within(self.targets, self.isa, line)? else { continue };
            match words {
                [statement, bits] if statement == "ignored" => {
                    ignored = self.definitions.bits(line, bits)?.mask();
                }
                [statement, encodings, words @ ..] if statement == "form" => {
                    let lists = encodings
                        .split('+')
                        .take(1 + usize::from(architecture.has_constant_sources));
                    for encoding in lists.flat_map(|list| list.split(',')) {
                        let form = self.form(&architecture.layout, line, encoding, words)?;
                        let stray = Bits::of(architecture.layout.ignored(&form) & !ignored);
                        if let Some(bit) = stray.0.first() {
                            let name = &architecture.name;
                            let fault = format!("{encoding} on {name}: bit {bit} has no owner");
                            return Err(line.error(fault));
                        }
                        architecture.forms.push(form);
                        architecture.lines.push(Line { words: Vec::new(), ..line.clone() });
                    }
                }
                [statement, suffix, conditions @ ..] if statement == "alias" => {
                    let alias = self.alias(line, suffix, conditions)?;
                    let forms = architecture.forms[latest..].iter_mut();
                    forms.for_each(|form| form.aliases.push(alias.clone()));
                }
                _ => return Err(line.error("expected `ignored`, `form` or `alias`")),
            }
        }
        Ok(())
    }

    fn form(&self, layout: &Layout, line: &Line, encoding: &str, words: &[String]) -> Result<Form> {
        let Self { definitions, heading, .. } = *self;
        let code = layout.opcode.place(heading.number(heading.word(2)?)?)
            | layout.variant.place(definitions.variant(line, encoding)?);
        let (control, words) =
            words.split_last().ok_or_else(|| line.error("the line ends too early"))?;
        let mut form = Form {
            mnemonic: heading.word(1)?.into(),
            fixed: Pattern::new(layout.code_mask(), code),
            guard: Some(File::P),
            modifiers: Vec::new(),
            slots: Vec::new(),
            results: 0,
            exceptions: Vec::new(),
            aliases: Vec::new(),
            control: Default::default(),
        };
        for word in words {
            if let Some(file) = word.strip_prefix('@') {
                form.guard = File::parse(file);
            } else if let Some(suffixes) = word.strip_prefix('.') {
                for suffix in suffixes.split('.') {
                    form.modifiers.push(definitions.table(line, suffix)?);
                }
            } else if word == "<-" {
                form.results = form.slots.len();
            } else if let Some(conditions) = word.strip_prefix("except:") {
                form.exceptions.push(pattern(self.definitions, line, conditions.split('&'))?);
            } else if let Some(conditions) = word.strip_prefix("when:") {
                let pattern = pattern(self.definitions, line, conditions.split('&'))?;
                let twice = || line.error("a bit is fixed to both values");
                form.fixed = form.fixed.and(pattern).ok_or_else(twice)?;
            } else {
                form.slots.push(definitions.slot(line, word, encoding)?);
            }
        }
        form.control = definitions.control(line, control, layout.reuse_values(&form))?;
        Ok(form)
    }

    fn alias(&self, line: &Line, suffix: &str, conditions: &[String]) -> Result<Alias> {
        let one_of = conditions.iter().find_map(|word| word.strip_prefix("one_of:"));
        let when = conditions.iter().filter_map(|word| word.strip_prefix("when:"));
        Ok(Alias {
            suffix: suffix.trim_start_matches(['.', '-']).into(),
            pattern: pattern(
                self.definitions,
                line,
                when.flat_map(|conditions| conditions.split('&')),
            )?,
            one_of: one_of.map_or(Ok(0), |bits| Ok(self.definitions.bits(line, bits)?.mask()))?,
        })
    }
}
