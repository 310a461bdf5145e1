//! What cuobjdump and nvdisasm show of a cubin, with names in place of the numbers of sections and symbols.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use gpuisa_probe::tools::{cuda, run, scratch_file};
use object::read::elf::{ElfFile64, ElfSection64, ProgramHeader};
use object::{Endianness, Object, ObjectSection};

/// By subject, such as `section .nv.info` or `symbol fill`.
pub type Facts = BTreeMap<String, String>;

pub fn facts(cubin: &[u8]) -> Result<Facts> {
    let file = scratch_file(cubin)?;
    let dump =
        String::from_utf8(run(cuda("cuobjdump", "cuobjdump")?.arg("-elf").arg(file.path()))?)?;
    let mut facts = dumped(&without(&dump, "$", is_in_name))?;

    let listing = cuda("nvdisasm", "nvdisasm")?.arg("-c").arg(file.path()).output()?;
    let complaints = String::from_utf8(listing.stderr)?;
    ensure!(listing.status.success() && complaints.is_empty(), "nvdisasm says: {complaints}");
    for part in String::from_utf8(listing.stdout)?.split("//-----") {
        let name = part.split_whitespace().nth(1).unwrap_or_default();
        facts.insert(format!("listing {name}"), without_label_numbers(part));
    }

    let elf = ElfFile64::<Endianness>::parse(cubin)?;
    let endian = elf.endian();
    let segments = elf.elf_program_headers().iter().map(|it| {
        let (start, size) = it.file_range(endian);
        let is_within = |it: &ElfSection64<_>| {
            it.file_range().is_some_and(|(offset, _)| (start..start + size).contains(&offset))
        };
        let held =
            BTreeSet::from_iter(elf.sections().filter(is_within).filter_map(|it| it.name().ok()));
        let zeros = it.p_memsz(endian) - size;
        format!(
            "type {}, flags {}, {held:?} and {zeros} zeros",
            it.p_type(endian),
            it.p_flags(endian)
        )
    });
    facts.extend(segments.enumerate().map(|(index, it)| (format!("segment {index}"), it)));
    Ok(facts)
}

fn dumped(dump: &str) -> Result<Facts> {
    let rows = |heading| {
        let lines = dump.lines().skip_while(move |it| !it.trim_start().starts_with(heading));
        lines
            .skip(1)
            .take_while(|it| !it.is_empty())
            .map(|it| Vec::from_iter(it.split_whitespace()))
    };
    let names = |heading| {
        BTreeMap::from_iter(rows(heading).map(|row| (number(row[0]), row[row.len() - 1])))
    };
    let (sections, symbols) = (names("Index Offset"), names("Num "));
    let section = |word| sections.get(&number(word)).copied().unwrap_or("-");

    let header = dump.lines().find(|it| it.starts_with("64-bit")).context("no header")?;
    let mut facts = Facts::from([("header".into(), header.into())]);
    for row in rows("Index Offset") {
        let [_, _, size, details @ .., link, info, name] = &row[..] else { continue };
        let (size, info) = match *name {
            // These follow from the rest.
            ".shstrtab" | ".strtab" | ".symtab" => ("", String::new()),
            _ if name.starts_with(".text.") => {
                let (registers, owner) = (number(info) >> 24, number(info) & 0xff_ffff);
                (*size, format!("{registers} {}", symbols[&owner]))
            }
            _ => (*size, section(info).into()),
        };
        facts.insert(
            format!("section {name}"),
            format!("{size} {} {} {info}", details.join(" "), section(link)),
        );
    }
    for row in rows("Num ") {
        let [_, details @ .., home, name] = &row[..] else { continue };
        if row[0] != "0" {
            facts.insert(
                format!("symbol {name}"),
                format!("{} {}", details.join(" "), section(home)),
            );
        }
    }

    // A heading starts with a dot, and what it tells of goes on to the next.
    for part in dump.split("\n.").skip(1).filter(|it| !it.starts_with("section .symtab")) {
        let (heading, body) = part.split_once('\n').unwrap_or((part, ""));
        let name = heading.trim_start_matches("section .").split('\t').next().unwrap_or_default();
        let mut records = Vec::from_iter(body.split("\t<0x").map(|it| record(it, &symbols)));
        if name == "nv.info" {
            records.sort();
        }
        facts.insert(format!("contents .{name}"), records.join("\n"));
    }
    Ok(facts)
}

/// Without its place in the list, and with no symbol's number.
fn record(text: &str, symbols: &BTreeMap<u32, &str>) -> String {
    let text = text.find("Attribute:").map_or(text, |start| &text[start..]);
    let mut words = Vec::from_iter(text.split_whitespace().map(|it| match it.split_once("(0x") {
        Some((name, _)) => name,
        None => it,
    }));
    if let [.., "EIATTR_PARAM_CBANK", _, _, _, bank, _] = &mut words[..] {
        *bank = symbols[&number(bank)];
    }
    words.join(" ")
}

fn number(word: &str) -> u32 {
    u32::from_str_radix(word.trim_start_matches("0x"), 16).unwrap_or(0)
}

/// nvdisasm numbers labels through the whole file, and has some only for the debug frames.
fn without_label_numbers(listing: &str) -> String {
    let lines = listing.lines().filter(|it| !it.starts_with(".L_") && !it.trim().is_empty());
    let text = without(&Vec::from_iter(lines).join("\n"), ".L_x_", |it| it.is_ascii_digit());
    Vec::from_iter(without(&text, "$", is_in_name).split_whitespace()).join(" ")
}

/// A subroutine's name starts with `$`. gpuisa is not given it.
fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$".contains(letter)
}

/// `text` without the letters that `follow` each `mark`.
fn without(text: &str, mark: &str, follow: fn(char) -> bool) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, behind)) = rest.split_once(mark) {
        kept.extend([before, mark]);
        rest = behind.trim_start_matches(follow);
    }
    kept + rest
}
