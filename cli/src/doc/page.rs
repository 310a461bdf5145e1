//! The page of one mnemonic. A part that several targets have alike stands there once.

use anyhow::Result;
use gpuisa::text::Parser;
use gpuisa::{Instruction, Target, Vendor};
use maud::{Markup, PreEscaped, html};

use super::frame::{Site, merged, ranges};
use super::{form, generations};
use crate::{layout, spell};

/// The names that meanings have for operands.
const LEGEND: [(&[&str], &str); 4] = [
    (&["Rd"], "Rd is the register that it writes."),
    (&["Ra", "Rb", "B", "Rc", "C"], "Ra, B (or Rb) and C (or Rc) are its sources, in this order."),
    (&["Pu", "Pv"], "Pu and Pv are the predicates that it writes."),
    (&["Pp"], "Pp is the first predicate that it reads."),
];

/// `examples` has one for each form, in the order of the targets.
pub fn html(site: &Site, mnemonic: &str, examples: &[Instruction]) -> Result<Markup> {
    let (mut openings, mut forms, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for own in examples.chunk_by(|one, next| one.target() == next.target()) {
        let target = own[0].target();
        targets.push(target);
        openings.push((target, opening(site, mnemonic, &own[0])?.0));
        for example in own {
            let (text, body) =
                (spell::instruction(site.printer, example), form::section(example, site.printer)?);
            forms.push((target, (layout::is_reserved(example), text, body.0)));
        }
    }
    let mut forms = merged(forms);
    forms.sort_by_key(|((is_reserved, ..), _)| *is_reserved);
    let lacking = Vec::from_iter(site.targets.iter().copied().filter(|it| !targets.contains(it)));
    let body = html! {
        h1 { (mnemonic) }
        @if let Some(block) = layout::block(mnemonic) { p .meaning { (block.meaning) } }
        @if !lacking.is_empty() {
            p .alone data-targets=[site.marks(&lacking)] hidden {
                "This target lacks it. It is on " (ranges(&targets)) "."
            }
        }
        @for (opening, targets) in merged(openings) {
            div data-targets=[site.marks(&targets)] { (whose(site, &targets)) (PreEscaped(opening)) }
        }
        div data-targets=[site.marks(&targets)] {
            h2 { "Forms" }
            p { "Bit 0 is the lowest bit of the first byte." }
            ol .forms {
                @for (((is_reserved, text, _), targets), number) in forms.iter().zip(1..) {
                    li .reserved[*is_reserved] data-targets=[site.marks(targets)] {
                        a href={ "#form-" (number) } { code { (text) } }
                    }
                }
            }
        }
        @for (((is_reserved, text, body), targets), number) in forms.iter().zip(1..) {
            section id={ "form-" (number) } data-targets=[site.marks(targets)] {
                h3 { code { (text) } }
                (whose(site, targets))
                @if *is_reserved { p { "nvdisasm prints these words with a value that it has no name for." } }
                (PreEscaped(body))
            }
        }
    };
    Ok(site.frame(mnemonic, targets.last().copied(), body))
}

/// Where the parts of all targets show side by side, each says whose it is.
fn whose(site: &Site, targets: &[Target]) -> Markup {
    html! { @if site.only_target().is_none() { p .whose { (ranges(targets)) } } }
}

/// Explains the names of operands that `meaning` has, with or without the U of a uniform one.
fn legend(meaning: &str) -> String {
    let words = Vec::from_iter(meaning.split([' ', ',']).map(|it| it.trim_end_matches('.')));
    let is_used = |name: &&str| words.iter().any(|word| word.trim_start_matches('U') == *name);
    let used = LEGEND.iter().filter(|(names, _)| names.iter().any(is_used));
    Vec::from_iter(used.map(|(_, sentence)| *sentence)).join(" ")
}

fn opening(site: &Site, mnemonic: &str, first: &Instruction) -> Result<Markup> {
    let target = first.target();
    if target.vendor() == Vendor::Amd {
        return Ok(generations::table(site, mnemonic, first.opcode()));
    }
    let Some(edition) = layout::edition(mnemonic, target) else { return Ok(html! {}) };
    let example = Parser::new(target).in_stream().parse(edition.example)?.instruction;
    let has_it = |chip: &Target| layout::edition(mnemonic, *chip).is_some();
    Ok(html! {
        pre .example { code { (edition.example) } }
        p .note { (layout::block(mnemonic).map(|it| legend(it.meaning)).unwrap_or_default()) }
        dl {
            dt { "Reads" } dd { code { (layout::register_list(example.reads())) } }
            dt { "Writes" } dd { code { (layout::register_list(example.writes())) } }
            @if let Some(access) = layout::access(&example) { dt { "Memory" } dd { (access) } }
            dt { "Latency" } dd { "of the class " (edition.latency.replace('_', " ")) }
            dt { "On" } dd { (ranges(&Vec::from_iter(layout::one_chip_each().filter(has_it)))) }
        }
    })
}
