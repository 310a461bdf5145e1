//! What LLVM's tools show of a code object, with every address turned into what is there. Two files that
//! differ only in no-ops and in the branches that others hop through have the same shape.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use gpuisa_probe::tools::{llvm, run};

/// The no-op that the check puts in. No compiler writes it.
pub const MARKER: &str = "s_nop 0x4d";

pub struct Shape {
    pub lines: Vec<String>,
    /// Each instruction that an `s_delay_alu` is about, with its cause.
    pub delays: BTreeSet<String>,
    /// The `s_clause` instructions that cover anything but accesses of one kind, with no-ops between them.
    pub bad_clauses: usize,
    /// Each marker, by the instruction that follows it.
    pub markers: Vec<String>,
}

struct Row {
    text: String,
    end: u64,
}

struct Listing {
    rows: BTreeMap<u64, Row>,
    /// The number of each instruction that does work.
    numbers: BTreeMap<u64, usize>,
    /// In a linked file: where each section starts, and its name.
    sections: BTreeMap<u64, String>,
}

pub fn of(file: &Path) -> Result<Shape> {
    let readelf = |flags: &[&str]| -> Result<String> {
        Ok(String::from_utf8_lossy(&run(llvm("llvm-readelf")?
            .args(["--wide"])
            .args(flags)
            .arg(file))?)
        .into())
    };
    let is_linked = readelf(&["--file-header"])?.contains("DYN (");
    let headers = readelf(&["--section-headers"])?;
    let headers = Vec::from_iter(headers.lines().filter_map(|line| {
        let (index, rest) = line.trim().strip_prefix('[')?.split_once(']')?;
        let words = Vec::from_iter(rest.split_whitespace());
        Some((index.trim(), *words.first()?, hex(words.get(2)?)?, *words.get(6)?))
    }));
    let loaded = headers.iter().filter(|(.., flags)| is_linked && flags.contains('A'));
    let sections = loaded.map(|&(_, name, address, _)| (address, name.into())).collect();
    let listing =
        Listing::new(&run(llvm("llvm-objdump")?.args(["-dz", "-j.text"]).arg(file))?, sections)?;

    let relocations = readelf(&["--relocations"])?;
    let relocated = BTreeSet::from_iter(
        rows(&relocations)
            .filter(|it| it.0 == ".rela.text" || it.0 == ".rel.text")
            .filter_map(|it| hex(it.1[0])),
    );
    let mut lines = listing.instructions(&relocated);
    let text_index = headers.iter().find(|it| it.1 == ".text").map(|it| it.0);
    let symbols = readelf(&["--symbols"])?;
    for words in symbols.lines().map(|line| Vec::from_iter(line.split_whitespace())) {
        if let [_, value, size, kind, _, _, index, name] = words[..]
            && let Some((value, size)) = hex(value).zip(size.parse::<u64>().ok())
        {
            lines.push(match Some(index) == text_index {
                true => format!(
                    "{kind} {name}: {} to {}",
                    listing.reached(value),
                    listing.count_before(value + size)
                ),
                false if is_linked && index.parse::<u32>().is_ok() => {
                    format!("{kind} {name}: {}, {size}", listing.place(value))
                }
                false => format!("{kind} {name}: {index} {value}, {size}"),
            });
            if kind == "FUNC" && symbols.contains(&format!(" {name}.kd\n")) {
                lines.push(format!("{name} is {} past a multiple of 256", value % 256));
            }
        }
    }
    for (table, words) in rows(&relocations)
        .filter(|(table, _)| !table.contains("debug") && !table.contains("eh_frame"))
    {
        lines.push(
            listing
                .relocation(table, &words)
                .with_context(|| format!("llvm-readelf printed {words:?}"))?,
        );
    }
    for line in readelf(&["--dynamic-table"])?.lines().filter(|line| line.starts_with("  0x")) {
        let (tag, value) = line.rsplit_once(' ').unwrap_or_default();
        lines.push(format!(
            "{tag} {}",
            value.strip_prefix("0x").and_then(hex).map_or(value.into(), |it| listing.place(it))
        ));
    }
    lines.extend(readelf(&["--notes"])?.lines().map(String::from));
    lines.extend(data(file, &symbols, &listing, is_linked)?);
    Ok(Shape {
        lines,
        delays: listing.delays(),
        bad_clauses: listing.bad_clauses(),
        markers: listing.markers(),
    })
}

/// The bytes of data, with each descriptor's entry offset as the place that it leads to.
fn data(file: &Path, symbols: &str, listing: &Listing, is_linked: bool) -> Result<Vec<String>> {
    let descriptors = symbols.lines().filter(|line| is_linked && line.ends_with(".kd"));
    let descriptors =
        BTreeSet::from_iter(descriptors.filter_map(|line| hex(line.split_whitespace().nth(1)?)));
    let dump = run(llvm("llvm-readelf")?
        .args(["-x.rodata", "-x.data", "-x.data.rel.ro", "-x.got"])
        .arg(file))?;
    let row = |line: &str| {
        let (address, words) = line.strip_prefix("0x")?.split_once(' ')?;
        let (descriptor, words) =
            (hex(address)?.wrapping_sub(16), words.get(..35).unwrap_or(words).replace(' ', ""));
        if !descriptors.contains(&descriptor) {
            return Some(words);
        }
        let entry = descriptor.wrapping_add(hex(&words[..16])?.swap_bytes());
        Some(format!("entry at {} {}", listing.place(entry), &words[16..]))
    };
    Ok(String::from_utf8_lossy(&dump).lines().filter_map(row).collect())
}

/// Each relocation's words, with the name of its table.
fn rows(relocations: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let mut table = "";
    relocations.lines().filter_map(move |line| {
        table = line
            .strip_prefix("Relocation section '")
            .and_then(|it| it.split('\'').next())
            .unwrap_or(table);
        line.contains(" R_AMDGPU").then(|| (table, line.split_whitespace().collect()))
    })
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// The number that an instruction's last operand is.
fn last_number(text: &str) -> Option<i64> {
    let last = text.rsplit([' ', '(']).next()?.trim_end_matches(')');
    last.strip_prefix("0x").map_or(last.parse().ok(), |digits| hex(digits).map(|it| it as i64))
}

fn is_idle(text: &str) -> bool {
    [MARKER, "s_nop 0", "s_code_end", "zeros"].contains(&text)
        || ["s_branch ", "s_clause ", "s_delay_alu "].iter().any(|it| text.starts_with(it))
}

impl Listing {
    fn new(objdump: &[u8], sections: BTreeMap<u64, String>) -> Result<Self> {
        let mut rows = BTreeMap::new();
        for line in String::from_utf8_lossy(objdump).lines().filter(|line| line.starts_with('\t')) {
            let (text, comment) =
                line.split_once("//").with_context(|| format!("llvm-objdump printed {line}"))?;
            let (address, words) = comment.split_once(':').unwrap_or_default();
            let words = Vec::from_iter(words.split_whitespace().map_while(hex));
            let address =
                hex(address.trim()).with_context(|| format!("llvm-objdump printed {line}"))?;
            // A branch's text can be a label, and its word always has the distance.
            let text = match Vec::from_iter(text.split_whitespace()) {
                _ if words == [0] => "zeros".into(),
                parts
                    if ["s_branch", "s_cbranch_", "s_call_"]
                        .iter()
                        .any(|it| parts[0].starts_with(it)) =>
                {
                    format!("{} {}", parts[..parts.len() - 1].join(" "), words[0] as i16)
                }
                parts => parts.join(" "),
            };
            rows.insert(address, Row { text, end: address + 4 * words.len() as u64 });
        }
        let numbers = rows
            .iter()
            .filter(|(_, row)| !is_idle(&row.text))
            .map(|(&address, _)| address)
            .zip(0..)
            .collect();
        Ok(Self { rows, numbers, sections })
    }

    fn count_before(&self, address: u64) -> usize {
        self.numbers.range(..address).next_back().map_or(0, |(_, number)| number + 1)
    }

    /// The first instruction that does work on the way from `address`.
    fn reached(&self, mut address: u64) -> String {
        for _ in 0..self.rows.len() {
            match self.rows.get(&address) {
                Some(row) if row.text.starts_with("s_branch ") => {
                    address = row.end.wrapping_add_signed(4 * last_number(&row.text).unwrap_or(0))
                }
                Some(row) if is_idle(&row.text) => address = row.end,
                Some(_) => return format!("#{}", self.numbers[&address]),
                None => {
                    return if self.rows.range(address..).next().is_none() {
                        "the end"
                    } else {
                        "no instruction"
                    }
                    .into();
                }
            }
        }
        "a loop".into()
    }

    fn place(&self, address: u64) -> String {
        match self.sections.range(..=address).next_back() {
            Some((start, name)) if name != ".text" => format!("{name}+{:#x}", address - start),
            _ => self.reached(address),
        }
    }

    fn instructions(&self, relocated: &BTreeSet<u64>) -> Vec<String> {
        // What `s_getpc_b64` has read, and the low word that was then added.
        let (mut lines, mut read, mut low) = (Vec::new(), None::<u64>, None);
        for (&address, Row { text, end }) in self.rows.iter().filter(|(_, row)| !is_idle(&row.text))
        {
            let (mnemonic, number) =
                (text.split(' ').next().unwrap_or_default(), last_number(text));
            let head = text.rsplit_once(' ').map_or(&**text, |it| it.0);
            let mut line = match (mnemonic, number, read) {
                ("s_getpc_b64" | "s_get_pc_i64", ..) => {
                    (read, low) = (Some(*end), None);
                    text.clone()
                }
                _ if relocated.range(address..*end).next().is_some() => head.into(),
                (_, Some(words), _)
                    if mnemonic.starts_with("s_cbranch_") || mnemonic.starts_with("s_call_") =>
                {
                    format!("{head} {}", self.reached(end.wrapping_add_signed(4 * words)))
                }
                ("s_add_u32" | "s_add_co_u32", Some(number), Some(_)) if low.is_none() => {
                    low = Some(number as u32);
                    head.into()
                }
                ("s_addc_u32" | "s_add_co_ci_u32", Some(high), Some(start))
                    if let Some(low) = low =>
                {
                    read = None;
                    format!(
                        "{head} {}",
                        self.place(start.wrapping_add((high as u64) << 32 | u64::from(low)))
                    )
                }
                ("s_add_nc_u64", Some(distance), Some(start)) => {
                    read = None;
                    format!("{head} {}", self.place(start.wrapping_add_signed(distance)))
                }
                _ => text.clone(),
            };
            read = read.filter(|start| {
                address < start + 64 && relocated.range(start..end).next().is_none()
            });
            if !["s_endpgm", "s_setpc_b64", "s_set_pc_i64"].contains(&mnemonic) {
                line += &format!(", then {}", self.reached(*end));
            }
            lines.push(line);
        }
        lines
    }

    /// `words` are its site, its numbers, its kind, and its symbol's value and name with any addend.
    fn relocation(&self, table: &str, words: &[&str]) -> Option<String> {
        let (site, kind) = (hex(words[0])?, words[2]);
        let (value, name, addend) = match words[3..] {
            [addend] => (0, "", hex(addend)? as i64),
            [value, name] => (hex(value)?, name, 0),
            [value, name, sign, addend] => {
                (hex(value)?, name, hex(addend)? as i64 * if sign == "-" { -1 } else { 1 })
            }
            _ => return None,
        };
        let before = self.rows.range(..site).rev().take(8);
        let read = before
            .filter(|_| table.ends_with(".text"))
            .find(|(_, row)| row.text.starts_with("s_get"))
            .map(|(_, row)| row.end);
        let offset = addend - read.map_or(0, |read| (site - read) as i64);
        let meant = match name {
            "" => self.place(addend as u64),
            ".text" if read.is_some() => self.reached(value.wrapping_add_signed(offset)),
            ".text" => format!("{} or so", self.reached(addend as u64 & !255)),
            _ => format!("{name}{offset:+}"),
        };
        Some(match table {
            _ if table.ends_with(".text") => {
                format!("{kind} in #{}: {meant}", self.count_before(site))
            }
            _ if table.ends_with(".dyn") => format!("{kind} at {}: {meant}", self.place(site)),
            _ => format!("{kind} in {table} at {site}: {meant}"),
        })
    }

    fn delays(&self) -> BTreeSet<String> {
        let mut delays = BTreeSet::new();
        for (address, row) in
            self.rows.iter().filter(|(_, row)| row.text.starts_with("s_delay_alu "))
        {
            let field = |name: &str| {
                row.text.split_once(name).and_then(|(_, rest)| rest.split(['(', ')']).nth(1))
            };
            let skip = field("instskip").map_or(0, |skip| {
                skip.strip_prefix("SKIP_")
                    .and_then(|it| it.parse().ok())
                    .map_or(1, |it: usize| it + 1)
            });
            for (cause, skip) in [(field("instid0"), 0), (field("instid1"), skip)] {
                let consumer = self
                    .rows
                    .range(address + 1..)
                    .nth(skip)
                    .map(|(address, _)| self.numbers.get(address));
                delays.extend(cause.map(|cause| format!("{cause} for {consumer:?}")));
            }
        }
        delays
    }

    fn bad_clauses(&self) -> usize {
        let is_bad = |(address, row): &(&u64, &Row)| {
            let members = self
                .rows
                .range(**address + 1..)
                .take(1 + last_number(&row.text).unwrap_or(0) as usize % 64);
            let kinds = Vec::from_iter(members.map(|(_, row)| {
                row.text.starts_with("s_nop") as u8 * 2 + !is_access(&row.text) as u8
            }));
            kinds.contains(&1) || kinds.first() != Some(&0) || kinds.last() != Some(&0)
        };
        self.rows.iter().filter(|(_, row)| row.text.starts_with("s_clause ")).filter(is_bad).count()
    }

    fn markers(&self) -> Vec<String> {
        let markers = self.rows.iter().filter(|(_, row)| row.text == MARKER);
        let next = markers.filter_map(|(address, _)| self.numbers.range(address..).next());
        next.map(|(address, _)| self.rows[address].text.clone()).collect()
    }
}

pub fn is_access(text: &str) -> bool {
    let mnemonic = text.split(' ').next().unwrap_or_default();
    ["load", "store", "atomic", "image_", "ds_"].iter().any(|word| mnemonic.contains(word))
}
