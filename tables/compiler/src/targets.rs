//! The chips, and the instruction sets that they run.

use std::collections::HashMap;

use crate::emit::{constant_name, for_each_macro, list};
use crate::source::{Line, Result, Sources};

/// An instruction set: one column of a vendor's spec.
pub struct Isa {
    /// The column's name.
    pub name: String,
    /// `amd` or `sass`.
    pub vendor: String,
    /// The Cargo feature that selects it.
    pub family: String,
}

/// One processor.
pub struct Chip {
    /// The vendor's name for it.
    pub name: String,
    /// Its index in [`Targets::isas`].
    pub isa: usize,
    /// Its features, as bits in the order of [`Targets::features`].
    pub features: u16,
    aliases: Vec<String>,
    elf_number: u8,
}

/// The content of `targets.txt`.
#[derive(Default)]
pub struct Targets {
    /// Each vendor's instruction sets, oldest first.
    pub isas: Vec<Isa>,
    /// The first and last instruction set that each name stands for: its own, a family's or a group's.
    spans: HashMap<String, (usize, usize)>,
    /// What sets chips apart.
    pub features: Vec<String>,
    /// The chips, by number.
    pub chips: Vec<Chip>,
    /// A chip's name, the VGPRs of its SIMDs, and their step.
    vgpr_files: Vec<(String, u16, u16)>,
}

impl Targets {
    pub(crate) fn parse(sources: &Sources) -> Result<Self> {
        let mut targets = Self::default();
        for line in sources.lines("targets.txt") {
            let word = |index| line.word(index).map(str::to_owned);
            match line.word(0)? {
                "isa" => {
                    targets.add_isa(Isa { name: word(1)?, vendor: word(2)?, family: word(3)? })
                }
                "group" => {
                    let span =
                        targets.span(line.word(2)?).ok_or_else(|| line.error("unknown range"))?;
                    targets.spans.insert(word(1)?, span);
                }
                "feature" if targets.features.len() + 1 == u16::BITS as usize => {
                    return Err(line.error("the features and the vendor must fit 16 bits"));
                }
                "feature" => targets.features.push(word(1)?),
                "chip" => targets.chips.push(targets.parse_chip(&line)?),
                "vgprs" => targets.add_vgpr_file(&line)?,
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
        Ok(targets)
    }

    fn add_isa(&mut self, isa: Isa) {
        let index = self.isas.len();
        self.spans.entry(isa.family.clone()).or_insert((index, index)).1 = index;
        self.spans.insert(isa.name.clone(), (index, index));
        self.isas.push(isa);
    }

    fn add_vgpr_file(&mut self, line: &Line) -> Result<()> {
        let (size, step) = (line.number(line.word(1)?)?, line.number(line.word(2)?)?);
        for name in line.word(3)?.split(',') {
            if !self.chips.iter().any(|chip| chip.name == name) {
                return Err(line.error(format!("unknown chip `{name}`")));
            }
            self.vgpr_files.push((name.into(), size, step));
        }
        Ok(())
    }

    fn parse_chip(&self, line: &Line) -> Result<Chip> {
        let items = |index| Ok(line.word(index)?.split(',').filter(|&item| item != "-"));
        let mut features = 0;
        for name in items(4)? {
            let unknown = || line.error(format!("unknown feature `{name}`"));
            features |= self.feature(name).ok_or_else(unknown)?;
        }
        let isa = line.word(2)?;
        Ok(Chip {
            name: line.word(1)?.to_owned(),
            isa: self.isa(isa).ok_or_else(|| line.error(format!("unknown isa `{isa}`")))?,
            elf_number: line.number(line.word(3)?)?,
            features,
            aliases: items(5)?.map(str::to_owned).collect(),
        })
    }

    /// The bit of the feature `name`.
    pub fn feature(&self, name: &str) -> Option<u16> {
        self.features.iter().position(|feature| feature == name).map(|index| 1 << index)
    }

    /// The index of the instruction set `name`.
    pub fn isa(&self, name: &str) -> Option<usize> {
        self.isas.iter().position(|isa| isa.name == name)
    }

    /// Whether the instruction set `isa` is in `range`: `gfx8`, `gfx8..`, `..gfx11` or `gfx8..gfx11`,
    /// ends included. `None` when `range` is not such a range.
    pub fn in_range(&self, isa: usize, range: &str) -> Option<bool> {
        self.span(range).map(|(first, last)| (first..=last).contains(&isa))
    }

    fn span(&self, range: &str) -> Option<(usize, usize)> {
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        let first = if first.is_empty() { 0 } else { self.spans.get(first)?.0 };
        let last = if last.is_empty() { usize::MAX } else { self.spans.get(last)?.1 };
        Some((first, last))
    }

    pub(crate) fn emit(&self, cargo_features: &[&str]) -> String {
        let (count, vgpr_files) = (self.chips.len(), &self.vgpr_files);
        let chips = list(self.chips.iter().map(|Chip { isa, elf_number, features, .. }| {
            let is_sass = self.isas[*isa].vendor == "sass";
            let features = if is_sass { "feature::SASS".to_owned() } else { features.to_string() };
            format!("Chip {{ elf_number: {elf_number}, features: {features} }}")
        }));
        let names = Vec::from_iter(self.chips.iter().map(|chip| &chip.name));
        let aliases = list(self.chips.iter().map(|chip| format!("&{:?}", chip.aliases)));
        let features = self.features.iter().map(String::as_str).chain(["sass"]).enumerate();
        let features = String::from_iter(features.map(|(bit, name)| {
            format!("/// `{name}`\npub const {}: u16 = 1 << {bit};\n", constant_name(name))
        }));
        let [amd, sass] = ["amd", "sass"].map(|vendor| self.emit_isas(vendor, cargo_features));
        format!(
            "/// Every chip, by number.\npub static CHIPS: [Chip; {count}] = {chips};\n\
             /// The vendor's name for each.\npub static CHIP_NAMES: [&str; {count}] = {names:?};\n\
             /// Code names and other spellings.\npub static CHIP_ALIASES: [&[&str]; {count}] = {aliases};\n\
             /// The chips whose VGPRs differ from most: a name, those of a SIMD, and their step.\n\
             pub static VGPR_FILES: &[(&str, u16, u16)] = &{vgpr_files:?};\n\
             /// The bits of [`Chip::features`].\npub mod feature {{ {features} }}\n{amd}{sass}{}",
            for_each_macro("for_each_chip", names.iter().map(|name| name.as_str()).zip(0..))
        )
    }

    pub(crate) fn emit_isa_names(&self) -> String {
        let names = Vec::from_iter(self.isas.iter().map(|isa| &isa.name));
        let of_chips = Vec::from_iter(self.chips.iter().map(|chip| names[chip.isa]));
        format!(
            "/// The names of the instruction sets, each vendor's oldest first.\npub static ISAS: &[&str] = &{names:?};\n\
             /// That of each chip, by the chip's number.\npub static ISA_OF_CHIP: &[&str] = &{of_chips:?};\n"
        )
    }

    fn emit_isas(&self, vendor: &str, cargo_features: &[&str]) -> String {
        let tables = self.chips.iter().map(|chip| &self.isas[chip.isa]).map(|isa| {
            let is_on = isa.vendor == vendor && cargo_features.contains(&isa.family.as_str());
            is_on.then(|| format!("Some(&{vendor}::{})", constant_name(&isa.name)))
        });
        let mut tables = Vec::from_iter(tables);
        while tables.pop_if(|last| last.is_none()).is_some() {}
        format!(
            "/// The instruction set of each chip of this vendor whose family is on, by the chip's number.\n\
             pub static {}_ISAS: [Option<&{vendor}::Isa>; {}] = {};\n",
            constant_name(vendor),
            tables.len(),
            list(tables.iter().map(|isa| isa.as_deref().unwrap_or("None")))
        )
    }
}
