//! Writes the forms of all architectures as the spec: a file for each family, each fact once.

mod names;
mod sources;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::sass::{Architecture, Bits, Spec, vocabulary};

use names::Names;
use sources::{Line, Sources};
use words::{Row, Speller};

/// Where the files that the probe writes are, within the spec.
const FOLDER: &str = "sass/instructions";
/// The family of a mnemonic that `families.txt` does not list yet.
const NO_FAMILY: &str = "unsorted";
const LINE_LENGTH: usize = 120;

/// An instruction's family, mnemonic and opcode.
type Heading = (String, String, u128);

#[derive(Default)]
struct Instruction {
    /// For each row and variant, a bit for each architecture that has it.
    rows: BTreeMap<(Row, u128), u32>,
    ignored: u128,
}

/// Replaces the files in `folder`. `rename` forgets the names that earlier runs have given.
pub fn spec(
    folder: &Path,
    shared: &Shared,
    spec: &Spec,
    all: &[Architecture],
    rename: bool,
) -> Result<()> {
    let mut names = Names::new(spec, rename);
    let older = all.iter().rev().fold(0, |set, one| set << 1 | u32::from(one.has_constant_sources));
    let instructions: Vec<(Heading, u128, Vec<Line>)> = (gather(spec, all, &mut names).into_iter())
        .map(|(heading, instruction)| {
            (heading, instruction.ignored, sources::lines(instruction.rows, older))
        })
        .collect();
    let sources =
        Sources::new(instructions.iter().flat_map(|(.., lines)| lines), &all[0].encodings);
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    for ((family, mnemonic, opcode), ignored, lines) in &instructions {
        names.family.clone_from(family);
        let text = files.entry(family).or_default();
        let everywhere = lines.iter().fold(0, |set, line| set | line.architectures);
        writeln!(text, "\ninstruction {mnemonic} {opcode:#05x} {}", ranges(all, everywhere))?;
        writeln!(text, "  ignored {}", Bits::of(*ignored).text())?;
        let cells = lines.iter().map(|line| {
            let list = |is_older: bool| {
                let variants =
                    line.rows.keys().filter(|variant| line.older.contains(variant) == is_older);
                variants.map(|variant| &*all[0].encodings[variant]).collect::<Vec<_>>().join(",")
            };
            let encodings =
                format!("{}+{}", list(false), list(true)).trim_end_matches('+').to_owned();
            let range = if line.architectures == everywhere {
                String::new()
            } else {
                ranges(all, line.architectures)
            };
            let Row { head, tail, .. } = line.first().clone();
            vec![
                "  form".into(),
                encodings,
                head,
                sources.operands(line, &mut names).join(" "),
                tail,
                range,
            ]
        });
        for (line, row) in lines.iter().zip(aligned(cells.collect())) {
            writeln!(text, "{row}")?;
            line.first()
                .aliases
                .iter()
                .try_for_each(|alias| writeln!(text, "    alias {alias}"))?;
        }
    }
    let place = folder.join(FOLDER);
    if place.exists() {
        fs::remove_dir_all(&place)?;
    }
    fs::create_dir_all(&place)?;
    let note = "`cargo probe sass --learn` writes this file, and keeps the names in it.";
    let common = format!("# What several families share.\n# {note}\n{}", definitions(&names, None));
    fs::write(place.join("shared.txt"), common)?;
    for (family, text) in files {
        let heading = format!("# The family `{family}` of ../families.txt.\n# {note}\n");
        fs::write(
            place.join(format!("{family}.txt")),
            heading + &definitions(&names, Some(family)) + &text,
        )?;
    }
    append_numbers(folder, shared, all)
}

fn gather(spec: &Spec, all: &[Architecture], names: &mut Names) -> BTreeMap<Heading, Instruction> {
    let mut instructions: BTreeMap<Heading, Instruction> = BTreeMap::new();
    for (index, architecture) in all.iter().enumerate() {
        let layout = &architecture.layout;
        for form in &architecture.forms {
            let family = spec.lists("family").find(|(_, members)| members.contains(&form.mnemonic));
            names.family = family.map_or(NO_FAMILY, |(name, _)| name).into();
            let heading =
                (names.family.clone(), form.mnemonic.clone(), layout.opcode.get(form.fixed.value));
            let row = Speller { spec, architecture, names }.row(form);
            let instruction = instructions.entry(heading).or_default();
            *instruction.rows.entry((row, layout.variant.get(form.fixed.value))).or_default() |=
                1 << index;
            instruction.ignored |= layout.ignored(form);
        }
    }
    instructions
}

/// A set of architectures as ranges: `sm_75,sm_86..sm_90`.
pub fn ranges(all: &[Architecture], set: u32) -> String {
    let name = |index: u8| &all[usize::from(index)].name;
    let range = |(start, width)| match width {
        1 => name(start).clone(),
        _ => format!("{}..{}", name(start), name(start + width - 1)),
    };
    Bits::of(set.into()).runs().into_iter().map(range).collect::<Vec<_>>().join(",")
}

/// Rows whose cells stand below each other.
fn aligned(rows: Vec<Vec<String>>) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().filter(|(column, _)| width(*column) > 0);
        let cells: Vec<_> =
            cells.map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn definitions(names: &Names, family: Option<&str>) -> String {
    let mut text = String::new();
    for block in names.used_by(family).chunk_by(|one, other| one.0 == other.0) {
        let width = block.iter().map(|(_, name, _)| name.len()).max().unwrap_or(0);
        text.push('\n');
        for (statement, name, body) in block {
            let mut line = format!("{statement} {name:width$} ");
            let indent = line.len();
            for word in body.split(' ') {
                if line.len() > indent && line.len() + word.len() >= LINE_LENGTH {
                    text += &format!("{}\n", std::mem::replace(&mut line, " ".repeat(indent)));
                }
                line += &format!(" {word}");
            }
            text += &format!("{line}\n");
        }
    }
    text
}

/// Gives a number to each name that has none yet.
fn append_numbers(folder: &Path, shared: &Shared, all: &[Architecture]) -> Result<()> {
    let forms = all.iter().flat_map(|architecture| &architecture.forms);
    let used: BTreeSet<_> = forms.flat_map(vocabulary::names).collect();
    for list in vocabulary::List::ALL {
        let numbers = list.of(&shared.numbers);
        let new = used.iter().filter(|(of, name)| *of == list && numbers.find(name).is_none());
        let path = folder.join(&numbers.file);
        let mut text = shared.sources.0[&numbers.file].clone();
        for (number, (_, name)) in (numbers.next()..).zip(new) {
            writeln!(text, "{number} {name}")?;
        }
        fs::write(path, text)?;
    }
    Ok(())
}
