//! The index: a row for each mnemonic, with the words that the search finds it by.

use std::collections::BTreeSet;

use gpuisa::{Flow, Instruction, Target, Vendor};
use maud::{Markup, html};

use super::frame::{Site, file_name, merged};
use crate::{layout, spell};

pub fn html(site: &Site, rows: &[Markup]) -> Markup {
    let body = html! {
        h1 { @if let Some(target) = site.only_target() { (target) " instructions" } @else { "Instructions" } }
        p {
            span #count role="status" { (rows.len()) } " of " (rows.len()) " mnemonics."
            @if let Some(target) = site.only_target().filter(|it| it.vendor() == Vendor::Amd) {
                " Waves have " (target.wave_size().lanes()) " lanes."
            }
            " The search also finds meanings, encodings, modifiers and the names that other chips use."
        }
        @for &target in site.targets.iter().filter(|_| site.only_target().is_none()) {
            @let others = Target::all().filter(|it| *it != target && layout::isa(*it) == layout::isa(target));
            @let others = Vec::from_iter(others.map(Target::name).filter(|it| *it != target.name()));
            @if !others.is_empty() {
                p .alone data-targets=(target) hidden { "The same instructions run on " (others.join(", ")) "." }
            }
        }
        table .index { tbody { @for row in rows { (row) } } }
        script src="search.js" defer {}
    };
    site.frame("Instructions", None, body)
}

pub fn row(site: &Site, mnemonic: &str, examples: &[Instruction]) -> Markup {
    let mut targets = Vec::from_iter(examples.iter().map(Instruction::target));
    targets.dedup();
    let first = |target: &Target| examples.iter().find(|it| it.target() == *target);
    let texts = targets
        .iter()
        .filter_map(first)
        .map(|it| (it.target(), spell::instruction(site.printer, it)));
    html! {
        tr data-words=(words(mnemonic, examples)) data-targets=[site.marks(&targets)] {
            td { a href=(file_name(mnemonic)) { (mnemonic) } }
            td {
                @if let Some(block) = layout::block(mnemonic) { (block.meaning) } @else {
                    @for (text, targets) in merged(texts) { code data-targets=[site.marks(&targets)] { (text) } }
                }
            }
        }
    }
}

fn words(mnemonic: &str, examples: &[Instruction]) -> String {
    let mut words = BTreeSet::new();
    for opcode in BTreeSet::from_iter(examples.iter().map(Instruction::opcode)) {
        words.extend(Target::all().filter_map(|chip| Some(chip.mnemonic(opcode)?.to_string())));
    }
    for example in examples {
        let modifiers = example.modifiers().filter_map(|(it, _)| it.name());
        words.extend(modifiers.chain(example.form().encoding().name()).map(String::from));
        words.extend(layout::access(example));
        words.extend((example.flow() != Flow::Next).then(|| spell::variant(example.flow(), ' ')));
    }
    words.extend(
        layout::block(mnemonic).iter().flat_map(|it| [it.meaning.into(), it.family.into()]),
    );
    Vec::from_iter(words).join(" ").to_lowercase()
}
