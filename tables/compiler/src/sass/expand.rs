//! Expands each instruction of the spec into its forms.

use super::definitions::Definitions;
use super::{Architecture, Form, bits};
use crate::Shared;
use crate::source::{Line, Result};

const COMMON_FIELDS: [&str; 10] = [
    "opcode",
    "variant",
    "guard",
    "guard_not",
    "stall",
    "no_yield",
    "write_barrier",
    "read_barrier",
    "wait_mask",
    "reuse",
];
const LIMITS: [&str; 2] = ["stall_without_yield", "reuse_with_yield"];

pub(super) fn architecture(shared: &Shared, isa: usize) -> Result<Architecture> {
    let definitions = Definitions::read(shared, isa)?;
    let name = shared.targets.isas[isa].name.clone();
    let user = Line { place: format!("spec/sass on {name}"), indented: false, words: Vec::new() };
    let mut architecture =
        Architecture { name, common: Vec::new(), limits: Vec::new(), forms: Vec::new() };
    for name in COMMON_FIELDS {
        architecture.common.push((name, definitions.field(name, &user)?));
    }
    for name in LIMITS {
        let line = definitions.get("limit", name, &user)?;
        let (least, count) = bits::runs(line, line.word(2)?)?[0];
        architecture.limits.push((name, least..=least + count - 1));
    }
    for (heading, body) in &definitions.instructions {
        let mut ignorable = 0;
        for line in body {
            match line.word(0)? {
                "ignored" => ignorable |= bits::mask(&bits::runs(line, line.word(1)?)?),
                "form" => {
                    let encodings = line.word(1)?.split(',');
                    for encoding in encodings.flat_map(|word| definitions.members(word, line)) {
                        let mut form = form(&definitions, heading, line, encoding)?;
                        let owners = architecture.owners(&form);
                        form.ignored = owners.iter().fold(ignorable, |rest, owned| rest & !owned);
                        architecture.forms.push(form);
                    }
                }
                other => return Err(line.error(format!("unknown statement `{other}`"))),
            }
        }
    }
    architecture.forms.sort_by_key(|form| form.code);
    Ok(architecture)
}

fn form(definitions: &Definitions, heading: &Line, line: &Line, encoding: &str) -> Result<Form> {
    let sources = definitions.get("encoding", encoding, line)?;
    let (mut groups, mut slots) = (Vec::new(), Vec::new());
    for word in line.words[2..].iter().flat_map(|word| definitions.members(word, line)) {
        if let Some(usage) = word.strip_prefix('.') {
            groups.push(definitions.group(usage, line)?);
            continue;
        }
        let mut attributes = word.split(',');
        let name = match attributes.next().unwrap_or_default() {
            "B" => sources.word(3)?,
            "C" => sources.word(4)?,
            name => name,
        };
        slots.push(definitions.slot(name, attributes, line)?);
    }
    Ok(Form {
        line: line.clone(),
        mnemonic: heading.word(1)?.to_owned(),
        code: heading.number(heading.word(2)?)?,
        encoding: encoding.to_owned(),
        variant: sources.number(sources.word(2)?)?,
        groups,
        slots,
        ignored: 0,
    })
}
