//! One instruction set's rules, as the spec gives them.

use std::collections::BTreeMap;

use super::class::{Class, Classes};
use super::spans::Spans;
use super::waits::{IDLE, Waits, blank_word};
use crate::amd::Isa;
use crate::emit::{intern, union};
use crate::source::{Line, Result};

const FOR_EVER: u8 = u8::MAX;

pub struct Rule {
    pub starts: Class,
    pub ends: Class,
    pub is_bare: bool,
    pub is_ageless: bool,
    pub counters: u32,
    pub code: String,
}

pub struct Case {
    pub meets: Class,
    pub rule: usize,
    /// Whether it can be met without sharing a register.
    pub may_be_apart: bool,
    pub code: String,
}

#[derive(Default)]
pub struct Rules {
    pub rules: Vec<Rule>,
    /// Those whose outcome is a hazard, and the others.
    pub cases: Vec<Case>,
    pub leads: Vec<Case>,
    /// What ticks each clock.
    pub clocks: Vec<Class>,
    /// The tests that are settings.
    pub settings: u32,
    pub waits: Waits,
    pub effects: Vec<(String, Class)>,
    pub paces: Vec<Class>,
    pub pause: u32,
    pub longest_pause: u8,
}

pub struct Reader<'a> {
    pub isa: &'a Isa,
    pub classes: Classes<'a>,
    pub spans: &'a Spans,
    /// Each hazard's name and source, over all instruction sets.
    pub names: &'a mut Vec<[String; 2]>,
    pub read: Rules,
}

impl Reader<'_> {
    pub fn read(mut self, paragraphs: &[(Line, Vec<Line>)]) -> Result<Rules> {
        let (mut blocks, mut rules, mut tests) = (BTreeMap::new(), Vec::new(), 0..u32::BITS);
        for (line, body) in paragraphs {
            let Some(words) = self.classes.facts.filter(line)? else { continue };
            match &words[0][..] {
                "files" | "registers" => {}
                statement @ ("test" | "setting") => {
                    let bit =
                        tests.next().ok_or_else(|| line.error("there are at most 32 tests"))?;
                    self.classes.named.insert(line.word(1)?.into(), Class::Test(1 << bit));
                    self.read.settings |= u32::from(statement == "setting") << bit;
                }
                "class" => {
                    let (name, more) = (line.word(1)?, self.classes.parse(&words[2..], line)?);
                    let earlier = self.classes.named.remove(name);
                    self.classes.named.insert(
                        name.into(),
                        Class::Any(earlier.into_iter().chain([more]).collect()),
                    );
                }
                "effect" => self
                    .read
                    .effects
                    .push((line.word(1)?.into(), self.classes.parse(&words[2..], line)?)),
                "paces" => {
                    let paces = words[1..].chunks(1).map(|word| self.classes.parse(word, line));
                    self.read.paces = paces.collect::<Result<_>>()?;
                }
                "pause" => {
                    let word = blank_word(self.isa, &self.classes, "s_nop");
                    (_, self.read.pause) = word.ok_or_else(|| line.error("there is no s_nop"))?;
                    self.read.longest_pause = line.number(line.word(1)?)?;
                }
                "wait" => self.read.waits.add(self.isa, &mut self.classes, words, line)?,
                "block" => drop(blocks.insert(line.word(1)?, &body[..])),
                "after" | "then" => {
                    rules.push((Line { words: words.into(), ..line.clone() }, body))
                }
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
        let headings = Vec::from_iter(rules.iter().map(|(heading, _)| heading));
        for (heading, body) in &rules {
            let mut lines = Vec::new();
            self.expand(body, &blocks, &mut lines)?;
            self.rule(heading, &lines, &headings)?;
        }
        Ok(self.read)
    }

    /// Adds those of `body` that hold, and those of the blocks that they use.
    fn expand(
        &self,
        body: &[Line],
        blocks: &BTreeMap<&str, &[Line]>,
        lines: &mut Vec<Line>,
    ) -> Result<()> {
        for line in body {
            match self.classes.facts.filter(line)? {
                Some([statement, name]) if statement == "use" => {
                    let block = blocks
                        .get(&name[..])
                        .ok_or_else(|| line.error("there is no such block"))?;
                    self.expand(block, blocks, lines)?;
                }
                Some(words) => lines.push(Line { words: words.into(), ..line.clone() }),
                None => {}
            }
        }
        Ok(())
    }

    /// The class that is the word at `index`, for the mender alone if one of `marked` ends with `mend`.
    fn class(&mut self, line: &Line, index: usize, marked: &[&Line]) -> Result<Class> {
        let class = self.classes.parse(&[line.word(index)?.into()], line)?;
        let is_mending = marked.iter().any(|it| it.words.last().is_some_and(|word| word == "mend"));
        let who = self.classes.parse(&[if is_mending { "mending" } else { "any" }.into()], line)?;
        Ok(Class::All(vec![class, who]))
    }

    fn rule(&mut self, heading: &Line, lines: &[Line], headings: &[&Line]) -> Result<()> {
        let (starts, side) = match heading.word(0)? {
            "after" => (self.class(heading, 1, &[heading])?, heading.word(2)?),
            _ => (Class::Fixed(false), "any"),
        };
        let (mut counts, mut ends, mut cure, mut traits) =
            (None, Class::Fixed(false), None, Vec::new());
        let (mut counters, mut most, mut life, first) = (0u32, 0, 0, self.read.cases.len());
        for line in lines {
            match line.word(0)? {
                "counts" if line.word(1)? == "none" => counts = Some(Class::Fixed(false)),
                "counts" => counts = Some(self.class(line, 1, &[])?),
                "ends" => ends = self.class(line, 1, &[])?,
                "cure" => cure = Some(camel_case(line.word(1)?)),
                "assumed" | "entry" | "pairs" => traits.push(line.word(0)?),
                "until" => {
                    let named =
                        line.word(1)?.split('|').map(|name| self.read.waits.find(name, line));
                    let named = named.collect::<Result<Vec<_>>>()?;
                    if self.read.waits.curable >> named[0] & 1 == 0 {
                        return Err(line.error("no instruction does nothing but wait for that"));
                    }
                    let idle = self.read.waits.find(IDLE, line).ok();
                    counters = named.iter().chain(&idle).fold(0, |all, counter| all | 1 << counter);
                    most = self.read.waits.counters[named[0]].1;
                    cure = cure.or(Some(format!("Wait({})", named[0])));
                    if line.words.get(2).is_some_and(|word| word == "in_order") {
                        counts = Some(self.class(line, 3, &[])?);
                        traits.push("in_order");
                    }
                }
                "before" => {
                    life = life.max(self.case(line, heading, headings)?);
                    traits.extend(
                        line.words.iter().any(|it| it == "other_opcode").then_some("notes_opcode"),
                    );
                }
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
        let counts_states = counts.is_none() && life != FOR_EVER;
        // Beside a debt that covers it, a narrower one would pass for a broken chain.
        let has_chains = lines.iter().any(|line| line.words.iter().any(|it| it == "not_chained"));
        traits.extend((counts_states && !has_chains).then_some("brief"));
        let counts = counts.unwrap_or(Class::Fixed(counts_states));
        let (is_ageless, clock) =
            (counts == Class::Fixed(false), intern(&mut self.read.clocks, counts));
        // A counter never passes its highest value, so what lies further back has finished.
        let life = if life == FOR_EVER { u32::MAX } else { life.into() };
        let lifetimes = [if traits.contains(&"in_order") { most.min(life) } else { life }, life];
        let is_silent = self.read.cases.len() == first;
        let (is_bare, cure) = (side == "-", cure.unwrap_or("SNop".into()));
        if traits.contains(&"entry") && (is_bare || is_silent) {
            traits.push("outlasts_calls");
        }
        let code = format!(
            "Rule {{ number: {}, side: {}, cases: {:?}, clock: {clock}, lifetimes: {lifetimes:?}, counters: {counters}, \
             most: {most}, cure: Cure::{cure}, traits: {} }}",
            self.read.rules.len(),
            self.spans.side(side, heading)?,
            [first, self.read.cases.len() - first],
            union("RuleTraits", traits),
        );
        self.read.rules.push(Rule { starts, ends, is_bare, is_ageless, counters, code });
        Ok(())
    }

    /// Gives the distance within which it keeps a debt alive.
    fn case(&mut self, line: &Line, heading: &Line, headings: &[&Line]) -> Result<u8> {
        let number = |text| if text == "-" { Ok(FOR_EVER) } else { line.number(text) };
        let distance = match line.word(3)?.split('/').map(number).collect::<Result<Vec<_>>>()?[..] {
            [all] => [all; 4],
            [a, b, c, d] => [a, b, c, d],
            _ => return Err(line.error("a distance has one number, or one for each of four paces")),
        };
        let rule_named = || {
            let name = line.word(5)?;
            let found = headings.iter().position(|it| it.words[..] == ["then", name]);
            found.ok_or_else(|| line.error(format!("no rule is called `{name}`")))
        };
        let outcome = match line.word(4)? {
            "starts" => format!("Starts({})", rule_named()?),
            "ends" if line.words.len() > 5 => format!("EndsAll({})", rule_named()?),
            "ends" => "Ends".into(),
            name => format!("Hazard({})", intern(self.names, [name.into(), line.word(5)?.into()])),
        };
        let relation = line.words.iter().skip(6).find(|&word| word != "mend");
        if outcome == "Ends" && line.word(2)?.starts_with('-') {
            return Err(line.error("a line that ends debts must say on which registers"));
        }
        let (own, owed) =
            (line.word(2)?, heading.words.get(2).filter(|_| heading.words[0] == "after"));
        if owed.is_some_and(|it| it == "-") && distance != [distance[0]; 4] {
            return Err(line.error("a debt on no registers has one distance, whatever its pace"));
        }
        let may_be_apart = own.starts_with('-')
            || owed.is_some_and(|it| it == "-")
            || relation.is_some_and(|it| it == "beside" || it == "noting");
        let mut side = self.spans.side(own, line)?;
        if let Some(owed) = owed.filter(|_| !may_be_apart) {
            side += &format!(".beside({})", self.spans.side(owed, heading)?);
        }
        let (meets, rule) = (self.class(line, 1, &[line, heading])?, self.read.rules.len());
        let code = format!(
            "Case {{ rule: {rule}, side: {side}, distance: {distance:?}, relation: Relation::{}, may_be_apart: {may_be_apart}, \
             outcome: Outcome::{outcome} }}",
            camel_case(relation.map_or("overlapping", String::as_str)),
        );
        let all =
            if outcome.starts_with("Hazard") { &mut self.read.cases } else { &mut self.read.leads };
        all.push(Case { meets, rule, may_be_apart, code });
        Ok(if outcome.starts_with("Ends") { 0 } else { distance.into_iter().fold(0, u8::max) })
    }
}

pub fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
