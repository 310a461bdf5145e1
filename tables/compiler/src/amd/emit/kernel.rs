//! Compiles `amd/kernel.txt`.

use std::collections::BTreeSet;

use crate::Shared;
use crate::amd::Isa;
use crate::amd::condition::Facts;
use crate::emit::{constant_name, for_each_macro, intern, list};
use crate::source::{Line, Result};

pub fn tables(shared: &Shared, isas: &[Isa]) -> Result<String> {
    let is_constant = |line: &Line| matches!(line.words[0].as_str(), "chips" | "constant");
    let (constants, lines): (Vec<_>, Vec<_>) =
        shared.sources.lines("amd/kernel").into_iter().partition(is_constant);
    let mut names: Vec<&str> = Vec::new();
    for line in lines.iter().filter(|line| line.words[0] == "field") {
        intern(&mut names, line.word(1)?);
    }
    let no_words = BTreeSet::new();
    let columns =
        isas.iter().map(|isa| column(&Facts::new(shared, isa.index, &no_words), &lines, &names));
    Ok(format!(
        "/// By [`Isa::number`].\npub static KERNELS: &[Kernel] = &{};\n\
         /// The names of a descriptor's fields, by number.\npub static DESCRIPTOR_FIELD_NAMES: &[&str] = &{names:?};\n{}{}",
        list(columns.collect::<Result<Vec<_>>>()?),
        for_each_macro("for_each_amd_descriptor_field", names.iter().copied().zip(0..)),
        constants.iter().map(|line| constant(shared, line)).collect::<Result<String>>()?
    ))
}

fn constant(shared: &Shared, line: &Line) -> Result<String> {
    let number = |name: &String| {
        let found = shared.targets.chips.iter().position(|chip| chip.name == *name);
        found.ok_or_else(|| line.error(format!("unknown chip `{name}`")))
    };
    let name = constant_name(line.word(1)?);
    if line.word(0)? == "constant" {
        let value: u32 = line.number(line.word(2)?)?;
        return Ok(format!("/// See `{}`.\npub const {name}: u32 = {value};\n", line.place));
    }
    let numbers = line.words[2..].iter().map(number).collect::<Result<Vec<_>>>()?;
    Ok(format!("/// Chips, by number.\npub const {name}: &[u8] = &{numbers:?};\n"))
}

fn column(facts: &Facts, lines: &[Line], names: &[&str]) -> Result<String> {
    let (mut fields, mut members) = (vec!["None".to_owned(); names.len()], String::new());
    for line in lines {
        if !facts.any_holds(&line.words[line.words.len() - 1], line)? {
            continue;
        }
        let number = |index| line.number::<u8>(line.word(index)?);
        if line.word(0)? != "field" {
            members += &match &line.words[1..line.words.len() - 1] {
                [value] => format!("{}: {value}, ", line.word(0)?),
                values => format!("{}: {}, ", line.word(0)?, list(values)),
            };
            continue;
        }
        let (start, last) = line.ends::<u16>(line.word(2)?)?;
        if last < start || start / 32 != last / 32 {
            return Err(line.error("a field must lie within one word"));
        }
        let place = names.iter().take_while(|&&name| name != line.words[1]).count();
        fields[place] = format!(
            "Some(DescriptorField {{ start: {start}, width: {}, default: {}, sgprs: {} }})",
            last - start + 1,
            number(3)?,
            number(4)?
        );
    }
    Ok(format!("Kernel {{ fields: &{}, {members} }}", list(fields)))
}
