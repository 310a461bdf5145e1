//! What NVIDIA's tools show of a cubin, as it would be with no-ops put in. It uses nothing of gpuisa's.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use gpuisa_probe::tools::{cuda, run};

use super::frames;

const LENGTH: u64 = 16;

/// By the name of each section: the addresses that get a no-op before them, in order.
#[derive(Default)]
pub struct Insertions(pub BTreeMap<String, Vec<u64>>);

impl Insertions {
    /// Where a branch to `address` goes afterwards.
    pub fn label(&self, section: &str, address: u64) -> u64 {
        let before = self.0.get(section).map_or(0, |all| all.partition_point(|&it| it < address));
        address + LENGTH * before as u64
    }

    fn instruction(&self, section: &str, address: u64) -> u64 {
        self.label(section, address + 1) - 1
    }
}

pub struct Listing {
    sections: Vec<Section>,
    /// The section and the address of each label and symbol in the code.
    labels: HashMap<String, (String, u64)>,
    /// What `cuobjdump -elf` prints.
    elf: String,
}

struct Section {
    name: String,
    /// Those of code have their addresses, and the lines of source that they come from.
    lines: Vec<Line>,
}

struct Line {
    address: Option<u64>,
    text: String,
    source: String,
}

impl Listing {
    pub fn of(cubin: &Path) -> Result<Self> {
        let text = run(cuda("nvdisasm", "nvdisasm")?.args(["-g", "-gp"]).arg(cubin))?;
        let elf = run(cuda("cuobjdump", "cuobjdump")?.arg("-elf").arg(cubin))?;
        let (mut sections, mut labels) = (Vec::<Section>::new(), HashMap::new());
        let (mut next, mut sources) = (0, [""; 2]);
        for line in str::from_utf8(&text)?.lines().map(str::trim) {
            if let Some(rest) = line.strip_prefix(".section\t") {
                let name = rest.split(',').next().unwrap_or_default().into();
                sections.push(Section { name, lines: Vec::new() });
                (next, sources) = Default::default();
            }
            let Some(section) = sections.last_mut() else { continue };
            let placed = line.strip_prefix("/*").and_then(|rest| rest.split_once("*/"));
            let address =
                placed.map(|(address, _)| u64::from_str_radix(address, 16)).transpose()?;
            if line.starts_with("//##") {
                sources[usize::from(line.contains("ptx_txt"))] = line;
            } else if let Some(label) = line.strip_suffix(':').filter(|_| section.is_code()) {
                labels.insert(label.into(), (section.name.clone(), next));
            } else if address.is_some() || line.contains("nvinfo") || line.starts_with(".zero") {
                let words = Vec::from_iter(placed.map_or(line, |it| it.1).split_whitespace());
                section.lines.push(Line {
                    address,
                    text: words.join(" "),
                    source: sources.concat(),
                });
                next = address.map_or(next, |address| address + LENGTH);
            }
        }
        Ok(Self { sections, labels, elf: String::from_utf8_lossy(&elf).into() })
    }

    /// Its lines, with numbers for labels.
    pub fn shifted(&self, insertions: &Insertions) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        let sizes = self.sections.iter().map(|it| (&it.name[..], it.lines.len() as u64 * LENGTH));
        let sizes = HashMap::from_iter(sizes);
        for section in &self.sections {
            lines.push(section.name.clone());
            match &section.name[..] {
                _ if section.is_code() => self.code(section, insertions, &mut lines),
                ".debug_frame" => {
                    let start = |offset| {
                        let line = section.lines.iter().find(|it| it.address == Some(offset))?;
                        let mut names = line.text.split(|it| !is_in_name(it));
                        names.rfind(|&it| self.labels.contains_key(it)).map(|it| &self.labels[it])
                    };
                    frames::shifted(&self.elf, start, &sizes, insertions, &mut lines)?
                }
                // They are seen in the lines of source.
                name if name.contains("debug") => {}
                name if name.starts_with(".nv.constant2.") => {
                    self.bank(section, insertions, &mut lines)?
                }
                _ => self.data(section, insertions, &mut lines),
            }
        }
        let is_symbol = |(name, _): &(&String, _)| !name.starts_with(".L");
        for (name, (section, address)) in BTreeMap::from_iter(self.labels.iter().filter(is_symbol))
        {
            lines.push(format!("{name} is at {:#x}", insertions.label(section, *address)));
        }
        Ok(lines)
    }

    fn code(&self, section: &Section, insertions: &Insertions, lines: &mut Vec<String>) {
        let name = &section.name[..];
        let code = Vec::from_iter(section.lines.iter().filter_map(|it| Some((it.address?, it))));
        let code = &code[..code
            .iter()
            .rposition(|(_, it)| !it.text.starts_with("NOP"))
            .map_or(0, |last| last + 1)];
        let mut own_address = None;
        for (index, &(address, Line { text, source, .. })) in code.iter().enumerate() {
            let (label, new) =
                (insertions.label(name, address), insertions.instruction(name, address));
            lines.extend((label != new).then(|| format!("{label:#x} NOP {source}")));
            let mut text = self.resolved(text, |section, at| insertions.label(section, at));
            let mut swap = |old: String, new: String| text = text.replace(&old, &new);
            match &text_without_guard(&code[index].1.text)[..3] {
                "LEP" => own_address = Some(address),
                "BRX" => {
                    swap(format!(" -{:#x} ", address + LENGTH), format!(" -{:#x} ", new + LENGTH))
                }
                "MOV" => {
                    let is_call = |(_, it): &&(u64, &Line)| it.text.contains("CALL.");
                    let call = code[index..].iter().take(64).find(is_call).map(|it| it.0);
                    let moved = |at: u64, behind: u64| {
                        let new = insertions.instruction(name, at) + behind;
                        [at + behind, new].map(|value| format!(", {value:#x} ;"))
                    };
                    let all =
                        [call.map(|at| moved(at, LENGTH)), own_address.map(|at| moved(at, 0))];
                    let found = all
                        .into_iter()
                        .flatten()
                        .find(|[old, _]| code[index].1.text.ends_with(old));
                    found.into_iter().for_each(|[old, new]| swap(old, new));
                }
                "CAL" => own_address = None,
                _ => {}
            }
            lines.push(format!("{new:#x} {} {source}", text.trim_end_matches([' ', ';'])));
        }
    }

    /// nvdisasm shows each offset in a record as a label.
    fn data(&self, section: &Section, insertions: &Insertions, lines: &mut Vec<String>) {
        let mut has_targets = !section.name.starts_with(".nv.info");
        for Line { text, .. } in &section.lines {
            if text.contains("nvinfo") {
                has_targets = text.contains("INDIRECT_BRANCH_TARGETS");
            }
            let follow = if has_targets { Insertions::label } else { Insertions::instruction };
            lines.push(self.resolved(text, |section, at| follow(insertions, section, at)));
        }
    }

    /// Its words that are the addresses of jump tables' targets or of functions must follow them.
    fn bank(&self, bank: &Section, insertions: &Insertions, lines: &mut Vec<String>) -> Result<()> {
        let code = bank.name.replacen(".nv.constant2", ".text", 1);
        let own = self.sections.iter().filter(|it| it.name == code).flat_map(|it| &it.lines);
        let lists = own.filter_map(|line| line.text.split_once("BRANCH_TARGETS ")).map(|it| it.1);
        let targets = lists.flat_map(|list| list.split(|it| !is_in_name(it)));
        let functions = self.labels.keys().map(String::as_str).filter(|name| name.starts_with('$'));
        let is_called_indirectly = self.sections.iter().any(|it| {
            it.name == code && it.lines.iter().any(|it| it.text.contains("CALL.REL.NOINC R"))
        });
        let places = targets
            .chain(functions.filter(|_| is_called_indirectly))
            .filter_map(|name| self.labels.get(name));
        let addresses = HashSet::<_>::from_iter(places.filter(|it| it.0 == code).map(|it| it.1));

        let (_, dump) = self.elf.split_once(&format!("\n{}\n", bank.name)).context("no bank")?;
        for word in dump.split_whitespace().map_while(|word| word.strip_prefix("0x")) {
            let word = u64::from_str_radix(word, 16)?;
            let new = if addresses.contains(&word) { insertions.label(&code, word) } else { word };
            lines.push(format!("{}: {new:#x}", bank.name));
        }
        Ok(())
    }

    /// `text`, with each label of code as its address. Other labels lose their numbers.
    fn resolved(&self, text: &str, follow: impl Fn(&str, u64) -> u64) -> String {
        let mut pieces = text.split(".L_");
        let mut resolved = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (number, rest) =
                piece.split_at(piece.find(|it| !is_in_name(it)).unwrap_or(piece.len()));
            let place = self.labels.get(&format!(".L_{number}"));
            resolved += &place
                .map_or("label".into(), |(section, at)| format!("<{:#x}>", follow(section, *at)));
            resolved += rest;
        }
        resolved
    }
}

impl Section {
    fn is_code(&self) -> bool {
        self.name.starts_with(".text.")
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$.".contains(letter)
}

fn text_without_guard(text: &str) -> &str {
    text.split_once(' ').filter(|_| text.starts_with('@')).map_or(text, |(_, rest)| rest)
}
