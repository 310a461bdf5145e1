//! Compiles `cubin.txt`.

use std::collections::{BTreeMap, BTreeSet};

use crate::Shared;
use crate::emit::{constant_name, list};
use crate::source::{Line, Result};
use crate::targets::{Chip, Targets};

pub fn compile(shared: &Shared, features: &[&str]) -> Result<String> {
    let (targets, lines) = (&shared.targets, shared.sources.lines("cubin.txt"));
    let (constants, lines): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|line| line.words[0] == "constant");
    let mut code = String::new();
    for line in &constants {
        code += &format!("pub const {}: u32 = {};\n", constant_name(line.word(1)?), line.word(2)?);
    }
    for (statement, module) in [("record", "attribute"), ("compat", "compat")] {
        let numbers = lines
            .iter()
            .filter(|line| line.words[0] == statement)
            .map(|line| Ok(format!("pub const {}: u8 = {};\n", line.word(1)?, line.word(2)?)));
        let numbers = String::from_iter(numbers.collect::<Result<BTreeSet<_>>>()?);
        code += &format!("pub mod {module} {{ {numbers} }}\n");
    }
    let chips = targets.chips.iter().enumerate().filter(|(_, chip)| {
        let isa = &targets.isas[chip.isa];
        isa.vendor == "sass" && features.contains(&isa.family.as_str())
    });
    let columns = chips.map(|(number, chip)| column(targets, number, chip, &lines));
    Ok(code
        + &format!("static CUBINS: &[Cubin] = &{};\n", list(columns.collect::<Result<Vec<_>>>()?)))
}

fn column(targets: &Targets, number: usize, chip: &Chip, lines: &[Line]) -> Result<String> {
    let (mut start, mut file) = (BTreeMap::new(), BTreeMap::new());
    let (mut records, mut compat) = (Vec::new(), Vec::new());
    for line in lines {
        let [statement, name, values @ .., places] = &line.words[..] else {
            return Err(line.error("the line ends too early"));
        };
        if holds(targets, chip, places).ok_or_else(|| line.error("unknown range or chip"))? {
            match statement.as_str() {
                "start" => drop(start.insert(name, member(name, values, lines))),
                "file" => drop(file.insert(name, member(name, values, lines))),
                "record" => records.push(record(line, values)?),
                "compat" => compat.push(record(line, values)?),
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
    }
    let [start, file] = [start, file].map(|members| String::from_iter(members.into_values()));
    Ok(format!(
        "Cubin {{ chip: {number}, start: Start {{ {start} }}, file: File {{ {file} }}, records: &{}, compat: &{} }}",
        list(records),
        list(compat)
    ))
}

fn holds(targets: &Targets, chip: &Chip, places: &str) -> Option<bool> {
    places.split(',').try_fold(false, |any, place| {
        let holds = match place.strip_prefix('=') {
            Some(name) => targets.chips.iter().find(|it| it.name == name)?.name == chip.name,
            None => targets.in_range(chip.isa, place)?,
        };
        Some(any | holds)
    })
}

/// A member is optional if any of its `lines` gives it no value.
fn member(name: &str, values: &[String], lines: &[Line]) -> String {
    let is_optional = lines
        .iter()
        .any(|line| matches!(&line.words[..], [_, its, value, _] if its == name && value == "-"));
    match values {
        [value] if value == "-" => format!("{name}: None, "),
        [value] if is_optional => format!("{name}: Some({value}), "),
        [value] => format!("{name}: {value}, "),
        values => format!("{name}: {}, ", list(values)),
    }
}

fn record(line: &Line, words: &[String]) -> Result<String> {
    let words = Vec::from_iter(words.iter().map(String::as_str));
    Ok(match words[..] {
        [number, "given"] => format!("({number}, Value::Given)"),
        [number, "flag"] => format!("({number}, Value::Flag)"),
        [number, "byte", value] => format!("({number}, Value::Byte({value}))"),
        [number, "half", value] => format!("({number}, Value::Half({value}))"),
        [number, "words", ref values @ ..] => {
            format!("({number}, Value::Words(&{}))", list(values))
        }
        _ => return Err(line.error("expected a number, and a format with its value")),
    })
}
