//! Rechecks the facts of the AMD spec against llvm-mc, from the spec alone and not through gpuisa.

mod bits;
mod codes;
mod names;
mod opcodes;
mod subject;

use std::collections::BTreeSet;
use std::process::Stdio;

use anyhow::Result;
use gpuisa_probe::llvm_mc::LlvmMc;
use gpuisa_spec_compiler::Shared;
use gpuisa_spec_compiler::amd::Isa;

use subject::Subject;

/// For each fact that a check looked at, how the oracle disagrees, if it does.
type Verdicts = Vec<Option<String>>;
type Check = fn(&Subject) -> Result<Verdicts>;

const CHECKS: [(&str, Check); 7] = [
    ("forms", opcodes::forms),
    ("free opcodes", opcodes::free),
    ("aliases", names::aliases),
    ("operand codes", codes::meanings),
    ("register synonyms", codes::synonyms),
    ("ignored bits", bits::ignored),
    ("reserved bits", bits::reserved),
];

pub fn recheck(shared: &Shared) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    let mut seen = BTreeSet::new();
    // The checks start from llvm-mc's text, which it does not have for gfx6, gfx7 and later chips.
    let help = LlvmMc::new("help").command()?.stdin(Stdio::null()).output()?.stderr;
    let help = String::from_utf8(help)?;
    let own_text = shared.targets.feature("own_text").unwrap_or(0);
    let chips = shared.targets.chips.iter().filter(|chip| chip.features & own_text == 0);
    let chips = chips.filter(|chip| help.split_whitespace().any(|word| word == chip.name));
    let chips = chips.filter(|chip| seen.insert(chip.isa));
    for chip in chips.filter(|chip| shared.targets.isas[chip.isa].vendor == "amd") {
        let isa = Isa::parse(shared, chip.isa)?;
        let subject = Subject::new(&shared.targets, chip, &isa)?;
        let mut counts = Vec::new();
        for (name, check) in CHECKS {
            let verdicts = check(&subject)?;
            counts.push(format!("{} {name}", verdicts.len()));
            let failures = verdicts.into_iter().flatten();
            differences.extend(failures.map(|failure| format!("{}: {failure}", chip.name)));
        }
        println!("amd: rechecked on {}: {}", chip.name, counts.join(", "));
    }
    Ok(differences)
}
