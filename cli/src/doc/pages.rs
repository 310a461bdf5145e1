//! The index, and the page of one mnemonic.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gpuisa::text::Printer;
use gpuisa::{Instruction, Target, Vendor, WaveSize};
use maud::{DOCTYPE, Markup, html};

use super::form;
use crate::spell;

pub fn file_name(mnemonic: &str) -> String {
    format!("{mnemonic}.html")
}

pub fn index(
    target: Target,
    examples: &BTreeMap<String, Vec<Instruction>>,
    printer: Printer,
) -> Markup {
    let body = html! {
        h1 { (target) " instructions" }
        p {
            span #count role="status" { (examples.len()) } " of " (examples.len()) " mnemonics."
            @if target.vendor() == Vendor::Amd {
                " Waves have " (if target.wave_size() == WaveSize::Wave32 { 32 } else { 64 }) " lanes."
            }
            " The search also finds encodings, modifiers and the names that other chips use."
        }
        table .index {
            thead { tr { th { "Mnemonic" } th { "Forms" } th { "Example" } } }
            tbody {
                @for (mnemonic, examples) in examples {
                    tr data-words=(search_words(examples)) {
                        td { a href=(file_name(mnemonic)) { (mnemonic) } }
                        td { (examples.len()) }
                        td { code { (spell::instruction(printer, &examples[0])) } }
                    }
                }
            }
        }
        script src="search.js" {}
    };
    page(target, "Instructions", body)
}

pub fn mnemonic(
    target: Target,
    mnemonic: &str,
    examples: &[Instruction],
    printer: Printer,
) -> Result<Markup> {
    let other_names =
        Vec::from_iter(names(&examples[0]).into_iter().filter(|name| *name != mnemonic));
    let body = html! {
        h1 { (mnemonic) }
        p {
            (spell::count(examples.len(), "form")) " on " (target) ". Bit 0 is the lowest bit of the first byte."
            @if !other_names.is_empty() { " Other chips call it " (other_names.join(" or ")) "." }
        }
        ol .forms {
            @for (example, number) in examples.iter().zip(1..) {
                li { a href={ "#form-" (number) } { code { (spell::instruction(printer, example)) } } }
            }
        }
        @for (example, number) in examples.iter().zip(1..) {
            section id={ "form-" (number) } { (form::section(number, example, printer)?) }
        }
    };
    Ok(page(target, mnemonic, body))
}

fn names(example: &Instruction) -> BTreeSet<String> {
    Target::all().filter_map(|chip| Some(chip.mnemonic(example.opcode())?.to_string())).collect()
}

fn search_words(examples: &[Instruction]) -> String {
    let encodings = examples.iter().filter_map(|it| it.form().encoding().name());
    let modifiers =
        examples.iter().flat_map(Instruction::modifiers).filter_map(|(it, _)| it.name());
    let words: BTreeSet<_> =
        encodings.chain(modifiers).map(String::from).chain(names(&examples[0])).collect();
    Vec::from_iter(words).join(" ").to_lowercase()
}

/// Whether [`page`] made `html`.
pub fn is_page(html: &str) -> bool {
    html.contains(r#" reference</a><form action="index.html" role="search"><input id="search" "#)
}

fn page(target: Target, title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (target) }
                link rel="stylesheet" href="style.css";
            }
            body {
                header {
                    a href="index.html" { (target) " reference" }
                    form action="index.html" role="search" {
                        input #search type="search" name="q" placeholder="Search" aria-label="Search";
                    }
                }
                main { (body) }
            }
        }
    }
}
