//! The text of the SASS spec, sorted into families and the blocks of instructions.

use std::collections::HashMap;

use crate::Shared;
use crate::source::{Line, Result};
use crate::targets::Targets;

/// The files whose statements hold for every instruction.
const COMMON: [&str; 4] = ["common", "fields", "operands", "latency"];
/// Each file in it is a family.
const FAMILIES: &str = "sass/instructions/";
/// What nvdisasm prints for words that are no part of the instruction set.
pub const ODDITIES: &str = "sass/oddities.txt";
/// A line of a block that is indented further goes on from the one above.
const BLOCK_INDENT: usize = 2;

/// All of it, for all architectures.
pub struct Spec {
    /// The statements that hold for every instruction.
    pub common: Vec<Line>,
    /// The families, by name.
    pub families: Vec<Family>,
    /// For each architecture that copies another, that one. Both are indices of instruction sets.
    pub copies: HashMap<usize, usize>,
}

/// One file of instructions.
pub struct Family {
    /// The name of the file.
    pub name: String,
    /// The statements outside its blocks.
    pub lines: Vec<Line>,
    /// Its blocks.
    pub instructions: Vec<Instruction>,
}

/// The block of one mnemonic.
pub struct Instruction {
    /// Its name.
    pub mnemonic: String,
    /// The name of its family.
    pub family: String,
    /// What it does, in a sentence or two.
    pub meaning: String,
    /// What stands under the heading, and then under each `opcode` line.
    pub sections: Vec<Section>,
}

/// The part of a block that is about one opcode. The names of the first hold in the others too.
pub struct Section {
    /// The `instruction` or `opcode` line.
    pub heading: Line,
    /// The value of the opcode field.
    pub opcode: u128,
    /// Its statements, and behind them its oddities.
    pub lines: Vec<Line>,
}

impl Spec {
    /// Splits the files in `sass/` into statements.
    pub fn parse(shared: &Shared) -> Result<Self> {
        let Shared { sources, targets, .. } = shared;
        let mut spec = Self { common: Vec::new(), families: Vec::new(), copies: HashMap::new() };
        for name in COMMON {
            spec.common.extend(joined(sources.lines(&format!("sass/{name}.txt")), 0));
        }
        for (path, name) in sources.0.keys().filter_map(|it| Some((it, it.strip_prefix(FAMILIES)?)))
        {
            spec.add_family(name.trim_end_matches(".txt"), sources.paragraphs(path)?)?;
        }
        for (heading, body) in sources.paragraphs(ODDITIES)? {
            let body = joined(body, BLOCK_INDENT);
            for name in &heading.words[1..] {
                let unknown = || heading.error(format!("`{name}` is no instruction or family"));
                spec.lines_of(name).ok_or_else(unknown)?.extend(body.iter().cloned());
            }
        }
        for line in spec.common.iter().filter(|line| line.words[0] == "architecture") {
            let isa = |index| {
                let name = line.word(index)?;
                targets.isa(name).ok_or_else(|| line.error(format!("targets.txt has no `{name}`")))
            };
            let (copy, original) = (isa(1)?, isa(3)?);
            if spec.lineage(original).any(|it| it == copy) {
                return Err(line.error("an architecture cannot copy itself"));
            }
            spec.copies.insert(copy, original);
        }
        Ok(spec)
    }

    fn add_family(&mut self, name: &str, paragraphs: Vec<(Line, Vec<Line>)>) -> Result<()> {
        let mut family = Family { name: name.into(), lines: Vec::new(), instructions: Vec::new() };
        for (heading, body) in paragraphs {
            if heading.words[0] != "instruction" {
                family.lines.extend(joined([vec![heading], body].concat(), 0));
                continue;
            }
            let mnemonic = heading.word(1)?;
            let earlier = || self.instructions().chain(&family.instructions);
            if let Some(other) = earlier().find(|it| it.mnemonic == mnemonic) {
                let place = &other.sections[0].heading.place;
                return Err(heading.error(format!("`{mnemonic}` also has a block at {place}")));
            }
            family.instructions.push(Instruction::parse(
                name,
                heading,
                joined(body, BLOCK_INDENT),
            )?);
        }
        self.families.push(family);
        Ok(())
    }

    /// The statements that a heading of `oddities.txt` adds to.
    fn lines_of(&mut self, name: &str) -> Option<&mut Vec<Line>> {
        if name == "common" {
            return Some(&mut self.common);
        }
        if let Some(index) = self.families.iter().position(|family| family.name == name) {
            return Some(&mut self.families[index].lines);
        }
        let (mnemonic, opcode) = name.split_once(':').unwrap_or((name, ""));
        let mut all = self.families.iter_mut().flat_map(|family| &mut family.instructions);
        let mut sections = all.find(|it| it.mnemonic == mnemonic)?.sections.iter_mut();
        let is_it = |it: &&mut Section| it.heading.words[1..].join(":").starts_with(opcode);
        Some(&mut sections.find(is_it)?.lines)
    }

    /// Every block.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.families.iter().flat_map(|family| &family.instructions)
    }

    /// The words behind `statement` in each common line that starts with it.
    pub(super) fn lists(&self, statement: &str) -> impl Iterator<Item = &[String]> {
        self.common.iter().filter(move |it| it.words[0] == statement).map(|it| &it.words[1..])
    }

    /// The mnemonics that have any of these traits.
    pub fn having(&self, traits: &[&str]) -> Vec<&str> {
        let is_wanted = |name: &String| traits.contains(&name.as_str());
        let lists = self.lists("trait").filter_map(|words| words.split_first());
        let listed = lists.filter(|(name, _)| is_wanted(name)).flat_map(|(_, members)| members);
        let says = |line: &Line| line.words[0] == "traits" && line.words.iter().any(is_wanted);
        let own = self.instructions().filter(|it| it.sections[0].lines.iter().any(says));
        listed.chain(own.map(|it| &it.mnemonic)).map(String::as_str).collect()
    }

    /// An instruction set, the one that it copies, and so on.
    fn lineage(&self, isa: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(isa), |isa| self.copies.get(isa).copied())
    }

    /// The words of `line` without its ranges, if it holds for the instruction set `isa`.
    pub fn within<'a>(
        &self,
        targets: &Targets,
        isa: usize,
        line: &'a Line,
    ) -> Result<Option<&'a [String]>> {
        let (words, Some(ranges)) = split_ranges(line) else { return Ok(Some(&line.words)) };
        let (mut is_in, mut is_out) = (None, false);
        for item in ranges.split(',') {
            let range = item.trim_start_matches('!');
            // A copy is in the ranges of its original, unless it is an end of one itself.
            let is_named = |isa: &usize| range.split("..").any(|it| it == targets.isas[*isa].name);
            let judge = self.lineage(isa).find(is_named).or(self.lineage(isa).last());
            let unknown = || line.error(format!("`{range}` is not a range of architectures"));
            let holds = targets.in_range(judge.unwrap_or(isa), range).ok_or_else(unknown)?;
            match range == item {
                true => is_in = Some(holds || is_in == Some(true)),
                false => is_out |= holds,
            }
        }
        Ok((is_in != Some(false) && !is_out).then_some(words))
    }
}

impl Instruction {
    fn parse(family: &str, heading: Line, body: Vec<Line>) -> Result<Self> {
        let section = |heading: Line, index| {
            Ok(Section {
                opcode: heading.number(heading.word(index)?)?,
                heading,
                lines: Vec::new(),
            })
        };
        let (mnemonic, mut meaning) = (heading.word(1)?.to_owned(), String::new());
        let mut sections = vec![section(heading, 2)?];
        for line in body {
            match sections.last_mut() {
                _ if line.words[0].starts_with('"') => meaning = line.words.join(" "),
                Some(last) if line.words[0] != "opcode" => last.lines.push(line),
                _ => sections.push(section(line, 1)?),
            }
        }
        let meaning = meaning.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        let lacking = || sections[0].heading.error("the block needs a sentence in quotes");
        let meaning = meaning.ok_or_else(lacking)?.to_owned();
        Ok(Self { mnemonic, family: family.into(), meaning, sections })
    }
}

/// The words of `line` before its ranges of architectures, and those.
pub fn split_ranges(line: &Line) -> (&[String], Option<&str>) {
    let is_ranges = |word: &str| word.trim_start_matches(['.', '!']).starts_with("sm_");
    match line.words.split_last() {
        Some((last, words)) if is_ranges(last) && line.words[0] != "architecture" => {
            (words, Some(last))
        }
        _ => (&line.words, None),
    }
}

/// Makes one line of each line and those below it that are indented by more than `indent`.
fn joined(lines: Vec<Line>, indent: usize) -> Vec<Line> {
    let mut all: Vec<Line> = Vec::new();
    for line in lines {
        match all.last_mut() {
            Some(last) if line.indent > indent => {
                last.words.extend(line.words);
                last.comment += &line.comment;
            }
            _ => all.push(line),
        }
    }
    all
}
